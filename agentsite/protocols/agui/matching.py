"""Comparing the history that a client sends with a branch of its thread.

An answer is known by its id, or else by its text; an input by its text and files. The model only ever gets the stored
messages, so a copy that merely lacks something, as after a dropped connection, still matches.
"""

from dataclasses import dataclass
from itertools import takewhile

from ag_ui import core as ag

from agentsite.protocols.agui.branch import Branch
from agentsite.protocols.agui.inputs import MOST_JOINED, Input, Said, joined
from agentsite.protocols.agui.messages import ATTACHMENTS, PARTIAL, text_of
from agentsite.protocols.agui.threads import Thread
from agentsite.protocols.histories import squeeze
from runs_app import access
from runs_app.tools.results import storable
from sessions_app import blobs, payloads, tree
from sessions_app.models import Turn


@dataclass(frozen=True)
class Match:
    """The client's history agrees with the branch from its entry `first` to its entry `last`.

    After that it has `foreign`, which the server did not write, and then the user's `new` messages.
    `repeated` are the user's messages with which it ends, if the entry `last` is their input.
    """

    branch: Branch
    first: int
    last: int
    foreign: list[Said]
    new: list[Said]
    repeated: list[Said]


def best_match(caller: access.Caller, thread: Thread, asked: Input) -> Match:
    """Compare the history with the current branch and, if its last answer lies on another, with that one."""
    session, input_ids = thread.session, thread.input_ids()
    open_turn = Turn.objects.filter(snapshot=session.draft_id).values_list("id", flat=True).first() or ""
    match = _Matcher(asked, Branch(caller, session, input_ids), open_turn).match()
    answer = next((each.id for each in reversed(asked.said) if isinstance(each, ag.AssistantMessage)), "")
    if answer in ("", open_turn) or answer in match.branch.places:
        return match
    made = tree.snapshots(session).filter(turn=answer).first()
    if made is None or tree.lies_before(made, session.head) or made.id == session.head_id:
        return match
    other = _Matcher(asked, Branch(caller, session, input_ids, tree.latest_below(session, made.id)), "").match()
    return other if len(other.foreign) < len(match.foreign) or not other.foreign else match


