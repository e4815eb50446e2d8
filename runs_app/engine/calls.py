"""The life of a tool call: pending, perhaps waiting, running, and settled with a result."""

from collections.abc import Collection, Sequence
from datetime import timedelta
from typing import Any

from django.db.models import Q, QuerySet, Subquery

from runs_app import payloads
from runs_app.builtin_tools.control import TASK
from runs_app.engine import effects
from runs_app.loop import stuck
from runs_app.loop.types import Result, ToolInvocation, ToolOptions, Verdict, WorkspaceRef
from runs_app.models import Decision, Run, ToolCall
from runs_app.models.calls import UNSETTLED
from sessions_app import files, recording
from sessions_app import payloads as record_shapes
from sessions_app.changes import Change
from sessions_app.db import statements
from sessions_app.errors import TooLarge
from sessions_app.models import Message, Snapshot, Turn

Status, Wait, Caveat = ToolCall.Status, ToolCall.Wait, ToolCall.Caveat

# The places of a turn's messages in its snapshot. Results keep the order of their calls, whichever ends first.
NOTICE_SLOT, ANSWER_SLOT, FIRST_RESULT_SLOT = 0, 1, 2

SETTLED_AS = {"invalid": Status.FAILED, "fail": Status.FAILED, "deny": Status.DENIED, "give": Status.SUCCEEDED}

INTERRUPTED = "The call was interrupted before it finished. It may have taken effect."
NOT_STARTED = "The call was cancelled before it started."
WITHHELD = "The call ran, but its result is withheld."


def _all(run_id: str, turn_id: str) -> QuerySet[ToolCall]:
    return ToolCall.objects.filter(run=run_id, turn=turn_id).order_by("index")


def _active(run_id: str, turn_id: str) -> QuerySet[ToolCall]:
    queued = Q(status=Status.PENDING, serial=True, pins_files=False) & ~Q(name=TASK)
    first_queued = Subquery(_all(run_id, turn_id).filter(queued).values("index")[:1])
    return _all(run_id, turn_id).filter(~queued | Q(index=first_queued), status__in=UNSETTLED)


_ALL = statements.Prepared(_all, str, str)
_ACTIVE = statements.Prepared(_active, str, str)


def of_turn(turn: Turn) -> list[ToolCall]:
    return _joined(turn, _ALL.all(turn.run_id, turn.id))


def active(turn: Turn) -> list[ToolCall]:
    """The calls that one step can change: the unsettled ones, but of the queued serial calls only the next.

    They are read after every result, so reading all would make a turn's cost grow with the square of its calls.
    """
    return _joined(turn, _ACTIVE.all(turn.run_id, turn.id))


def open_all(
    change: Change, run: Run, message: Message, verdicts: Sequence[Verdict], wait_seconds: float | None
) -> list[ToolCall]:
    """Make the calls of an answer. They are not stored until `save_all`."""
    calls = []
    for index, (part, verdict) in enumerate(zip(message.calls, verdicts, strict=True)):
        call = make(change, run, message, index, key=part["id"], effect=verdict.effect)
        call.serial, call.polls, call.invalid = verdict.serial, verdict.polls, verdict.action == "invalid"
        call.network, call.environment_id, call.caveat = verdict.network, verdict.environment, verdict.caveat
        call.needs_other = verdict.needs_other
        if verdict.action in SETTLED_AS:
            if verdict.changes and call.turn:
                call.changes = effects.repeat(change, call.turn.snapshot, verdict.changes)
            if verdict.parts and call.turn:
                files.keep(call.turn.snapshot, [part["digest"] for part in verdict.parts])
            settle(change, call, SETTLED_AS[verdict.action], verdict.text, verdict.parts)
        elif verdict.action in ("answer", "client"):
            wait(change, call, Wait(verdict.action), wait_seconds)
        elif verdict.action == "ask" and verdict.pins_files:
            call.pins_files = True
        elif verdict.action == "ask" or (verdict.action == "once" and not _approved_before(call)):
            wait(change, call, Wait.APPROVAL, wait_seconds)
        calls.append(call)
    return calls


def make(change: Change, run: Run, message: Message, index: int, *, key: str, effect: str) -> ToolCall:
    part = message.calls[index]
    return ToolCall(
        id=part["id"],
        key=key,
        session_id=run.session_id,
        run=run,
        turn=message.turn,
        message=message,
        index=index,
        name=part["name"],
        effect=effect,
        created_at=change.now + timedelta(microseconds=index),  # So that lists by age keep the model's order.
    )


def save_all(calls: Sequence[ToolCall]) -> None:
    new = [call for call in calls if call._state.adding]
    for call in calls:
        if not call._state.adding:
            call.save_changes()
    statements.insert(new)
    for call in new:
        call.mark_saved()


def recover(change: Change, calls: Sequence[ToolCall], in_flight: Collection[str]) -> None:
    """Deal with the calls that were started and that nobody runs any longer."""
    for call in calls:
        if call.status == Status.RUNNING and call.id not in in_flight:
            restart(change, call)


def restart(change: Change, call: ToolCall) -> None:
    """Have an interrupted call run again, if that is safe. It is for all that an isolated run starts."""
    if call.effect == ToolCall.Effect.UNSAFE and not _is_isolated(call):
        wait(change, call, Wait.UNKNOWN_OUTCOME)
    else:
        call.status = Status.PENDING


