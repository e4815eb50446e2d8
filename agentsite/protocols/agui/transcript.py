"""The messages that a client holds, and the events that bring them in line with the server's.

AG-UI's deltas only append. So text that the client already has is not sent again, and text that a retried model call
has replaced is taken back with a MESSAGES_SNAPSHOT.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from ag_ui import core as ag

from agentsite.protocols.agui import messages
from agentsite.protocols.agui.messages import PARTIAL, Json
from sessions_app.text import parse_arguments

Events = Iterator[ag.BaseEvent]
Spoken = ag.AssistantMessage | ag.ReasoningMessage


class Transcript:
    def __init__(self, held: Iterable[ag.Message]) -> None:
        self._held = {message.id: message for message in held}
        self._sent_back = set(self._held)
        self._answered = {each.tool_call_id for each in self._held.values() if isinstance(each, ag.ToolMessage)}
        self._drafts: dict[str, str] = {}  # What the model's latest attempt has said, by the id of a message or a call.
        self._open_texts: dict[str, Spoken] = {}
        self._open_calls: dict[str, None] = {}

    def snapshot(self) -> ag.MessagesSnapshotEvent:
        return ag.MessagesSnapshotEvent(messages=[each.model_copy(deep=True) for each in self._held.values()])

    def add_text(self, delta: Json) -> Events:
        yield from self._end_text(messages.reasoning_id(delta["turn"]))
        yield from self._show_text(ag.AssistantMessage, delta["turn"], self._draft(delta["turn"], delta))

    def add_reasoning(self, delta: Json) -> Events:
        message_id = messages.reasoning_id(delta["turn"])
        yield from self._show_text(ag.ReasoningMessage, message_id, self._draft(message_id, delta))

    def add_arguments(self, delta: Json) -> Events:
        call_id = messages.call_id(delta["turn"], delta["index"])
        yield from self._end_text(messages.reasoning_id(delta["turn"]))
        yield from self._show_call(delta["turn"], call_id, delta["name"], self._draft(call_id, delta))

    def complete(self, answer: Json) -> Events:
        """Make the client's copy of an answer equal to the stored one. Only now do its calls end."""
        turn_id, reasoning_id = answer["turn"], messages.reasoning_id(answer["turn"])
        if reasoning_id in self._held or turn_id not in self._sent_back:  # Some clients keep no reasoning.
            yield from self._show_text(ag.ReasoningMessage, reasoning_id, answer.get("thinking", ""), final=True)
        yield from self._show_text(ag.AssistantMessage, turn_id, answer["text"], final=True)
        stored = {messages.call_id(turn_id, index): call for index, call in enumerate(answer["tool_calls"])}
        for call_id in [each for each in self._calls(turn_id) if each not in stored]:
            yield from self._remove_call(turn_id, call_id)
        for call_id, call in stored.items():
            shown = self._calls(turn_id).get(call_id)
            if not (shown and _is_same(shown.function, call)):
                yield from self._show_call(turn_id, call_id, call["name"], messages.arguments(call), final=True)
            yield from self._end_call(call_id)
        if not (answer["text"] or stored) and turn_id in self._held:
            del self._held[turn_id]
            yield self.snapshot()
        self._drafts.clear()

    def add_result(self, call_id: str, text: str) -> Events:
        if call_id not in self._answered:
            self._answered.add(call_id)
            result = ag.ToolMessage(id=messages.result_id(call_id), tool_call_id=call_id, content=text)
            self._held[result.id] = result
            yield ag.ToolCallResultEvent(message_id=result.id, tool_call_id=call_id, content=text, role="tool")

    def _draft(self, key: str, delta: Json) -> str:
        self._drafts[key] = self._drafts.get(key, "")[: delta["offset"]] + delta["text"]
        return self._drafts[key]

    def _show_text(self, kind: type[Spoken], message_id: str, whole: str, final: bool = False) -> Events:
        found = self._held.get(message_id)
        message = found if isinstance(found, Spoken) and isinstance(found, kind) else kind(id=message_id, content="")
        if not whole.startswith(shown := message.content or ""):
            if shown.startswith(whole) and not final:
                return
            yield from self._end_text(message_id)
            message.content = shown = ""
            yield self.snapshot()
        rest, unconfirmed = whole[len(shown) :], final and whole and (message.metadata or {}).get(PARTIAL)
        if (rest or unconfirmed) and message_id not in self._open_texts:
            self._held[message_id] = self._open_texts[message_id] = message
            yield from _start_text(message)
        if rest:
            message.content = whole
            content = ag.TextMessageContentEvent if kind is ag.AssistantMessage else ag.ReasoningMessageContentEvent
            yield content(message_id=message_id, delta=rest)
        if final:
            yield from self._end_text(message_id, stored=True)

    def _end_text(self, message_id: str, stored: bool = False) -> Events:
        match self._open_texts.pop(message_id, None):
            case ag.AssistantMessage() as message:
                message.metadata = (message.metadata or {}) | {PARTIAL: not stored}
                yield ag.TextMessageEndEvent(message_id=message_id, metadata={PARTIAL: not stored})
            case ag.ReasoningMessage():
                yield ag.ReasoningMessageEndEvent(message_id=message_id)
                yield ag.ReasoningEndEvent(message_id=message_id)

    def _calls(self, turn_id: str) -> dict[str, ag.ToolCall]:
        message = self._held.get(turn_id)
        return {call.id: call for call in message.tool_calls or []} if isinstance(message, ag.AssistantMessage) else {}

    def _show_call(self, turn_id: str, call_id: str, name: str, whole: str, final: bool = False) -> Events:
        call = self._calls(turn_id).get(call_id)
        # Clients disagree on whether a call that starts again keeps its arguments, so it is removed first.
        if call and (call.function.name != name or call_id not in self._open_calls):
            yield from self._remove_call(turn_id, call_id)
            call = None
        if call is None:
            call = ag.ToolCall(id=call_id, function=ag.FunctionCall(name=name, arguments=""))
            if not isinstance(message := self._held.get(turn_id), ag.AssistantMessage):
                message = self._held[turn_id] = ag.AssistantMessage(id=turn_id)
            message.tool_calls, self._open_calls[call_id] = [*(message.tool_calls or []), call], None
            yield ag.ToolCallStartEvent(tool_call_id=call_id, tool_call_name=name, parent_message_id=turn_id)
        if not whole.startswith(shown := call.function.arguments):
            if shown.startswith(whole) and not final:
                return
            call.function.arguments = shown = ""
            yield self.snapshot()
        if rest := whole[len(shown) :]:
            call.function.arguments = whole
            yield ag.ToolCallArgsEvent(tool_call_id=call_id, delta=rest)

    def _remove_call(self, turn_id: str, call_id: str) -> Events:
        yield from self._end_call(call_id)
        if isinstance(message := self._held[turn_id], ag.AssistantMessage):
            message.tool_calls = [call for call in message.tool_calls or [] if call.id != call_id] or None
        yield self.snapshot()

    def _end_call(self, call_id: str) -> Events:
        if call_id in self._open_calls:
            del self._open_calls[call_id]
            yield ag.ToolCallEndEvent(tool_call_id=call_id)


def _start_text(message: Spoken) -> Events:
    if isinstance(message, ag.ReasoningMessage):
        yield ag.ReasoningStartEvent(message_id=message.id)
        yield ag.ReasoningMessageStartEvent(message_id=message.id)
    else:
        message.metadata = (message.metadata or {}) | {PARTIAL: True}
        yield ag.TextMessageStartEvent(message_id=message.id, role="assistant", metadata={PARTIAL: True})


def _is_same(shown: ag.FunctionCall, stored: Json) -> bool:
    """Whether the client has this call, in any spelling of its arguments."""
    if shown.name != stored["name"] or not shown.arguments.strip():
        return False
    with suppress(ValueError):
        return "arguments" not in stored or parse_arguments(shown.arguments) == stored["arguments"]
    return bool(shown.arguments == stored["arguments"])
