"""Finding the exchange that a resent history goes on from, and checking that history against what its run wrote."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from django.db.models import QuerySet

from agentsite.models import Exchange
from agentsite.protocols.histories import AssistantText, Call, Item, Result, UserText, squeeze
from runs_app.engine import plan
from runs_app.models import Run, ToolCall
from sessions_app import lifecycle, payloads, tree
from sessions_app.models import Event, Message, Session

CANDIDATES = 20  # Of the exchanges with one history, such as a first "hi", only the newest are compared.
RESTART = "[The answer broke off, and starts again.]"  # For chat completions, which cannot take a text back.
_REASONING = re.compile(r"\A<think>.*?</think>")  # How some clients, such as Pydantic AI, send reasoning back.


@dataclass(frozen=True)
class Match:
    """An exchange, and the items that the client sent after it.

    If the client has the run's own answer (`faithful`), `rest` is what follows that answer. If it has changed the
    answer, `rest` starts with it. `unseen` are the run's texts that it lacks, with the numbers of their events.
    """

    exchange: Exchange
    rest: Sequence[Item]
    faithful: bool
    unseen: Sequence[tuple[int, str]] = ()
    calls: dict[str, ToolCall] = field(default_factory=dict)  # The run's client calls, by id.
    seen_calls: frozenset[str] = frozenset()


def find(
    exchanges: QuerySet[Exchange], digests: Sequence[str], items: Sequence[Item], likeness: Callable[[Exchange], int]
) -> Match | None:
    """Return the longest match short of the whole history.

    Among equals it is the likest, then one whose session still ends there, and then the newest.
    """
    ends = {digests[n]: n for n in range(1, len(items)) if isinstance(items[n - 1], UserText | Result)}
    for some in lifecycle.batches(list(reversed(ends))):
        known = set(Exchange.objects.filter(digest__in=some).values_list("digest", flat=True).distinct())
        for digest in (each for each in some if each in known):
            newest = exchanges.filter(digest=digest).select_related("run", "session").order_by("-created_at")
            if match := _best(list(newest[:CANDIDATES]), items[ends[digest] :], likeness):
                return match
    return None


def compare(exchange: Exchange, following: Sequence[Item]) -> Match:
    """Check the items that follow an exchange's input against its answer."""
    calls, echo = _calls(exchange.run), list[Item]()
    for item in following:
        if isinstance(item, UserText | Result):
            break
        echo.append(item)
    texts, named = _texts(exchange), [item for item in echo if isinstance(item, Call)]
    said = [squeeze(item.text) for item in echo if isinstance(item, AssistantText)]
    if (count := _count_seen(exchange, texts, "".join(said))) is None:
        count = _count_seen(exchange, texts, "".join(_REASONING.sub("", text) for text in said))
    if count is None or not all(_is_same(item, calls.get(item.id)) for item in named):
        return Match(exchange, following, faithful=False)
    seen_calls = frozenset(item.id for item in named)
    return Match(exchange, following[len(echo) :], True, texts[count:], calls, seen_calls)


def after(exchange: Exchange, items: Sequence[Item]) -> Match:
    """Return the match for a client that names the exchange instead of repeating it."""
    calls, seen = _calls(exchange.run), exchange.seen_seq
    rest = [item for item in items if not (isinstance(item, Call) and _is_same(item, calls.get(item.id)))]
    unseen = [(seq, text) for seq, text in _texts(exchange) if seen is not None and seq > seen]
    waits = _events(exchange.run, exchange.run.seq).filter(type="tool.waiting").values_list("seq", "data")
    seen_calls = frozenset(data["id"] for seq, data in waits if data and (seen is None or seq <= seen))
    return Match(exchange, rest, True, unseen, calls, seen_calls)


def successor(exchange: Exchange) -> Exchange | None:
    """Return the exchange that took its run further."""
    return (
        Exchange.objects.filter(run=exchange.run_id, created_at__gt=exchange.created_at).order_by("created_at").first()
    )


def is_latest(exchange: Exchange) -> bool:
    """Whether nothing has been said in its session since. Changes to files and state do not count."""
    run, session = exchange.run, exchange.session
    if successor(exchange) or session.status == Session.Status.ENDED:
        return False
    if not run.has_ended:
        return not session.runs.filter(seq__gt=run.seq, ended_at=None).exists()
    if session.status != Session.Status.IDLE or run.snapshot is None:
        return False
    return run.snapshot_id == session.head_id or (
        tree.lies_before(run.snapshot, session.head)
        and not tree.messages(session.head_id, run.snapshot.depth + 1).exists()
    )


