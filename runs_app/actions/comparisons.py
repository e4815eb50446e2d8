"""Trying other models and agents on a session's own work, each in a fork."""

from collections.abc import Sequence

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


def replay(run_id: str, user: User, source: str, model: LanguageModel | None = None, agent: Agent | None = None) -> Run:
    """Run a past run's input again from where it began. What is not named is as it was for that run."""
    past = Run.objects.select_related("session", "prompt__snapshot", "turn").get(id=run_id)
    if past.is_git:
        raise Conflict("not_replayable", f"A {past.mode} calls no model, and cannot be replayed.")
    if not past.has_ended or not past.prompt:
        raise Conflict("not_replayable", "Only a run that took an input and has ended can be replayed.")
    catalog.require_active(agent, model)
    given: sessions.Changes = {"title": _title(past.session.title or past.input, "replay")}
    if agent is None and past.turn:
        model = model or LanguageModel.objects.filter(name=past.turn.model).first()
        agent = Agent.objects.filter(name=past.turn.agent).first()
    if agent:
        given |= {"agent": agent, "model": None}
    if model:
        given["model"] = model
    with writing():
        fork = sessions.fork(past.session_id, user, source, past.prompt.snapshot.parent_id, REPLAY, **given)
        with changing(fork.id) as change:
            asked = {"pending_input": past.input, "attachments": past.prompt.parts, "budget": past.budget}
            return runs.enqueue(change, replay_of=past, mode=past.mode, options=past.options, **asked)


def _title(about: str, label: str) -> str:
    return f"{' '.join(about.split())[:90]} · {label}"
