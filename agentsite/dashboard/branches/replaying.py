"""What a replay's page shows: its turns beside the original's, and where they first differ."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import takewhile, zip_longest
from typing import Any

from django.core.paginator import Paginator

from agentsite.dashboard.branches import lanes
from runs_app import access
from runs_app.builtin_tools.control import TASK
from runs_app.engine import replays
from runs_app.models import Run, ToolCall
from sessions_app.models import Message
from sessions_app.users import User

TURNS_A_PAGE = 25


@dataclass(frozen=True)
class ReplayedTurn:
    """What a turn did. Words that go with calls do not count, nor does the order of the calls.

    `outcomes` go with the calls, and one is empty until its call has ended.
    """

    calls: list[str]
    answer: str
    outcomes: Sequence[str] = ()


@dataclass(frozen=True)
class Divergence:
    """The first turn in which a replay differs.

    `kind` is calls, outcome, answer, ending, or the side that had no such turn: original or replay.
    """

    number: int
    kind: str

    @property
    def page(self) -> int:
        return (self.number - 1) // TURNS_A_PAGE + 1


def context(user: User, run_id: str, page_number: str) -> dict[str, Any]:
    """Build the replay's page.

    Raises Run.DoesNotExist. There is no `original` once that is deleted, or for a viewer who may not read it.
    """
    replay = lanes.runs(user).exclude(replay_of=None).get(id=run_id)
    return side_by_side(user, lanes.runs(user).filter(id=replay.replay_of_id or "").first(), replay, page_number)


def side_by_side(user: User, past: Run | None, run: Run, page_number: str) -> dict[str, Any]:
    """Set a run's turns beside those of a past one. Both come from `lanes.runs`."""
    replay = lanes.Lane(run)
    original = lanes.Lane(past) if past else None
    both = [lane for lane in (original, replay) if lane]
    page = Paginator(range(max(len(lane.turns) for lane in both)), TURNS_A_PAGE).get_page(page_number)
    start = (page.number - 1) * TURNS_A_PAGE
    for lane in both:
        lane.show(slice(start, start + TURNS_A_PAGE))
    before = _turns(original) if original else []
    recorded = {call for turn in before if turn for call in turn.calls}
    cards = [card for steps in replay.shown for card in steps[-1].cards if card.call and card.call.turn_id]
    isolated = bool(run.options.get("isolated"))
    sources = {card.id: _source(card.call, card.raw_arguments, recorded, isolated) for card in cards if card.call}
    pairs = zip_longest(original.shown if original else [], replay.shown)
    is_over = replay.run.has_ended
    return {
        "user": user,
        "read_only": not access.may_decide_in(user, run.session),
        "original": original,
        "replay": replay,
        "lanes": both,
        "live": [replay],
        "is_over": is_over,
        "page": page,
        "pairs": [(number, *pair) for number, pair in enumerate(pairs, start + 1)],
        "divergence": _between(original, before, replay) if original else None,
        "same_until": len(list(takewhile(bool, before))) if is_over else 0,
    } | {kind: {call for call, source in sources.items() if source == kind} for kind in ("recorded", "ran", "own")}


def divergence(
    original: Sequence[ReplayedTurn | None], replay: Sequence[ReplayedTurn | None], has_ended: bool
) -> Divergence | None:
    """Find the first turn that differs. None stands for a turn without a whole answer."""
    for number, (old, new) in enumerate(zip_longest(original, replay), 1):
        if new is None and not has_ended and number >= len(replay):
            return None
        if old is None or new is None:
            if old is not new:
                return Divergence(number, "original" if old is None else "replay")
        elif old.calls != new.calls:
            return Divergence(number, "calls")
        elif old.answer != new.answer:
            return Divergence(number, "answer")
        elif old.outcomes != new.outcomes and all(new.outcomes):
            return Divergence(number, "outcome")
    return None


def _between(original: lanes.Lane, before: Sequence[ReplayedTurn | None], replay: lanes.Lane) -> Divergence | None:
    """The first turn that differs, or else the last if the two runs ended for different reasons."""
    if found := divergence(before, _turns(replay), replay.run.has_ended):
        return found
    if replay.run.has_ended and replay.run.outcome != original.run.outcome:
        return Divergence(max(len(original.turns), len(replay.turns), 1), "ending")
    return None


def _turns(lane: lanes.Lane) -> list[ReplayedTurn | None]:
    snapshots = [turn.snapshot_id for turn in lane.turns]
    messages = Message.objects.filter(snapshot__in=snapshots)
    outcomes = dict(messages.filter(role=Message.Role.TOOL).values_list("tool_call", "outcome"))
    turns = {}
    for answer in messages.filter(role=Message.Role.ASSISTANT, interrupted=False).only("snapshot", "text", "parts"):
        made = sorted(
            (replays.signature(call["name"], call["arguments"]), outcomes.get(call["id"], "")) for call in answer.calls
        )
        text = "" if made else answer.text.strip()
        turns[answer.snapshot_id] = ReplayedTurn([call for call, _ in made], text, [outcome for _, outcome in made])
    return [turns.get(snapshot) for snapshot in snapshots]


def _source(call: ToolCall, raw_arguments: str, recorded: Collection[str], isolated: bool) -> str:
    """Where a replayed call's result came from, unless a person gave it or there is none."""
    if call.started_at:
        contained = isolated and call.name in ("shell", TASK)
        return "own" if contained or call.name in replays.AS_USUAL else "ran"
    if call.caveat == ToolCall.Caveat.UNRECORDED:
        return ""
    if call.caveat == ToolCall.Caveat.REPLAYED:
        return "recorded"
    unasked = call.status in replays.ACTIONS and not (call.waiting_for or call.invalid or call.name in replays.AS_USUAL)
    return "recorded" if unasked and replays.signature(call.name, raw_arguments) in recorded else ""
