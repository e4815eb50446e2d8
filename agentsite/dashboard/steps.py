"""The pieces of a transcript."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from agentsite.dashboard.workspace import changes
from runs_app.builtin_tools.control import DONE
from runs_app.models import Decision, Run, ToolCall
from runs_app.models.runs import GIT_MODES
from runs_app.usage import Total
from sessions_app import payloads
from sessions_app.models import Event, Message, Snapshot, Summary, Turn


@dataclass
class Card:
    """A tool call. A fork outlives the `call` rows of its parent, but not the messages; an import never had any."""

    id: str
    name: str
    raw_arguments: str = ""
    call: ToolCall | None = None
    result: Message | None = None
    decisions: list[Decision] = field(default_factory=list)
    child: Run | None = None
    child_steps: list["Step"] = field(default_factory=list)
    child_spent: Total = field(default_factory=Total)

    @property
    def arguments(self) -> dict[str, Any] | str:
        return payloads.arguments(self.raw_arguments)

    @property
    def status(self) -> str:
        return self.result.outcome if self.result else self.call.status if self.call else ToolCall.Status.CANCELLED

    @property
    def caveat(self) -> str:
        """What its status alone would hide, in plain words."""
        arguments = self.arguments if self.name == DONE and self.status == ToolCall.Status.SUCCEEDED else None
        if isinstance(arguments, dict) and arguments.get("reached") is False:
            return "Gave up"
        return self.call.get_caveat_display() if self.call and self.result else ""

    @property
    def awaits_child(self) -> bool:
        return self.child is not None and self.status == ToolCall.Status.WAITING and not self.child.has_ended


@dataclass
class Step:
    """One snapshot of a transcript.

    `session_id` names a session through which the viewer may read the snapshot, which a fork only inherits.
    `options` are those of the run whose input it holds, and `output` is the JSON of the value that a run ended with.
    """

    session_id: str
    snapshot: Snapshot
    turn: Turn | None
    inputs: list[Message] = field(default_factory=list)
    answer: Message | None = None
    cards: list[Card] = field(default_factory=list)
    ending: Run | None = None
    retried: bool = False
    options: dict[str, Any] = field(default_factory=dict)
    output: str = ""
    spent: dict[str, Total] = field(default_factory=dict)
    delay: str = ""
    siblings: list[str] = field(default_factory=list)
    notices: list[Event] = field(default_factory=list)
    summaries: list[Summary] = field(default_factory=list)
    changed: changes.Summary | None = None

    @property
    def git(self) -> str:
        """Its mode if it is the turn of a clone or a push, in which no model is called. An import has only messages."""
        is_made_up = self.turn and not self.turn.model and any(message.automatic for message in self.inputs)
        return self.cards[0].name if is_made_up and self.cards and self.cards[0].name in GIT_MODES else ""

    @property
    def verb(self) -> str:
        """What it did to the files that it changed."""
        if self.turn:
            return "Cloned" if self.git == Run.Mode.CLONE else "Changed"
        if self.snapshot.merged_id:
            return "Merged"
        return "Deleted" if self.changed and self.changed.only_deletes else "Uploaded"

    @property
    def answered_run(self) -> Run | None:
        """The run that it ends, if that took an input and so can be added to a suite. A fork may have inherited it."""
        run = self.ending
        return run if run and run.id and run.prompt_id and run.mode in (Run.Mode.CHAT, Run.Mode.GOAL) else None

    @property
    def is_open(self) -> bool:
        return self.snapshot.status == Snapshot.Status.OPEN

    @property
    def is_streaming(self) -> bool:
        return self.is_open and self.answer is None

    @property
    def spent_by_model(self) -> list[tuple[str, Total]]:
        """List the turn's spend by model.

        The turn's own model last, after any that failed. An imported turn has only its own figures, and an
        answer that the session was given has none.
        """
        if not (self.turn and self.turn.model):
            return []
        turn = self.turn
        own = Total(turn.input_tokens, turn.output_tokens, 0, turn.cost or 0, unpriced=turn.cost is None, calls=1)
        others = [(model, total) for model, total in self.spent.items() if model != turn.model]
        return [*others, (turn.model, self.spent.get(turn.model, Total() if others else own))]

    @property
    def place(self) -> int:
        """Its position among its siblings, from 1."""
        return self.siblings.index(self.snapshot.id) + 1

    @property
    def previous(self) -> str:
        return self.siblings[self.place - 2] if self.place > 1 else ""

    @property
    def next(self) -> str:
        return self.siblings[self.place] if self.place < len(self.siblings) else ""

    def with_nested(self) -> Iterator["Step"]:
        """Yield this step, and the steps of the subagents that it waits for."""
        yield self
        for card in self.cards:
            for step in card.child_steps:
                yield from step.with_nested()
