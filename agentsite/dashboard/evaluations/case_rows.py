"""A report's cases, in the groups and the order in which its page lists them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from runs_app.evaluations import checks
from runs_app.evaluations.reports import CaseReport
from runs_app.models import Bisection, Case, Result

# Each group's title, and the label and the badge of a case in it.
GROUPS = {
    "regression": ("Regressions", "Regression", "failed"),
    "error": ("Errors", "Error", "waiting"),
    "flaky": ("Flaky", "Flaky", "waiting"),
    "failed": ("Failed", "Failed", "failed"),
    "fix": ("Fixed", "Fixed", "succeeded"),
    "passed": ("Passed", "Passed", "succeeded"),
    "pending": ("Unfinished", "Unfinished", ""),
}
UNRECORDED = "unrecorded"
TELLING = (Result.Outcome.FAILED, Result.Outcome.ERROR, Result.Outcome.PASSED, "")


@dataclass(frozen=True)
class CaseRow:
    of: CaseReport
    bisection: Bisection | None = None

    @property
    def group(self) -> str:
        tally = self.of.tally
        applies = {
            "regression": self.of.change == "regression",
            "error": tally.errors and not tally.failed,
            "flaky": tally.flaky,
            "failed": tally.failed,
            "fix": self.of.change == "fix",
            "passed": tally.passed and not tally.pending,
        }
        return next((group for group, does in applies.items() if does), "pending")

    @property
    def filters(self) -> set[str]:
        """The tabs that list it: its group's, and one for each doubt about it."""
        doubts = {"error": self.of.tally.errors, "flaky": self.of.tally.flaky, UNRECORDED: self.unrecorded}
        return {self.group, *(name for name, applies in doubts.items() if applies)}

    @property
    def label(self) -> str:
        return GROUPS[self.group][1]

    @property
    def badge(self) -> str:
        return GROUPS[self.group][2]

    @property
    def unrecorded(self) -> bool:
        return any(result.unrecorded for result in self.of.results)

    @property
    def result(self) -> Result:
        """The try that says most about the case: one that failed, or else one with an error."""
        return min(self.of.results, key=lambda result: TELLING.index(result.outcome))

    @property
    def failed_check(self) -> dict[str, Any] | None:
        return next((check for check in described(self.result) if check.get("passed") is False), None)


def ordered(cases: Iterable[CaseReport]) -> list[CaseRow]:
    return sorted(map(CaseRow, cases), key=lambda row: list(GROUPS).index(row.group))


def tabs(rows: list[CaseRow]) -> list[tuple[str, str, int]]:
    """List the filters that would show something: each one's name, title and count."""
    counts = Counter(name for row in rows for name in row.filters)
    titles = {group: title for group, (title, *_) in GROUPS.items()} | {UNRECORDED: "Unrecorded calls"}
    if counts["regression"]:
        titles["failed"] = "Other failures"
    return [(name, title, counts[name]) for name, title in titles.items() if counts[name]]


def only(rows: list[CaseRow], tab: str) -> list[CaseRow]:
    return [row for row in rows if not tab or tab in row.filters]


def in_full(rows: Sequence[CaseRow], bisections: Iterable[Bisection]) -> list[CaseRow]:
    """Read the texts and checks of these rows, which a brief report leaves out. A case deleted meanwhile is dropped."""
    searches = {each.case_id: each for each in bisections if each.version or not each.ended_at}
    cases = Case.objects.select_related("run__prompt").in_bulk([row.of.case.id for row in rows])
    results = Result.objects.in_bulk([result.id for row in rows for result in row.of.results])
    return [
        CaseRow(
            replace(row.of, case=cases[row.of.case.id], results=[results[each.id] for each in row.of.results]),
            searches.get(row.of.case.id),
        )
        for row in rows
        if row.of.case.id in cases and all(each.id in results for each in row.of.results)
    ]


def described(result: Result) -> list[dict[str, Any]]:
    """Return its checks, each with `words` that say what it asks."""
    return [check | {"words": checks.describe(check)} for check in result.checks]
