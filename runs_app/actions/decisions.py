"""Actions on tool calls that wait."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import PermissionDenied, ValidationError

from runs_app import access, audit
from runs_app.engine import calls, queue
from runs_app.models import Decision, Run, ToolCall
from runs_app.tools.results import storable
from sessions_app.changes import Change, changing
from sessions_app.errors import Conflict
from sessions_app.users import User

Status, Wait, Kind = ToolCall.Status, ToolCall.Wait, Decision.Kind

CHOICES: dict[str, tuple[str, ...]] = {
    Wait.APPROVAL: (Kind.APPROVE, Kind.DENY, Kind.ANSWER),
    Wait.UNKNOWN_OUTCOME: (Kind.APPROVE, Kind.DENY, Kind.ANSWER),
    Wait.ANSWER: (Kind.ANSWER, Kind.DENY),
    Wait.BUDGET: (Kind.APPROVE, Kind.DENY),
    Wait.CLIENT: (Kind.ANSWER, Kind.DENY),
}
FOR_PEOPLE = [wait for wait in CHOICES if wait != Wait.CLIENT]
AWAITED: dict[str, str] = {
    Wait.APPROVAL: "an approval",
    Wait.UNKNOWN_OUTCOME: "a decision on its unknown outcome",
    Wait.ANSWER: "an answer",
    Wait.BUDGET: "more budget",
    Wait.CLIENT: "its client",
}


def decide(
    call_id: str,
    user: access.Caller,
    decision: str,
    text: str = "",
    waiting_for: str | None = None,
    wait_number: int | None = None,
) -> ToolCall:
    """Run a call (`approve`) or refuse it (`deny`), with `text` as a note, or make `text` its result (`answer`).

    `waiting_for` and `wait_number` name the wait that the person saw. Raises Conflict if the call is in another,
    and PermissionDenied if the decision is not theirs to make.
    """
    with _changing(call_id) as (change, call):
        if not access.may_decide(user, call.waiting_for):
            raise PermissionDenied("An end user's token may answer only questions and the calls of client tools.")
        # An end user's calls are narrowed by `readable_calls`, which has their subagents' questions too.
        if not isinstance(user, access.EndUser) and not access.may_decide_in(user, change.session):
            raise PermissionDenied("You may read this session, but not decide its calls.")
        if call.status != Status.WAITING or call.waiting_for not in CHOICES:
            raise Conflict("already_decided", f"The call waits for no decision: it is {call.status}.")
        if (waiting_for and waiting_for != call.waiting_for) or wait_number not in (None, call.wait_number):
            raise Conflict("wait_changed", f"The call has moved on, and now waits for {AWAITED[call.waiting_for]}.")
        if call.run.status == Run.Status.CANCELLING:
            raise Conflict("already_decided", "The call's run is being cancelled.")
        if call.expires_at and call.expires_at <= change.now:
            raise Conflict("expired", "The call has expired.")
        if decision not in (choices := CHOICES[call.waiting_for]):
            raise ValidationError({"decision": f"This call takes {' or '.join(choices)}."})
        if decision != Kind.DENY and access.owner_of(user).get_username() in call.requesters:
            raise PermissionDenied(
                "This call needs a second person's approval. You asked for it, so you can only deny it."
            )
        if decision == Kind.ANSWER and not text.strip() and call.waiting_for != Wait.CLIENT:
            raise ValidationError({"text": "An answer needs a text."})
        if call.waiting_for not in (Wait.ANSWER, Wait.CLIENT):
            about = {"tool": call.name, "session": call.session_id, "waiting_for": str(call.waiting_for)}
            audit.record("call.decided", call.id, {"decision": str(decision)} | about, by=user)
        if decision == Kind.ANSWER:
            _record(change, call, user, decision, text)
        else:
            note = storable(text.strip())
            _record(change, call, user, decision, _refusal(call, note) if decision == Kind.DENY else note, note)
        return call


def awaited_users(call: ToolCall) -> list[User]:
    """Return the active users whom a call waits for: whoever sent its run, or else those who can decide instead.

    These are the session's operators, and only if none is left, staff and reviewers.
    """
    if call.status != Status.WAITING or call.waiting_for not in FOR_PEOPLE:
        return []
    session, run = call.session, call.run
    if session.end_user and call.waiting_for == Wait.ANSWER:
        return []
    while run.parent_call:
        run = run.parent_call.run
    deciders = access.deciders_of(session)
    for users in (deciders.filter(pk=run.author_id or session.owner_id), access.operators_of(session), deciders):
        if found := [user for user in users if user.get_username() not in call.requesters]:
            return found
    return []


def expire(call_id: str) -> None:
    """Deny a call that has waited too long, unless it was decided meanwhile."""
    with _changing(call_id) as (change, call):
        if call.expires_at and call.expires_at <= change.now:
            text = "The call expired: nobody decided it in time."
            if _holds_result(call):
                text = f"{calls.WITHHELD} Nobody released it in time."
            _record(change, call, None, Kind.DENY, text)


def _record(change: Change, call: ToolCall, by: access.Caller | None, decision: str, text: str, note: str = "") -> None:
    user = None if isinstance(by, access.EndUser) else by
    call.decisions.create(
        waiting_for=call.waiting_for, decision=decision, note=note, by=user, by_end_user=by != user, at=change.now
    )
    call.decided_by, call.decided_at = user, change.now
    if decision == Kind.APPROVE and call.waiting_for != Wait.BUDGET:
        calls.approve(change, call)
    else:
        call.caveat = _caveat(call, decision)
        calls.settle(change, call, Status.DENIED if decision == Kind.DENY else Status.SUCCEEDED, storable(text))
    call.save_changes()
    queue.wake(change, call.run, call)


def _holds_result(call: ToolCall) -> bool:
    return bool(call.withheld) and call.waiting_for == Wait.APPROVAL


def _caveat(call: ToolCall, decision: str) -> str:
    """What "denied" or "succeeded" would hide of a call that a person settles."""
    if decision == Kind.ANSWER:
        return "" if call.waiting_for in (Wait.ANSWER, Wait.CLIENT) else ToolCall.Caveat.ANSWERED
    if _holds_result(call):
        return ToolCall.Caveat.WITHHELD
    return ToolCall.Caveat.INTERRUPTED if call.waiting_for == Wait.UNKNOWN_OUTCOME else ""


def _refusal(call: ToolCall, reason: str) -> str:
    text = "The user denied this call."
    if _holds_result(call):
        text = calls.WITHHELD
    elif call.waiting_for == Wait.UNKNOWN_OUTCOME:
        text = "The call was interrupted and may have taken effect. The user chose not to run it again."
    elif call.waiting_for == Wait.ANSWER:
        text = "The user declined to answer."
    elif call.waiting_for == Wait.CLIENT:
        text = "The client did not run this call."
    return f"{text} Reason: {reason}" if reason.strip() else text


@contextmanager
def _changing(call_id: str) -> Iterator[tuple[Change, ToolCall]]:
    with changing(ToolCall.objects.values_list("session", flat=True).get(id=call_id)) as change:
        yield change, ToolCall.objects.select_related("run", "message", "turn__snapshot").get(id=call_id)
