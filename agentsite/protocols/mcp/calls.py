"""What a tool call does to a session, and which run a cancel means.

Any web process may get the cancel, so a call in flight is a row of IdempotencyKey: its key names the request.
"""

from collections.abc import Sequence

from django.core.exceptions import ValidationError

from agentsite.protocols import waiting
from runs_app import access
from runs_app.actions import decisions, runs, sessions
from runs_app.models import Agent, Decision, IdempotencyKey, Run, ToolCall
from sessions_app.changes import writing
from sessions_app.models import Role, Session


class StillWaiting(Exception):
    """An input cannot be sent, because the session waits for something other than an answer."""

    def __init__(self, run: Run, waits: Sequence[waiting.Wait]) -> None:
        self.run, self.waits = run, waits


def start(caller: access.Caller, agent: Agent, text: str, session_id: str, key: str) -> Run:
    """Return the run whose outcome answers the call, and note it under `key`, if there is one."""
    with writing():  # A refused input leaves no session.
        if session_id:
            run = _go_on(caller, _locked_session(caller, agent, session_id), text)
        else:
            session = sessions.create(caller, Session.Source.API, agent=agent)
            run = runs.send(session.id, runs.RunRequest(text).sent_by(caller))
        if key:
            IdempotencyKey.objects.update_or_create(session_id=run.session_id, key=key, defaults={"run_id": run.id})
        return run


def in_flight(caller: access.Caller, key: str) -> str | None:
    """Return the id of the caller's unended run that was last noted under the key."""
    # From the site's unended runs, which are few. The caller's sessions may be very many.
    unended = Run.objects.filter(ended_at=None)
    noted = IdempotencyKey.objects.filter(session__in=unended.values("session"), key=key).order_by("-id")
    own = access.own(caller, unended, "session__owner", Role.OPERATOR)
    return next((each for each in noted.values_list("run_id", flat=True) if own.filter(id=each).exists()), None)


def forget(run: Run, key: str) -> None:
    """Make a late cancel harmless to a run that outlives its call."""
    with writing():
        IdempotencyKey.objects.filter(session=run.session_id, key=key, run_id=run.id).delete()


def _locked_session(caller: access.Caller, agent: Agent, session_id: str) -> Session:
    own = access.own(caller, Session.objects.filter(id=session_id), "owner", Role.OPERATOR)
    if (has := own.values_list("setup__agent__name", flat=True).first()) is None:
        raise ValidationError({"session": "There is no such session, or it is not yours."})
    if has != agent.name:
        raise ValidationError({"session": f"That session is with the agent {has}. Call that agent's tool."})
    return Session.objects.select_for_update(no_key=True).get(id=session_id)  # Before a subagent's is locked.


def _go_on(caller: access.Caller, session: Session, text: str) -> Run:
    """Fetch the latest run, answer the oldest question, or send an input."""
    line = session.runs.order_by("seq")
    if not text.strip() and (latest := line.last()):
        return latest
    waits = waiting.in_session(session.id)
    if not waits or (active := line.filter(ended_at=None).first()) is None:
        return runs.send(session.id, runs.RunRequest(text).sent_by(caller))
    if (asked := next((wait for wait in waits if wait.waiting_for == ToolCall.Wait.ANSWER), None)) is None:
        raise StillWaiting(active, waits)
    decisions.decide(asked.call_id, caller, Decision.Kind.ANSWER, text, asked.waiting_for, asked.wait_number)
    return active
