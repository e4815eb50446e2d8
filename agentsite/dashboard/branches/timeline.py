"""Where a turn's time went."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils import timezone

from runs_app.models import Run
from sessions_app.models import Event, Turn

CALL_EVENTS = {"tool.started": "tool", "tool.waiting": "wait", "tool.approved": "queue", "tool.ended": ""}
LABELS = {
    "retry": "Failed attempts and pauses",
    "first": "Until the first token",
    "model": "Model writing",
    "tool": "Tool running",
    "wait": "Waiting",
    "queue": "Until a worker took it",
}


@dataclass(frozen=True)
class Span:
    """A bar of the timeline, in milliseconds from the turn's start."""

    kind: str
    start: int
    length: int

    @property
    def label(self) -> str:
        return LABELS[self.kind]


@dataclass(frozen=True)
class Track:
    name: str
    spans: list[Span]
    is_call: bool = True

    @property
    def length(self) -> int:
        return sum(span.length for span in self.spans)


@dataclass(frozen=True)
class Timeline:
    """Where a turn's time went. `notes` are the fallbacks and compactions of the turn."""

    length: int
    tracks: list[Track]
    notes: list[Event]

    @property
    def sums(self) -> list[Span]:
        """Sum the time of each kind. Calls run side by side, so these can add up to more than the turn."""
        spans = [span for track in self.tracks for span in track.spans]
        lengths = {kind: [span.length for span in spans if span.kind == kind] for kind in LABELS}
        return [Span(kind, 0, sum(found)) for kind, found in lengths.items() if found]


def of(turn: Turn, run: Run | None) -> Timeline:
    """Build the turn's timeline. Without the run, whose events tell of the calls, there is only the model's time."""
    length = _since(turn, timezone.now()) if turn.status == Turn.Status.RUNNING else turn.duration_ms or 0
    events = _events(turn, run, length) if run else []
    by_call: dict[str, list[tuple[str, int]]] = {}
    names = {}
    for event in events:
        if event.type in CALL_EVENTS and event.data:
            names[event.data["id"]] = event.data["name"]
            by_call.setdefault(event.data["id"], []).append((CALL_EVENTS[event.type], _since(turn, event.at)))
    answered = min((marks[0][1] for marks in by_call.values()), default=length if run else 0)
    tracks = [Track(turn.model, _model_spans(turn, answered), is_call=False)]
    for call_id, marks in by_call.items():
        ends = [*(at for _, at in marks[1:]), length]
        spans = [Span(kind, at, max(0, end - at)) for (kind, at), end in zip(marks, ends, strict=True) if kind]
        tracks.append(Track(names[call_id], spans))
    length = max([length, 1, *(span.start + span.length for span in tracks[0].spans)])
    return Timeline(length, tracks, [event for event in events if event.type not in CALL_EVENTS])


def _events(turn: Turn, run: Run, length: int) -> list[Event]:
    """Neighbouring turns share their moments of start and end, so the order of the events has the last word."""
    kinds = [*CALL_EVENTS, "turn.started", "turn.ended", "model.fell_back", "session.compacted"]
    during = (turn.started_at, turn.started_at + timedelta(milliseconds=length + 1))
    found = Event.objects.filter(session=run.session_id, seq__gte=run.seq, run_id=run.id, type__in=kinds)
    own, inside = [], False
    for event in found.filter(at__range=during).order_by("seq"):
        if event.type.startswith("turn."):
            inside = event.type == "turn.started" and (event.data or {}).get("id") == turn.id
        elif inside:
            own.append(event)
    return own


def _model_spans(turn: Turn, answered: int) -> list[Span]:
    """Make a span for each attempt. The last one ends when its answer was stored."""
    whole = turn.model_ms or 0
    silent = whole if turn.first_token_ms is None else min(turn.first_token_ms, whole)
    start = max(turn.retry_ms, answered - whole) if whole else turn.retry_ms
    spans = [
        Span("retry", start - turn.retry_ms, turn.retry_ms),
        Span("first", start, silent),
        Span("model", start + silent, whole - silent),
    ]
    return [span for span in spans if span.length]


def _since(turn: Turn, moment: datetime) -> int:
    return round((moment - turn.started_at).total_seconds() * 1000)
