"""A stretch of a branch as the page shows it: one step for each snapshot, read in a fixed number of queries."""

from datetime import datetime

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery

from agentsite.dashboard import structured
from agentsite.dashboard.steps import Card, Step
from agentsite.dashboard.workspace import changes
from runs_app import usage
from runs_app.builtin_tools.control import TASK
from runs_app.models import Decision, ModelCall, Run, ToolCall
from runs_app.models.calls import EXTEND_BUDGET
from runs_app.trajectories import outcomes
from sessions_app import tree
from sessions_app.models import Event, Message, Session, Snapshot, Summary

WINDOW = 40
NESTED = 4
DELAY = "model.waiting"
NOTICES = ("run.warning", "model.fell_back", DELAY)


def window(session: Session, last: Snapshot) -> list[Step]:
    return steps(session, last, max(0, last.depth - WINDOW + 1))


def steps(session: Session, last: Snapshot, min_depth: int) -> list[Step]:
    found = _read(tree.branch(last.id, min_depth).select_related("files", "parent__files"), session.id)
    _add_spending(found)
    _add_endings(session, found)
    _add_kept_outcomes(found)
    _add_options_and_outputs(found)
    _add_summaries(found)
    _add_changes(found)
    _add_siblings(session, found)
    return list(found.values())


def latest_below(session: Session, snapshot_id: str) -> str:
    """Find the end of the branch, among those through this snapshot, that the session was on last.

    A session has been at a snapshot when it made it, and when its head was moved there.
    """
    start = tree.find(session, snapshot_id)
    deeper = tree.snapshots(session).filter(depth__gt=start.depth).order_by("-depth")
    moves = session.events.filter(type="session.rewound").order_by("seq").values_list("data", "at")
    moved_to = {data["head"]: at for data, at in moves if data}
    latest_child: dict[str | None, tuple[datetime, str]] = {}
    for child, parent, created_at in deeper.values_list("id", "parent", "created_at"):
        visited = moved_to.get(child, created_at)
        if child in latest_child:
            visited = max(visited, latest_child[child][0])
        latest_child[parent] = max((visited, child), latest_child.get(parent, (visited, child)))
    leaf = start.id
    while leaf in latest_child:
        leaf = latest_child[leaf][1]
    return leaf


def _read(snapshots: QuerySet[Snapshot], session_id: str = "") -> dict[str, Step]:
    found = {
        each.id: Step(session_id or str(each.session_id), each, getattr(each, "turn", None))
        for each in snapshots.select_related("turn")
    }
    cards = _add_messages(found)
    _add_calls(found, cards)
    _add_notices(found)
    _add_children(cards)
    return found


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


def _add_notices(found: dict[str, Step]) -> None:
    """Give each warning, fallback and delay to the turn that started last before it."""
    by_turn = {step.turn.id: step for step in found.values() if step.turn}
    during = Q(pk__in=[])
    runs = Run.objects.filter(id__in={step.snapshot.run_id for step in by_turn.values()})
    for session_id, first, last in runs.values_list("session", "seq", "end_seq"):
        during |= Q(session=session_id, seq__gt=first) & (Q(seq__lt=last) if last else Q())
    starts = Event.objects.filter(session=OuterRef("session"), seq__lt=OuterRef("seq"), type="turn.started")
    events = Event.objects.filter(during, type__in=NOTICES).order_by("seq")
    for event in events.annotate(turn=Subquery(starts.order_by("-seq").values("data")[:1])):
        if not (event.turn and event.data and (step := by_turn.get(event.turn["id"]))):
            continue
        if event.type != "run.warning":
            step.delay = event.data["message"] if event.type == DELAY else ""
        if event.type != DELAY:
            step.notices.append(event)


def _add_spending(found: dict[str, Step]) -> None:
    by_turn = {step.turn.id: step for step in found.values() if step.turn}
    sessions = {step.snapshot.session_id for step in by_turn.values()}
    calls = ModelCall.objects.filter(session_id__in=sessions - {None}, turn_id__in=by_turn).order_by("id")
    for call in calls:
        spent = by_turn[call.turn_id].spent
        one = usage.Total(
            call.input_tokens, call.output_tokens, call.cached_tokens, call.cost or 0, call.cost is None, 1
        )
        spent[call.model] = spent.get(call.model, usage.Total()) + one


def _add_children(cards: dict[str, Card]) -> None:
    """Add each task's subagent and, while it works, its latest steps: one more round of queries for each level."""
    tasks = [card.id for card in cards.values() if card.name == TASK]
    working, latest = {}, Q()
    children = list(Run.objects.filter(parent_call__in=tasks).select_related("session__head"))
    spent = usage.of_runs(children)
    for run in children:
        card = cards[str(run.parent_call_id)]
        card.child, card.child_spent = run, spent[run.id]
        if card.awaits_child:
            working[run.id] = card
            latest |= Q(session=run.session_id, run_id=run.id, depth__gt=run.session.head.depth - NESTED)
    if working:
        for step in _read(Snapshot.objects.filter(latest, turn__isnull=False).order_by("depth")).values():
            working[step.snapshot.run_id].child_steps.append(step)


def _add_summaries(found: dict[str, Step]) -> None:
    for summary in Summary.objects.filter(made_in__in=found).order_by("through"):
        found[summary.made_in_id].summaries.append(summary)


def _add_changes(found: dict[str, Step]) -> None:
    """A branch's file sets form one line, of which each step made a stretch. A process reads each stretch once."""
    for step in found.values():
        files, parent = step.snapshot.files, step.snapshot.parent
        if files and parent and files.id != parent.files_id:
            step.changed = changes.summary(parent.files_id, files.id, parent.files.depth + 1 if parent.files else 0)


def _add_endings(session: Session, found: dict[str, Step]) -> None:
    related = Q(session=session) | Q(id__in={step.snapshot.run_id for step in found.values()})
    ended = Run.objects.filter(related, snapshot__in=found, ended_at__isnull=False)
    again = Run.objects.filter(Q(session=session) | Q(session=OuterRef("session")), retry_of=OuterRef("id"))
    for run in ended.select_related("answer").annotate(retried=Exists(again)).order_by("ended_at"):
        step = found[str(run.snapshot_id)]
        step.ending, step.retried = run, run.retried


def _add_kept_outcomes(found: dict[str, Step]) -> None:
    """Fill in endings, caveats and decisions where their rows are missing: after an import or a parent's deletion."""
    for step in found.values():
        if not step.snapshot.outcomes:
            continue
        step.ending = step.ending or outcomes.ending(step.snapshot)
        kept = outcomes.calls(step.snapshot)
        for card in step.cards:
            if card.call is None and card.id in kept:
                card.call, card.decisions = kept[card.id]


def _add_options_and_outputs(found: dict[str, Step]) -> None:
    by_input = {message.pk: step for step in found.values() for message in step.inputs}
    runs = Run.objects.filter(id__in={step.snapshot.run_id for step in found.values()})
    for prompt, options in runs.values_list("prompt", "options"):
        if prompt in by_input:
            by_input[prompt].options = options
    for step in found.values():
        if step.ending:
            step.output = structured.output(step.ending, step.turn)


def _add_siblings(session: Session, found: dict[str, Step]) -> None:
    by_parent = {step.snapshot.parent_id: step for step in found.values()}
    children = tree.snapshots(session).filter(parent__in=[parent for parent in by_parent if parent])
    for child, parent in children.order_by("created_at", "id").values_list("id", "parent"):
        by_parent[parent].siblings.append(child)
    for step in found.values():
        if step.snapshot.id not in step.siblings:
            step.siblings.append(step.snapshot.id)
