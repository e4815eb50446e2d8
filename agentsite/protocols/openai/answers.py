"""An exchange's answer as both of OpenAI's protocols need it: parts that only ever grow, and an outcome."""

from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, suppress
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

from django.db import InterfaceError, OperationalError

from agentsite.auth.credentials import Viewer
from agentsite.models import Exchange
from agentsite.protocols import waiting
from agentsite.protocols.openai import exchanges, following, matching, outcomes
from agentsite.protocols.openai.following import Stop
from agentsite.protocols.openai.outcomes import Outcome
from runs_app import access, end_user_view
from sessions_app import payloads
from sessions_app.changes import writing
from sessions_app.db import threads
from sessions_app.payloads import Frame

Kind = Literal["thinking", "text", "call"]
PREFIXES: dict[Kind, str] = {"thinking": "rs", "text": "msg", "call": "fc"}
KINDS: tuple[Kind, ...] = ("thinking", "text")


@dataclass(eq=False)
class Part:
    """A text, a model's reasoning, or a call for the client, whose `text` is its arguments.

    `source` is the id of its turn or its call. A part is `abandoned` if the model's next attempt said something else.
    """

    kind: Kind
    source: str
    name: str = ""
    pieces: list[str] = field(default_factory=list)
    abandoned: bool = False

    @property
    def id(self) -> str:
        return f"{PREFIXES[self.kind]}_{self.source}"

    @property
    def text(self) -> str:
        return "".join(self.pieces)


@dataclass(frozen=True)
class Step:
    action: Literal["open", "add", "close"]
    part: Part
    text: str = ""


class Answer:
    """Folds frames into parts. `outcome` is set once the answer is whole. Making one reads the database."""

    def __init__(self, viewer: Viewer, exchange: Exchange, page_url: str) -> None:
        self.viewer, self.exchange = viewer, exchange
        self.outcome: Outcome | None = None
        self._parts: list[Part] = []
        self._page_url = page_url
        self._kinds = KINDS[:1] if matching.has_schema(exchange.run) else KINDS
        self._open: dict[Kind, Part] = {}
        self._speaking = ""  # The turn whose text has begun, which ends its reasoning.
        self._repeated: dict[Kind, str] = {}  # The text of a new attempt, while it only repeats what was sent.

    @property
    def parts(self) -> list[Part]:
        return [part for part in self._parts if not part.abandoned]

    def read(self) -> None:
        """Take what is stored by now."""
        stop = following.find_stop(self.exchange)
        list(self._begin())
        for row in matching.messages(self.exchange, stop.seq if stop else None).values():
            whole = dict(payloads.message(row))
            shown = end_user_view.message(whole) if isinstance(self.viewer.caller, access.EndUser) else whole
            list(self._hear("message.created", shown or whole))
        if stop:
            self._conclude(stop)
            with suppress(OperationalError, InterfaceError):
                self._note(stop)

    async def follow(self) -> AsyncGenerator[list[Step]]:
        """Yield the steps in batches, of which some are empty."""
        yield list(self._begin())
        async with aclosing(following.follow(self.viewer, self.exchange)) as batches:
            async for batch in batches:
                # Without these notes the client still gets its answer, and only its next request may start a branch.
                if isinstance(batch, Stop):
                    steps = await threads.read(self._conclude, batch)
                    with suppress(OperationalError, InterfaceError):
                        await threads.write(self._note, batch)
                else:
                    steps = [
                        step for frame in _reasoning_first(batch) for step in self._hear(frame["type"], frame["data"])
                    ]
                for part in (step.part for step in steps if step.action == "close"):
                    if part.abandoned and part.kind == "text":
                        with suppress(OperationalError, InterfaceError):
                            await threads.write(exchanges.note_aside, self.exchange.id, part.text)
                yield steps

    def _begin(self) -> Iterator[Step]:
        return self._whole(Part("text", f"{self.exchange.id}_preface"), self.exchange.preface)

    def _hear(self, event: str, data: dict[str, object]) -> Iterator[Step]:
        turn = str(data.get("turn"))
        if event == "text.delta" and "text" in self._kinds:
            self._speaking = turn
            yield from self._close("thinking")
        for kind in self._kinds:
            if kind == "thinking" and turn == self._speaking:
                continue
            if event == f"{kind}.delta":
                yield from self._grow(kind, turn, data["offset"] == 0, str(data["text"]))
            elif event == "message.created" and data["role"] == "assistant":
                yield from self._grow(kind, turn, True, str(data.get(kind, "")), is_whole=True)
                yield from self._close(kind)
            elif event == "turn.ended":
                yield from self._close(kind, abandoned=True)

    def _grow(self, kind: Kind, turn: str, restarts: bool, text: str, is_whole: bool = False) -> Iterator[Step]:
        """Pass a delta on. Of a new attempt, leave out what repeats the last, and start a new part if they differ."""
        if (part := self._open.get(kind)) and (restarts or kind in self._repeated):
            before, sent = self._repeated.pop(kind, ""), part.text
            text = text if restarts else before + text
            if text.startswith(sent):
                text = text[len(sent) :]
            elif sent.startswith(text) and not is_whole:
                self._repeated[kind] = text
                return
            else:
                yield from self._close(kind, abandoned=True)
        if not text:
            return
        if kind not in self._open:
            earlier = sum(each.kind == kind and each.source.startswith(turn) for each in self._parts)
            self._open[kind] = Part(kind, f"{turn}_{earlier}" if earlier else turn)
            self._parts.append(self._open[kind])
            yield Step("open", self._open[kind])
        self._open[kind].pieces.append(text)
        yield Step("add", self._open[kind], text)

    def _close(self, kind: Kind, abandoned: bool = False) -> Iterator[Step]:
        self._repeated.pop(kind, None)
        if part := self._open.pop(kind, None):
            part.abandoned = abandoned
            yield Step("close", part)

    def _whole(self, part: Part, text: str) -> Iterator[Step]:
        if text:
            part.pieces.append(text)
            self._parts.append(part)
            yield from (Step("open", part), Step("add", part, text), Step("close", part))

    def _conclude(self, stop: Stop) -> list[Step]:
        steps = [step for kind in KINDS for step in self._close(kind, abandoned=True)]
        if stop.ended:
            steps += self._whole(Part("text", f"{stop.ended.id}_output"), matching.closing_output(stop.ended))
        steps += self._whole(Part("text", f"{self.exchange.id}_notice"), self._notice(stop))
        for call in stop.for_client:
            steps += self._whole(Part("call", call.id, call.name), call.raw_arguments.strip() or "{}")
        self.outcome = outcomes.of(self.viewer.caller, self.exchange, stop.ended)
        return steps

    def _note(self, stop: Stop) -> None:
        notice = self._notice(stop)
        if stop.seq != self.exchange.seen_seq or (notice and notice not in self.exchange.asides):
            with writing():
                exchanges.note_seen(self.exchange.id, stop.seq)
                if notice:
                    exchanges.note_aside(self.exchange.id, notice)

    def _notice(self, stop: Stop) -> str:
        return waiting.notice(stop.for_people, self._page_url) if stop.for_people else ""


def _reasoning_first(batch: list[Frame]) -> Iterator[Frame]:
    """Deltas that catch up with a turn come by kind, not in the order in which they were written."""
    for _, together in groupby(batch, lambda frame: frame.get("seq")):
        yield from sorted(together, key=lambda frame: frame["type"] != "thinking.delta")
