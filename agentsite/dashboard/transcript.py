"""A stretch of a branch as the page shows it: one step for each snapshot, read in a fixed number of queries."""

from dataclasses import dataclass, field
from typing import Any

from django.db.models import Q

from runs_app.models import Decision, Run, ToolCall
from runs_app.models.calls import EXTEND_BUDGET
from sessions_app import shapes, tree
from sessions_app.models import Message, Session, Snapshot, Turn

WINDOW = 40


@dataclass
class Card:
    """A tool call. A fork outlives the `call` rows of its parent, but not the messages."""

    id: str
    name: str
    raw_arguments: str = ""
    call: ToolCall | None = None
    result: Message | None = None
    decisions: list[Decision] = field(default_factory=list)

    @property
    def arguments(self) -> dict[str, Any] | str:
        return shapes.arguments(self.raw_arguments)

    @property
    def status(self) -> str:
        return self.result.outcome if self.result else self.call.status if self.call else ToolCall.Status.PENDING


@dataclass
class Step:
    snapshot: Snapshot
    turn: Turn | None
    inputs: list[Message] = field(default_factory=list)
    answer: Message | None = None
    cards: list[Card] = field(default_factory=list)
    ending: Run | None = None
    siblings: list[str] = field(default_factory=list)

    @property
    def is_open(self) -> bool:
        return self.snapshot.status == Snapshot.Status.OPEN

    @property
    def is_streaming(self) -> bool:
        return self.is_open and self.answer is None

    @property
    def place(self) -> int:
        """Among its siblings, from 1."""
        return self.siblings.index(self.snapshot.id) + 1

    @property
    def previous(self) -> str:
        return self.siblings[self.place - 2] if self.place > 1 else ""

    @property
    def next(self) -> str:
        return self.siblings[self.place] if self.place < len(self.siblings) else ""


def window(session: Session, last: Snapshot) -> list[Step]:
    return steps(session, last, max(0, last.depth - WINDOW + 1))


def steps(session: Session, last: Snapshot, min_depth: int) -> list[Step]:
    snapshots = tree.branch(last.id, min_depth).select_related("turn")
    found = {snapshot.id: Step(snapshot, getattr(snapshot, "turn", None)) for snapshot in snapshots}
    cards = _add_messages(found)
    _add_calls(found, cards)
    _add_endings(session, found)
    _add_siblings(session, found)
    return list(found.values())


def latest_below(session: Session, snapshot_id: str) -> str:
    """The newest snapshot that grew out of this one, or else itself."""
    start = tree.find(session, snapshot_id)
    reached = {start.id: start.created_at}
    deeper = tree.snapshots(session).filter(depth__gt=start.depth).order_by("depth")
    for child, parent, created_at in deeper.values_list("id", "parent", "created_at"):
        if parent in reached:
            reached[child] = created_at
    return max(reversed(reached), key=reached.__getitem__)


def _add_messages(found: dict[str, Step]) -> dict[str, Card]:
    cards: dict[str, Card] = {}
    for message in Message.objects.filter(snapshot__in=found).order_by("position"):
        step = found[message.snapshot_id]
        if message.role == Message.Role.USER:
            step.inputs.append(message)
        elif message.role == Message.Role.ASSISTANT:
            step.answer = message
            step.cards = [Card(part["id"], part["name"], part["arguments"]) for part in message.calls]
            cards |= {card.id: card for card in step.cards}
        elif message.tool_call in cards:
            cards[message.tool_call].result = message
    return cards


def _add_calls(found: dict[str, Step], cards: dict[str, Card]) -> None:
    after_turn = {(step.turn.run_id, step.turn.index + 1): step for step in found.values() if step.turn}
    extensions = Q(run__in={run_id for run_id, _ in after_turn}, turn=None, name=EXTEND_BUDGET)
    for call in ToolCall.objects.filter(Q(id__in=cards) | extensions):
        if call.id in cards:
            cards[call.id].call = call
        elif step := after_turn.get((call.run_id, call.index)):
            cards[call.id] = Card(call.id, call.name, call.raw_arguments, call)
            step.cards.append(cards[call.id])
    for decision in Decision.objects.filter(call__in=cards).select_related("by").order_by("at"):
        cards[decision.call_id].decisions.append(decision)


def _add_endings(session: Session, found: dict[str, Step]) -> None:
    related = Q(session=session) | Q(id__in={step.snapshot.run_id for step in found.values()})
    for run in Run.objects.filter(related, snapshot__in=found, ended_at__isnull=False).order_by("ended_at"):
        found[str(run.snapshot_id)].ending = run


def _add_siblings(session: Session, found: dict[str, Step]) -> None:
    by_parent = {step.snapshot.parent_id: step for step in found.values()}
    children = tree.snapshots(session).filter(parent__in=[parent for parent in by_parent if parent])
    for child, parent in children.order_by("created_at", "id").values_list("id", "parent"):
        by_parent[parent].siblings.append(child)
    for step in found.values():
        if step.snapshot.id not in step.siblings:
            step.siblings.append(step.snapshot.id)
