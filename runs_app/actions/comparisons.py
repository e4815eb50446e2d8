"""Trying other models and agents on a session's own work, each in a fork."""

from collections.abc import Sequence
from typing import Any

from django.core.exceptions import ValidationError

from runs_app.actions import catalog, runs, sessions
from runs_app.models import Agent, Comparison, LanguageModel, Run
from sessions_app.changes import changing, writing
from sessions_app.errors import Conflict
from sessions_app.models import Session
from sessions_app.users import User

FEWEST_MODELS, MOST_MODELS = 2, 6
REPLAY = Session.Purpose.REPLAY


def compare(
    session_id: str,
    user: User,
    source: str,
    text: str,
    models: Sequence[LanguageModel],
    snapshot_id: str | None = None,
    attachments: Sequence[str] = (),
) -> tuple[Comparison, list[Run]]:
    """Send one input to each model. The runs come in the order of the models.

    The forks of an end user's session are not live, so that the end user neither sees them nor pays for them.
    """
    if not FEWEST_MODELS <= len(models) <= MOST_MODELS:
        raise ValidationError({"models": f"Choose {FEWEST_MODELS} to {MOST_MODELS} models."})
    catalog.require_active(*models)
    with writing():
        started = []
        title, end_user = Session.objects.values_list("title", "end_user").get(id=session_id)
        purpose = REPLAY if end_user else Session.Purpose.LIVE
        for model in models:
            named = _title(title or text, model.name)
            fork = sessions.fork(session_id, user, source, snapshot_id, purpose, model=model, title=named)
            snapshot_id = fork.forked_from_id
            started.append(runs.send(fork.id, runs.RunRequest(text, attachments=attachments)))
        comparison = Comparison.objects.create(session_id=session_id)
        comparison.runs.set(started)
        return comparison, started


def replay(
    run_id: str,
    user: User,
    source: str,
    model: LanguageModel | None = None,
    agent: Agent | None = None,
    agent_version: int | None = None,
    isolated: bool = False,
) -> Run:
    """Run a past run's input again from where it began. What is not named is as it was for that run.

    With `isolated`, its calls follow an evaluation's rules. So do those of every replay of an isolated run.
    """
    past = Run.objects.select_related("session", "prompt__snapshot", "turn").get(id=run_id)
    require_replayable(past)
    catalog.require_active(agent, model)
    given: sessions.Changes = {"title": _title(past.session.title or past.input, "replay")}
    if agent is None and past.turn:
        if agent_version is None:  # A version brings its model, as an agent does.
            model = model or LanguageModel.objects.filter(name=past.turn.model).first()
            agent_version = past.agent_version if past.agent else None
        agent = past.agent or Agent.objects.filter(name=past.turn.agent).first()
    if agent:
        given |= {"agent": agent, "model": None}
    if agent_version is not None:
        given["agent_version"] = agent_version
    if model:
        given["model"] = model
    return run_in_fork(past, user, source, REPLAY, given, isolated=isolated)


def require_replayable(past: Run) -> None:
    if past.is_git:
        raise Conflict("not_replayable", f"A {past.mode} calls no model, and cannot be replayed.")
    if not past.has_ended or not past.prompt_id:
        raise Conflict("not_replayable", "Only a run that took an input and has ended can be replayed.")


def run_in_fork(
    past: Run, user: User, source: str, purpose: str, given: sessions.Changes, *, isolated: bool, **fields: Any
) -> Run:
    """Fork where a past run began, and queue its input there, with its attachments, mode, budget and options.

    `given` are the fork's settings, and `fields` lie over those of the new run.
    """
    require_replayable(past)
    assert past.prompt
    options = past.options | {"isolated": True} if isolated else past.options
    asked = {"pending_input": past.input, "attachments": past.prompt.parts, "budget": past.budget, "mode": past.mode}
    with writing():
        fork = sessions.fork(past.session_id, user, source, past.prompt.snapshot.parent_id, purpose, **given)
        with changing(fork.id) as change:
            return runs.enqueue(change, replay_of=past, options=options, **asked | fields)


def _title(about: str, label: str) -> str:
    return f"{' '.join(about.split())[:90]} · {label}"
