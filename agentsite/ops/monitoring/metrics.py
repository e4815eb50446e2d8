"""The whole site's figures for Prometheus, read from the database at each scrape.

So every process gives the same answer, a crash loses nothing and a turn pays nothing. Each query reads an index of
unfinished or recent rows, and none grows with the history.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Count, Min, Q, Sum
from django.utils import timezone
from prometheus_client import generate_latest
from prometheus_client.core import GaugeHistogramMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from runs_app.engine import claims
from runs_app.models import Delivery, LanguageModel, Run, ToolCall
from runs_app.models.runs import UNENDED
from runs_app.providers.breaker import OPENS_AT
from sessions_app.models import Turn

RECENT = timedelta(minutes=5)
LONGEST_RUN = timedelta(days=1)  # Runs are indexed by their creation, not by their end.
BUCKETS = (0.25, 0.5, 1, 2, 4, 8, 15, 30, 60, 120)
TIMES = {"first_token_ms": "to the first token", "model_ms": "to the end of the answer"}


def render() -> bytes:
    return generate_latest(Figures())


class Figures(Collector):
    def collect(self) -> Iterable[Metric]:
        now = timezone.now()
        return [*_work(now), *_workers(), *_models(), _ended_runs(now), *_recent_turns(now)]


def _work(now: datetime) -> Iterator[Metric]:
    runs = Counter(Run.objects.filter(ended_at=None).values_list("status", flat=True))
    yield _gauge("runs", "Runs that have not ended.", ["status"], [(status, runs[status]) for status in UNENDED])
    ready = Run.objects.filter(ready=True)
    yield _single("runs_awaiting_worker", "Runs that could go on, but that no worker has taken.", ready.count())
    oldest = ready.filter(status=Run.Status.QUEUED).aggregate(at=Min("created_at"))["at"] or now
    yield _single("oldest_unstarted_run_seconds", "The age of the oldest of those.", (now - oldest).total_seconds())
    calls = dict(ToolCall.objects.filter(status="waiting").values_list("waiting_for").annotate(n=Count("*")))
    rows = [(reason, calls.get(reason, 0)) for reason in ToolCall.Wait.values]
    yield _gauge("waiting_calls", "Tool calls that wait.", ["waiting_for"], rows)
    pending = Delivery.objects.filter(due_at__isnull=False).count()
    yield _single("pending_deliveries", "Webhook deliveries that are still to be tried.", pending)


def _workers() -> Iterator[Metric]:
    slots = dict(claims.live_workers().values_list("id", "concurrency"))
    yield _single("workers", "Workers whose lease holds.", len(slots))
    yield _single("worker_slots", "Runs that they can execute at once.", sum(slots.values()))
    yield _single("worker_slots_used", "Runs that they are executing.", Run.objects.filter(worker__in=slots).count())


def _models() -> Iterator[Metric]:
    models = list(LanguageModel.objects.values_list("name", "key_refused", "failures"))
    refused = [(name, key_refused) for name, key_refused, _ in models]
    yield _gauge("model_key_refused", "1 if the provider refused the key when it was last used.", ["model"], refused)
    opened = [(name, failures >= OPENS_AT) for name, _, failures in models]
    yield _gauge("model_circuit_open", "1 while calls go straight to the fallback.", ["model"], opened)


def _ended_runs(now: datetime) -> Metric:
    ended = Run.objects.filter(created_at__range=(now - LONGEST_RUN, now), ended_at__gte=now - RECENT)
    rows = ended.values_list("status", "end_reason").annotate(n=Count("*"))
    return _gauge("recent_runs", "Runs that ended in the last 5 minutes.", ["status", "reason"], rows)


def _recent_turns(now: datetime) -> Iterator[Metric]:
    sums: dict[str, Any] = {name: Sum(name, default=0) for name in ("input_tokens", "output_tokens", "cost", *TIMES)}
    for column in TIMES:
        sums[f"{column}_all"] = Count(column)
        sums |= {f"{column}_{s}": Count(column, filter=Q(**{f"{column}__lte": s * 1000})) for s in BUCKETS}
    turns = Turn.objects.filter(started_at__range=(now - RECENT, now)).exclude(run_id="")
    by_status = turns.values_list("model", "status").annotate(n=Count("*"))
    yield _gauge("recent_turns", "Turns that started in the last 5 minutes.", ["model", "status"], by_status)
    found: Any = turns.values("model").annotate(**{f"of_{name}": value for name, value in sums.items()})
    models = {row["model"]: {name: row[f"of_{name}"] for name in sums} for row in found}
    tokens = [(name, way, row[f"{way}_tokens"]) for name, row in models.items() for way in ("input", "output")]
    yield _gauge("recent_tokens", "Tokens of those turns.", ["model", "direction"], tokens)
    costs = [(name, row["cost"]) for name, row in models.items()]
    yield _gauge("recent_cost_usd", "The cost of those turns, where the prices are known.", ["model"], costs)
    for column in TIMES:
        yield _histogram(column, models)


def _histogram(column: str, models: Mapping[str, Mapping[str, float]]) -> Metric:
    name = f"agentsite_recent_{column.removesuffix('_ms')}_seconds"
    family = GaugeHistogramMetricFamily(name, f"Of those turns' model calls, {TIMES[column]}.", labels=["model"])
    for model, row in models.items():
        buckets = [(str(float(s)), row[f"{column}_{s}"]) for s in BUCKETS] + [("+Inf", row[f"{column}_all"])]
        family.add_metric([model], buckets, row[column] / 1000)
    return family


def _single(name: str, meaning: str, value: float) -> Metric:
    return _gauge(name, meaning, [], [(value,)])


def _gauge(name: str, meaning: str, labels: list[str], rows: Iterable[tuple[Any, ...]]) -> Metric:
    family = GaugeMetricFamily(f"agentsite_{name}", meaning, labels=labels)
    for *values, figure in rows:
        family.add_metric(values, figure)
    return family
