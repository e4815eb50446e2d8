"""The chart of pass rates over an agent's versions, as positions in percent of its plot."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from runs_app.evaluations.reports import Summary
from runs_app.models import Evaluation

MOST_POINTS = 10
TICK = 25  # Percentage points between two lines of the grid.


@dataclass(frozen=True)
class Point:
    """`y` is its pass rate, and `top` and `bottom` are the ends of its interval."""

    evaluation: Evaluation
    summary: Summary
    x: int
    y: int
    top: int
    bottom: int

    @property
    def cases(self) -> int:
        return self.summary.total // self.evaluation.repeats

    @property
    def is_unfinished(self) -> bool:
        return bool(self.summary.pending or self.evaluation.detail)


@dataclass(frozen=True)
class Chart:
    points: list[Point]
    ticks: list[tuple[int, int]]  # A rate in percent, and its `y`.

    @property
    def segments(self) -> list[tuple[Point, Point]]:
        return list(pairwise(self.points))

    @property
    def has_unequal_cases(self) -> bool:
        return len({point.cases for point in self.points}) > 1


def of(series: Sequence[tuple[Evaluation, Summary]], shown: Evaluation, summary: Summary) -> Chart:
    """Chart the versions nearest to the shown evaluation's. It stands for its own, unless it ran on another model."""
    own = [] if shown.model_name else [(shown, summary)]
    by_version = {each.agent_version: (each, its) for each, its in [*series, *own] if its.interval}
    nearest = sorted(by_version, key=lambda number: abs(number - shown.agent_version))[:MOST_POINTS]
    rated = [by_version[number] for number in sorted(nearest)]
    lowest = min((its.interval[0] for _, its in rated if its.interval), default=0)
    floor = min(int(lowest * 100) // TICK * TICK, 100 - 2 * TICK)

    def y(rate: float) -> int:
        return round(100 * (100 - rate * 100) / (100 - floor))

    points = []
    for place, (evaluation, its) in enumerate(rated):
        low, high = its.interval or (0, 1)
        x = round(100 * (place + 0.5) / len(rated))
        points.append(Point(evaluation, its, x, y(its.pass_rate or 0), y(high), y(low)))
    return Chart(points, [(tick, y(tick / 100)) for tick in range(floor, 101, TICK)])