def messages(exchange: Exchange, until_seq: int | None) -> dict[int, Message]:
    """Return the assistant's messages in its answer, in their order and by the numbers of their events."""
    events = _events(exchange.run, exchange.after_seq).filter(type="message.created")
    if until_seq is not None:
        events = events.filter(seq__lte=until_seq)
    seqs = {int(subject): seq for subject, seq in events.values_list("subject", "seq")}
    answers = Message.objects.filter(role=Message.Role.ASSISTANT)
    found = {seqs[row.pk]: row for some in lifecycle.batches(list(seqs)) for row in answers.filter(pk__in=some)}
    return dict(sorted(found.items()))


def has_schema(run: Run) -> bool:
    """Whether its output must fit a schema. Its client is then sent that output, and none of its other texts."""
    return "output_schema" in run.options or plan.for_run(run).agent.output_schema is not None


def closing_output(run: Run) -> str:
    """Return an ended run's output if its messages do not carry it: it fits a schema, or it is that of `done`."""
    is_apart = run.answer and (run.answer.role != Message.Role.ASSISTANT or has_schema(run))
    return run.output or "" if is_apart else ""


def _best(
    candidates: Sequence[Exchange], following: Sequence[Item], likeness: Callable[[Exchange], int]
) -> Match | None:
    fallback = None
    for _, alike in groupby(sorted(candidates, key=likeness, reverse=True), likeness):
        moved_on = None
        for exchange in alike:
            match = compare(exchange, following)
            if match.faithful and is_latest(exchange):
                return match
            if exchange.run.prompt_id:  # One that never started has no snapshot to branch from.
                fallback, moved_on = fallback or match, moved_on or (match if match.faithful else None)
        if moved_on:
            return moved_on
    return fallback


def _events(run: Run, after_seq: int) -> QuerySet[Event]:
    return Event.objects.filter(session=run.session_id, seq__gt=after_seq, run_id=run.id)


def _texts(exchange: Exchange) -> list[tuple[int, str]]:
    """Return the texts of its answer, each with the number of its event."""
    later, run = successor(exchange), exchange.run
    written = {} if has_schema(run) else messages(exchange, later.after_seq if later else None)
    found = [(seq, message.text) for seq, message in written.items()]
    if run.end_seq and not later:
        found.append((run.end_seq, closing_output(run)))
    return [(seq, text) for seq, text in found if text.strip()]


def _count_seen(exchange: Exchange, texts: Sequence[tuple[int, str]], said: str) -> int | None:
    """Return how many of the run's texts the client has, or None if it has any that it was not sent.

    A client that left early may have only the start, or words of an answer that is not stored yet. One whose
    answer ends in a notice lacks what followed, even if it has retrieved that since.
    """
    seen = None if said.endswith(tuple(map(squeeze, exchange.asides))) else exchange.seen_seq
    asides = [aside for text in (exchange.preface, RESTART, *exchange.asides) if (aside := squeeze(text))]
    places = _past_asides({0}, said, asides)  # Where in `said` the run's next text may start.
    for count, (seq, text) in enumerate(texts):
        piece = squeeze(text)
        if seen is None or seq > seen:
            if len(said) in places:
                return count
            if any(piece.startswith(said[place:]) for place in places):
                return count + 1
        places = _past_asides({place + len(piece) for place in places if said.startswith(piece, place)}, said, asides)
    is_writing = exchange.seen_seq is None and exchange.run.status in (Run.Status.RUNNING, Run.Status.CANCELLING)
    return len(texts) if len(said) in places or (places and is_writing) else None


def _past_asides(places: set[int], said: str, asides: Sequence[str]) -> set[int]:
    reached, fresh = set(places), places
    while fresh := {at + len(aside) for at in fresh for aside in asides if said.startswith(aside, at)} - reached:
        reached |= fresh
    return reached


def _calls(run: Run) -> dict[str, ToolCall]:
    return {call.id: call for call in run.calls.filter(waiting_for=ToolCall.Wait.CLIENT).select_related("message")}


def _is_same(item: Call, call: ToolCall | None) -> bool:
    if call is None or call.name != item.name:
        return False
    return payloads.arguments(item.arguments) == payloads.arguments(call.raw_arguments)