class _Matcher:
    def __init__(self, asked: Input, branch: Branch, open_turn: str) -> None:
        self._asked, self._said, self._branch, self._open_turn = asked, asked.said, branch, open_turn
        self._results = {each.tool_call_id: text_of(each) for each in asked.said if isinstance(each, ag.ToolMessage)}

    def match(self) -> Match:
        said, entries = self._said, self._branch.entries
        if said and (place := self._branch.places.get(said[0].id)) is not None:
            return self._from(place)
        if said and isinstance(said[0], ag.ToolMessage) and (call := self._branch.calls.get(said[0].tool_call_id)):
            return self._from(call.entry + 1)
        if not all(isinstance(message, ag.UserMessage) for message in said):
            return min(map(self._from, {0, self._window_start()}), key=lambda each: (len(each.foreign), each.first))
        # Without an answer or a known id, only more than one message, or a resume, shows that an input is resent.
        starts = [0] * (len(said) > 1)
        starts += [index for index, entry in enumerate(entries) if entry.is_input][-1:] * bool(self._asked.body.resume)
        resent = (found for found in map(self._from, starts) if len(found.new) < len(said))
        return next(resent, None) or self._from(len(entries))

    def _window_start(self) -> int:
        """Where a history begins whose oldest messages the client has left out."""
        inputs = 0
        for message in self._said:
            if (place := self._branch.places.get(message.id)) is not None:
                earlier = [index for index in range(place) if self._branch.entries[index].is_input]
                return earlier[-inputs] if 0 < inputs <= len(earlier) else place
            inputs += isinstance(message, ag.UserMessage)
        return 0

    def _from(self, first: int) -> Match:
        last, count, said = first - 1, 0, self._said
        repeated: list[Said] = []
        issued: set[str] = set()
        while count < len(said):
            group: list[Said] = []
            match message := said[count]:
                case ag.UserMessage():
                    place = self._branch.next_input(last)
                    group = [] if place is None else self._input(count, place)
                    place = place if group else None
                case ag.AssistantMessage():
                    place = self._answer(message, last)
                    issued.update(call.id for call in message.tool_calls or [])
                case ag.ToolMessage():
                    place = last if message.tool_call_id in issued else self._result(message.tool_call_id)
            if place is None:
                break
            last, count, repeated = max(last, place), count + (len(group) or 1), group
        rest = said[count:]
        new = list(takewhile(lambda message: isinstance(message, ag.UserMessage), reversed(rest)))[::-1]
        return Match(self._branch, first, last, rest[: len(rest) - len(new)], new, [] if rest else repeated)

    def _input(self, start: int, place: int) -> list[Said]:
        """Return the user's messages from `start` on that make up this input, or none."""
        entry, length = self._branch.entries[place], 0
        for end in range(start, min(start + MOST_JOINED, len(self._said))):
            length += len(text_of(self._said[end]))
            if not isinstance(self._said[end], ag.UserMessage) or length > len(entry.text):
                break
            if length + 2 * (end - start) < len(entry.text):
                continue
            if joined(group := self._said[start : end + 1]) == entry.text and self._has_files(group, place):
                return group
        return []

    def _has_files(self, group: list[Said], place: int) -> bool:
        """The files of a message that the server itself sent are only named in it."""
        sent = {blobs.digest(upload.data) for upload in self._asked.files_of(group)}
        named = any(ATTACHMENTS in (message.metadata or {}) for message in group)
        return named or sent == set(self._branch.entries[place].digests)

    def _answer(self, message: ag.AssistantMessage, last: int) -> int | None:
        """Return the place of this answer, which is `last` if it says nothing that could be compared."""
        entries, text, partial = self._branch.entries, text_of(message), (message.metadata or {}).get(PARTIAL)
        places = [self._result(call.id) for call in message.tool_calls or [] if not self._is_abandoned(message, call)]
        if (place := self._branch.places.get(message.id)) is not None and not entries[place].is_input:
            stored = entries[place].text
            fits = stored.strip() == text.strip() if partial is False else stored.startswith(text)
            if partial or (fits and None not in places):
                return max([place, *filter(None, places)])  # A client may have put a run's later calls into it too.
            if None in places or not text.strip():
                return None
        elif partial or message.id == self._open_turn:
            return last
        if None in places:
            return self._by_calls(message, last)
        place = self._by_text(text, last) if text.strip() else last
        return None if place is None else max([place, *filter(None, places)])

    def _is_abandoned(self, message: ag.AssistantMessage, call: ag.ToolCall) -> bool:
        """Whether the call was streamed, but never stored."""
        return call.id.startswith(f"{message.id}-") and not (call.id in self._branch.calls or call.id in self._results)

    def _by_text(self, text: str, last: int) -> int | None:
        """Find the next answer with this text, or the answers of one run that a client has joined."""
        wanted, so_far = squeeze(text), ""
        for place in range(last + 1, len(self._branch.entries)):
            entry = self._branch.entries[place]
            so_far += (own := squeeze(entry.text))
            if entry.is_input:
                break
            if wanted in (own, so_far):
                return place
        return None

    def _by_calls(self, message: ag.AssistantMessage, last: int) -> int | None:
        """Compare an answer with the next one call by call, as one from an earlier request's history has to be."""
        following = self._branch.entries[last + 1 : last + 2]
        shown = [each for entry in following for each in entry.shown if isinstance(each, ag.AssistantMessage)]
        if not shown or squeeze(text_of(shown[0])) != squeeze(text_of(message)):
            return None
        sent, stored = message.tool_calls or [], shown[0].tool_calls or []
        same = len(sent) == len(stored) and all(
            _is_same(one.function, other.function) and self._result(other.id, one.id) is not None
            for one, other in zip(sent, stored, strict=True)
        )
        return last + 1 if same else None

    def _result(self, call_id: str, sent_as: str = "") -> int | None:
        """Return the place of the answer that made this call, unless the client has a result that it cannot have."""
        if (call := self._branch.calls.get(call_id)) is None:
            return None
        if not (text := self._results.get(sent_as or call_id)) or call.result in (text, storable(text)):
            return call.entry
        # A call that was refused or cancelled meanwhile keeps that outcome, whatever the client made of it.
        return call.entry if call.answerable and call.outcome != "succeeded" else None


def _is_same(sent: ag.FunctionCall, stored: ag.FunctionCall) -> bool:
    return sent.name == stored.name and payloads.arguments(sent.arguments) == payloads.arguments(stored.arguments)
