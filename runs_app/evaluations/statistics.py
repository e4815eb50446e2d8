"""Pass rates, and what chance can explain of them.

The repeats of one case are not independent, so the case is the unit throughout. Errors count neither way.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from statistics import NormalDist, fmean
from typing import Literal, Self

ALPHA = 0.05
MOST_EXACT = 40  # Cases that differ. Beyond that, the normal approximation is as good.

Change = Literal["regression", "fix", ""]


@dataclass(frozen=True)
class Tally:
    """The results of one case."""

    passed: int = 0
    failed: int = 0
    errors: int = 0
    pending: int = 0

    @classmethod
    def of(cls, outcomes: Iterable[str]) -> Self:
        counts = Counter(outcomes)
        return cls(counts["passed"], counts["failed"], counts["error"], counts[""])

    @property
    def decided(self) -> int:
        return self.passed + self.failed

    @property
    def rate(self) -> float | None:
        return self.passed / self.decided if self.decided else None

    @property
    def flaky(self) -> bool:
        return bool(self.passed and self.failed)


@dataclass(frozen=True)
class Comparison:
    """Over the cases that have a verdict on both sides. `difference` is that of their pass rates."""

    cases: int
    better: int
    worse: int
    difference: float
    p_value: float

    @property
    def significant(self) -> bool:
        return self.p_value < ALPHA


def pass_rate(tallies: Iterable[Tally]) -> tuple[float, tuple[float, float]] | None:
    """Return the mean of the cases' rates, with Wilson's 95% interval for that many cases.

    A rate varies no more than a single pass or failure does, so the interval holds however alike the repeats are.
    """
    if not (rates := [tally.rate for tally in tallies if tally.rate is not None]):
        return None
    mean, spread = fmean(rates), NormalDist().inv_cdf(1 - ALPHA / 2) ** 2 / len(rates)
    centre, reach = mean + spread / 2, math.sqrt(spread * mean * (1 - mean) + spread**2 / 4)
    low, high = (centre - reach) / (1 + spread), (centre + reach) / (1 + spread)
    return mean, (low if mean > 0 else 0.0, high if mean < 1 else 1.0)


def compare(pairs: Iterable[tuple[Tally, Tally]]) -> Comparison | None:
    """Test each case's rate before against its rate after, by a two-sided paired permutation test.

    Without repeats this is McNemar's exact test.
    """
    gaps = [
        Fraction(after.passed, after.decided) - Fraction(before.passed, before.decided)
        for before, after in pairs
        if before.decided and after.decided
    ]
    if not gaps:
        return None
    better, worse = sum(gap > 0 for gap in gaps), sum(gap < 0 for gap in gaps)
    return Comparison(len(gaps), better, worse, float(sum(gaps) / len(gaps)), _p_value([gap for gap in gaps if gap]))


def change(before: Tally, after: Tally) -> Change:
    """Name what became of one case. Where it is flaky, the difference must be more than chance explains."""
    if before.rate is None or after.rate is None or before.rate == after.rate or after.pending:
        return ""
    higher, lower = (before, after) if before.rate > after.rate else (after, before)
    if (higher.flaky or lower.flaky) and _fisher(higher, lower) >= ALPHA:
        return ""
    return "regression" if higher is before else "fix"


def percentile(values: Sequence[float], share: float) -> float | None:
    """By the nearest rank, so it is always a value that occurred."""
    return sorted(values)[math.ceil(share * len(values)) - 1] if values else None


def _p_value(gaps: Sequence[Fraction]) -> float:
    """The chance of a sum so far from zero, if each gap were as likely to have the other sign."""
    if not gaps:
        return 1.0
    scale = math.lcm(*(gap.denominator for gap in gaps))
    whole = [int(gap * scale) for gap in gaps]
    steps, seen = [abs(gap) for gap in whole], abs(sum(whole))
    if len(steps) > MOST_EXACT or sum(steps) > 5000:
        distance = max(seen - math.gcd(*steps), 0) / math.sqrt(sum(step**2 for step in steps))
        return 2 * NormalDist().cdf(-distance)
    ways = Counter({0: 1})
    for step in steps:
        before, ways = ways, Counter()
        for total, count in before.items():
            ways[total + step] += count
            ways[total - step] += count
    return sum(count for total, count in ways.items() if abs(total) >= seen) / ways.total()


def _fisher(higher: Tally, lower: Tally) -> float:
    """Fisher's exact test, two-sided: twice the chance that so many of all the passes fall to `higher`."""
    passes = higher.passed + lower.passed
    ways = sum(
        math.comb(higher.decided, own) * math.comb(lower.decided, passes - own)
        for own in range(higher.passed, passes + 1)
    )
    return 2 * ways / math.comb(higher.decided + lower.decided, passes)
