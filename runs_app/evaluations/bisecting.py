"""Which version a bisection tries next, and what it can say in the end."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from runs_app.evaluations.statistics import Tally


class Step(NamedTuple):
    """The range that is left, and either the `version` to try or a verdict."""

    good: int
    bad: int
    version: int | None = None
    verdict: str = ""
    detail: str = ""


def next_step(versions: Sequence[int], good: int, bad: int, tried: Mapping[int, Tally]) -> Step:
    """Both ends are tried again first, since a single result may have been chance.

    A version between them that is flaky or gives only errors is passed over, as `git bisect skip` does.
    """
    for end, fails in ((bad, True), (good, False)):
        if end not in tried:
            return Step(good, bad, end)
        if doubt := _doubt(end, tried[end], fails):
            return Step(good, bad, None, *doubt)
    bad = min(number for number, tally in tried.items() if good < number <= bad and tally.rate == 0)
    good = max(number for number, tally in tried.items() if good <= number < bad and tally.rate == 1)
    between = [number for number in sorted(versions) if good < number < bad]
    if untried := [number for number in between if number not in tried]:
        return Step(good, bad, untried[len(untried) // 2])
    ends = f"It passes on version {good} and fails on version {bad}"
    if not between:
        return Step(good, bad, None, "found", f"Version {bad} broke this case. {ends}.")
    unclear = ", and ".join(_unclear(number, tried[number]) for number in between)
    return Step(good, bad, None, "ambiguous", f"{ends}, but {unclear}. Any of those after {good} may have broken it.")


def _doubt(number: int, tally: Tally, fails: bool) -> tuple[str, str] | None:
    if tally.rate is None or tally.flaky:
        return "flaky" if tally.flaky else "error", f"No version can be blamed: {_unclear(number, tally)}."
    if bool(tally.failed) != fails:
        return "not_reproduced", f"No version can be blamed: this time it {'passes' if fails else 'fails'} on {number}."
    return None


def _unclear(number: int, tally: Tally) -> str:
    if tally.flaky:
        return f"it is flaky on version {number} ({tally.passed} of {tally.decided} passed)"
    return f"version {number} gave only errors"
