"""Waiting calls as interrupts, and the resume entries and tool messages that settle them."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from ag_ui import core as ag
from django.core.exceptions import ValidationError
from django.utils import timezone

from agentsite.protocols import waiting
from agentsite.protocols.agui import messages
from runs_app import access, end_user_view, payloads
from runs_app.actions import decisions, runs
from runs_app.models import Decision, ToolCall

Wait, Kind = ToolCall.Wait, Decision.Kind

_REASONS = {Wait.APPROVAL: "tool_call", Wait.ANSWER: "input_required"}
_OBJECT = {"type": "object", "additionalProperties": False}
_TEXT = _OBJECT | {"properties": {"text": {"type": "string"}}, "required": ["text"]}
_APPROVED = _OBJECT | {
    "properties": {"approved": {"type": "boolean"}, "text": {"type": "string", "description": "A note."}},
    "required": ["approved"],
}


def outermost(call: ToolCall) -> ToolCall:
    """Return the call itself or, for a subagent's, the call of `task` in the thread's own session that led to it."""
    while call.run.parent_call:
        call = call.run.parent_call
    return call


def tool_call_id(call: ToolCall) -> str | None:
    return messages.call_id(call.turn_id, call.index) if call.turn_id else None


def describe(caller: access.Caller, call: ToolCall, url: str) -> ag.Interrupt:
    """Each wait of a call has an id of its own, so that an answer to one cannot settle the next."""
    may = access.may_decide(caller, call.waiting_for) and access.owner_of(caller).get_username() not in call.requesters
    facts: dict[str, Any] = {"waitingFor": call.waiting_for, "mayDecide": may}
    seen: messages.Json = payloads.call(call)
    if isinstance(caller, access.EndUser):
        seen = end_user_view.call(seen)
    else:
        facts["url"] = url
    facts |= {name: seen[name] for name in ("name", "arguments") if name in seen}
    wait = waiting.Wait.of(call)
    return ag.Interrupt(
        id=call.id if call.wait_number == 1 else f"{call.id}.{call.wait_number}",
        reason=_REASONS.get(Wait(call.waiting_for), "confirmation"),
        message=wait.question or wait.sentence,
        tool_call_id=tool_call_id(outermost(call)),
        response_schema=_TEXT if call.waiting_for == Wait.ANSWER else _APPROVED,
        expires_at=payloads.moment(call.expires_at),
        metadata=facts,
    )


def find(session_id: str, entry: ag.ResumeEntry) -> ToolCall:
    """Return the call that an entry answers. Raises ValidationError unless it is this session's or a subagent's."""
    call = ToolCall.objects.filter(id=entry.interrupt_id.partition(".")[0], wait_number__gt=0).first()
    if call is None or outermost(call).session_id != session_id:
        raise ValidationError({"resume": f"This thread has no interrupt {entry.interrupt_id[:100]!r}."})
    return call


def resolve(caller: access.Caller, call: ToolCall, entry: ag.ResumeEntry) -> None:
    """Decide the call as the entry says. One that has been decided meanwhile is left as it is."""
    call.refresh_from_db()
    if not is_open(call) or (entry.interrupt_id.partition(".")[2] or "1") != str(call.wait_number):
        return
    if entry.status == "resolved" and entry.payload in (None, {}):
        return
    if entry.status == "cancelled" and not access.may_decide(caller, call.waiting_for):
        runs.cancel(outermost(call).run_id)
        return
    decision, text = (Kind.DENY, "") if entry.status == "cancelled" else _decision(call, entry.payload)
    decisions.decide(call.id, caller, decision, text, call.waiting_for, call.wait_number)


def give_result(caller: access.Caller, call: ToolCall, text: str | None) -> None:
    """Settle a client's call or a question with a tool message's text. None says that the client did not run it."""
    if is_open(call) and call.waiting_for in (Wait.CLIENT, Wait.ANSWER):
        decisions.decide(call.id, caller, Kind.DENY if text is None else Kind.ANSWER, text or "", call.waiting_for)


def own_results(answered: Sequence[ToolCall]) -> dict[str, str]:
    """Return, by call, the answers that an end user may see, and that their frames leave out."""
    rows = ToolCall.objects.filter(id__in=[call.id for call in answered]).select_related(*payloads.CALL_RELATIONS)
    return {call.id: end_user_view.call(payloads.call(call)).get("result", "") for call in rows}


def is_open(call: ToolCall) -> bool:
    expired = call.expires_at is not None and call.expires_at <= timezone.now()
    return call.status == ToolCall.Status.WAITING and call.waiting_for != Wait.SUBAGENT and not expired


def first_pause(calls: Sequence[ToolCall]) -> dict[str, int]:
    """Return, by run, the event up to which a client that answers these calls has been streamed."""
    found: dict[str, int] = {}
    for call in map(outermost, calls):
        events = call.session.events.filter(seq__gt=call.run.seq, run_id=call.run_id).order_by("seq")
        numbers = events.values_list("seq", flat=True)
        with suppress(IndexError):
            began = numbers.filter(type="tool.waiting", data__id=call.id)[0]
            paused = numbers.filter(type="run.waiting", seq__gt=began)[0]
            found[call.run_id] = max(paused, found.get(call.run_id, 0))
    return found


def _decision(call: ToolCall, payload: Any) -> tuple[str, str]:
    fields = payload if isinstance(payload, dict) else {"approved": payload}
    given = {name: value for name, value in fields.items() if value is not None}
    approved, text = given.get("approved"), given.get("text", "")
    asks = call.waiting_for in (Wait.ANSWER, Wait.CLIENT)
    if isinstance(text, str) and given.keys() <= {"approved", "text"}:
        if approved is False:
            return Kind.DENY, text
        if asks and text.strip():
            return Kind.ANSWER, text
        if not asks and approved is True:
            return Kind.APPROVE, text
    wanted = '{"text": "the answer"}' if asks else '{"approved": true} or {"approved": false}'
    raise ValidationError({"resume": f"The interrupt {call.id} takes the payload {wanted}."})
