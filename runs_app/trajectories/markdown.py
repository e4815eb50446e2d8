"""Exports a branch as Markdown, for people to read."""

import json
import re
from collections.abc import Iterator

from runs_app.models import Run, ToolCall
from runs_app.trajectories import exporting, records
from sessions_app.models import Session


def as_markdown(session: Session) -> Iterator[bytes]:
    known_cost = 0.0
    for record in exporting.read(session, contents=False):
        if isinstance(record, records.Turn):
            known_cost += record.usage.cost or 0
        blocks = [_totals(record.totals, known_cost)] if isinstance(record, records.Footer) else _blocks(record)
        yield "".join(f"{block}\n\n" for block in blocks).encode()


def _blocks(record: records.Record) -> Iterator[str]:
    if isinstance(record, records.Header):
        yield f"# {_plain(record.title) or 'Untitled session'}"
    elif isinstance(record, records.Step):
        if isinstance(record, records.Turn) and record.summary:
            yield f"## Summary of the first {record.summary.messages} messages\n\n{_quote(record.summary.text)}"
        for message in record.messages:
            yield from _message(message, record.model if isinstance(record, records.Turn) else "")
            if told := record.outcomes.calls.get(message.tool_call):
                yield from _call_outcome(told)
        if record.files:
            yield f"Files changed: {', '.join(map(_plain, record.files))}"
        if isinstance(record, records.Turn) and record.status != "completed":
            yield f"*The turn {'failed' if record.status == 'failed' else 'was cancelled'}.* {_plain(record.error)}"
        if (ending := record.outcomes.ending) and ending.end_reason != Run.Reason.ANSWERED:
            yield f"*The run ended: {_plain(Run(**ending.model_dump()).outcome)}.*"


def _totals(totals: records.Totals, known_cost: float) -> str:
    cost = f", at least ${known_cost:.4f}" if known_cost else ""
    if totals.cost is not None:
        cost = f", ${totals.cost:.4f}"
    return f"---\n\n{totals.turns:,} turns, {totals.input_tokens + totals.output_tokens:,} tokens{cost}."


def _message(message: records.Message, model: str) -> Iterator[str]:
    if message.role == "tool":
        yield f"Result ({message.outcome}):\n\n{_fence(message.text)}"
        return
    is_answer = message.role == "assistant"
    yield f"## {(_plain(model) or 'Assistant') if is_answer else 'Notice' if message.automatic else 'User'}"
    if message.author:
        yield f"*Written by {_plain(message.author)}.*"
    if message.thinking:
        yield f"Thinking:\n\n{_fence(message.thinking)}"
    if message.text:
        yield _fence(message.text, "json") if is_answer and _is_json(message.text) else _quote(message.text)
    for attachment in message.attachments:
        yield f"Attached: {_plain(attachment.path)}"
    for call in message.tool_calls:
        yield f"Call of {_plain(call.name)}:\n\n{_fence(call.arguments, 'json')}"


def _call_outcome(told: records.CallOutcome) -> Iterator[str]:
    if told.caveat:
        yield f"*{_plain(ToolCall(caveat=told.caveat).get_caveat_display())}.*"
    for each in told.decisions:
        by = "the end user" if each.by_end_user else _plain(each.by or "")
        yield f"Decision: {each.decision}{f', by {by}' if by else ''}. {_plain(each.note)}".rstrip()


def _is_json(text: str) -> bool:
    """Whether it is a JSON object or array, whose strings Markdown would change."""
    try:
        return isinstance(json.loads(text), dict | list)
    except (ValueError, RecursionError):
        return False


def _quote(text: str) -> str:
    """Quote a message, so that its own headings and open fences end where it does."""
    return "\n".join(f"> {line}".rstrip() for line in text.splitlines())


def _fence(text: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall(r"`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def _plain(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>#|&])", r"\\\1", " ".join(text.split()))