def ask_in_order(change: Change, calls: Sequence[ToolCall], snapshot: Snapshot, wait_seconds: float | None) -> None:
    """Ask about a call that pins the files, once no serial call before it is left to change them."""
    call = next((call for call in calls if call.serial and not call.is_settled), None)
    if call and call.pins_files:
        call.pins_files, call.files_id = False, snapshot.files_id
        wait(change, call, Wait.APPROVAL, wait_seconds)


def start(change: Change, calls: Sequence[ToolCall], snapshot: Snapshot) -> list[ToolInvocation]:
    """Mark the calls that may start now. The worker runs them only after this has committed."""
    started = []
    serial_running = any(call.serial and call.status == Status.RUNNING for call in calls)
    for call in calls:
        if call.status == Status.PENDING and not call.pins_files and not (call.serial and serial_running):
            serial_running |= call.serial
            call.status, call.started_at = Status.RUNNING, change.now
            _emit(change, call, "tool.started")
            place = WorkspaceRef(call.files_id or snapshot.files_id, snapshot.state_id)
            # Hosts that were allowed only after a call was judged repeatable stay closed to it.
            options = ToolOptions(call.network, call.environment_id, call.effect == ToolCall.Effect.UNSAFE)
            started.append(ToolInvocation(call.id, call.key, call.name, call.raw_arguments, place, options))
    return started


def wait(change: Change, call: ToolCall, reason: str, seconds: float | None = None) -> None:
    call.status, call.waiting_for, call.wait_number = Status.WAITING, reason, call.wait_number + 1
    expires = seconds and reason in (Wait.APPROVAL, Wait.ANSWER, Wait.BUDGET, Wait.CLIENT)
    call.expires_at = change.now + timedelta(seconds=seconds or 0) if expires else None
    _emit(change, call, "tool.waiting")


def approve(change: Change, call: ToolCall) -> None:
    if call.withheld:
        settle(change, call, call.withheld_status or Status.SUCCEEDED, call.withheld, call.withheld_parts)
    else:
        call.status, call.expires_at = Status.PENDING, None
        _emit(change, call, "tool.approved")


def finish(change: Change, call: ToolCall, result: Result) -> None:
    """Store what a tool returned, together with its changes to the files and the state."""
    assert call.turn
    if result.status == "unknown":
        if _is_isolated(call):
            call.caveat = Caveat.INTERRUPTED
            settle(change, call, Status.FAILED, INTERRUPTED)
        else:
            wait(change, call, Wait.UNKNOWN_OUTCOME)
        return
    status, text = "succeeded" if result.status == "held" else str(result.status), result.text
    call.caveat, call.traceback = result.caveat, result.traceback
    try:
        call.changes = effects.apply(change, call.turn.snapshot, result)
    except (ValueError, TooLarge) as error:
        text = f"The call's changes to files and state were not kept. {error}\n\nIt returned: {text}"
        status, call.caveat = Status.FAILED, Caveat.EDITS_DROPPED
    parts = effects.keep_media(call.turn.snapshot, result.media)
    if not (result.held or result.status == "held"):
        settle(change, call, status, text, parts)
    elif _is_isolated(call):
        call.caveat = Caveat.WITHHELD
        settle(change, call, Status.DENIED, f"{WITHHELD} This run is isolated, so nobody can release it.")
    else:
        call.withheld, call.withheld_status, call.withheld_parts = text or "(empty)", status, parts
        wait(change, call, Wait.APPROVAL)


def cancel(change: Change, call: ToolCall) -> None:
    call.cancelled_while = call.status
    text = NOT_STARTED
    if call.withheld:
        text, call.caveat = WITHHELD, call.caveat or Caveat.WITHHELD
    elif call.may_have_run:
        text, call.caveat = INTERRUPTED, Caveat.INTERRUPTED
    settle(change, call, Status.CANCELLED, text)


def settle(change: Change, call: ToolCall, status: str, text: str, parts: Sequence[Any] = ()) -> None:
    took = change.now - call.started_at if call.started_at and _is_under_way(call) else None
    call.status, call.ended_at, call.expires_at = status, change.now, None
    if call.turn:
        call.result = recording.add_message(
            change,
            call.turn.snapshot,
            FIRST_RESULT_SLOT + call.index,
            turn=call.turn,
            role=Message.Role.TOOL,
            text=text,
            parts=list(parts),
            tool_call=call.id,
            outcome=status,
            duration_ms=None if took is None else max(0, round(took.total_seconds() * 1000)),
        )
        if not call.polls:
            seen = text + "".join(part["digest"] for part in parts)
            call.fingerprint = stuck.fingerprint(call.name, record_shapes.arguments(call.raw_arguments), seen)
    _emit(change, call, "tool.ended")


def _joined(turn: Turn, calls: list[ToolCall]) -> list[ToolCall]:
    """Give the calls their turn, and one copy of their message, which holds the arguments of them all."""
    message = statements.follow(calls[0], "message") if calls else None
    for call in calls:
        call.turn, call.message = turn, message
    return calls


def _is_isolated(call: ToolCall) -> bool:
    return bool(call.run.options.get("isolated"))


def _is_under_way(call: ToolCall) -> bool:
    return call.status == Status.RUNNING or call.waiting_for == Wait.SUBAGENT


def _approved_before(call: ToolCall) -> bool:
    return Decision.objects.filter(
        call__session=call.session_id, call__name=call.name, waiting_for=Wait.APPROVAL, decision=Decision.Kind.APPROVE
    ).exists()


def _emit(change: Change, call: ToolCall, kind: str) -> None:
    data = {"id": call.id, "name": call.name, "status": str(call.status), "waiting_for": payloads.waiting_for(call)}
    change.emit(kind, data, call.run_id)
