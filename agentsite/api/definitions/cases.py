"""A suite's cases in a document. They have no ids there, so each is recognized by what it holds."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any

from django.core.exceptions import ValidationError

from agentsite.api.definitions.kinds import Entry
from agentsite.api.definitions.problems import Problem, Problems, located
from agentsite.api.views.suites import CaseBody
from runs_app.actions import suites
from runs_app.evaluations import checks, reports
from runs_app.models import Case, Run, Suite
from sessions_app.users import User

_CHECK_KEYS = list(dict.fromkeys(["type", *(name for names in checks.FIELDS.values() for name in names)]))


def of(user: User, suite: Suite) -> Entry:
    """Return the part of a suite's entry that holds the cases which the user may read."""
    entries = [_entry(case) for case in reports.cases(user, suite)]
    return {"cases": entries} if entries else {}


def apply(user: User, suite: Suite, entry: Entry, *, delete: bool, skip: bool) -> tuple[int, int]:
    """Add and change the entry's cases, if it has any. Return how many others are kept, and how many were skipped.

    `delete` removes those others. `skip` leaves out the cases whose runs are missing, in the place of an error.
    """
    if "cases" not in entry:
        return 0, 0
    if not isinstance(given := entry["cases"], list) or len(given) > suites.MOST_CASES:
        raise ValidationError({"cases": f"Give a list of at most {suites.MOST_CASES:,} cases."})
    body = CaseBody(context={"caller": user})
    wanted = _each(given, lambda index: _wanted(body, given[index]))
    _refuse_repeated_runs(wanted)
    stored = list(reports.cases(user, suite))
    matches = _matches(wanted, stored)
    others = set(stored) - set(matches.values())
    for case in others if delete else ():
        suites.delete_case(user, case)
    typed: list[Case] = []

    def is_skipped(index: int) -> bool:
        try:
            _store(user, suite, wanted[index], matches.get(index), typed)
        except Run.DoesNotExist:
            if not skip:
                raise ValidationError({"run": "This site has no such run, or you may not read it."}) from None
            return True
        return False

    skipped = sum(_each(given, is_skipped))
    suites.add_typed(user, suite, typed)
    return 0 if delete else len(others), skipped


def _entry(case: Case) -> Entry:
    ordered = [{name: check[name] for name in _CHECK_KEYS if name in check} for check in case.checks]
    fields = {"name": case.name, "run": case.run_id, "input": case.input, "checks": ordered}
    return {name: value for name, value in fields.items() if value}


def _each(given: list[Any], work: Callable[[int], Any]) -> list[Any]:
    """Call `work` with each case's index, and raise the problems of all of them together."""
    results, problems = [], []
    for index, case in enumerate(given):
        try:
            with located(case, "cases", str(index)):
                results.append(work(index))
        except Problems as error:
            problems += error.found
    if problems:
        raise Problems(problems)
    return results


def _wanted(body: CaseBody, fields: Any) -> Case:
    """Return an unsaved case. Its checks are validated when it is stored, so an unchanged case needs no judge."""
    if not isinstance(fields, dict):
        raise ValidationError("Give a mapping with an input or a run.")
    body.run_validation(fields)
    run, text = fields.get("run"), fields.get("input") or ""
    if (run and text) or not (run or text.strip()):
        raise ValidationError("Give either an input or a run.")
    usual = [checks.SAME_CALLS] if run else []
    name = " ".join((fields.get("name") or "").split())
    return Case(name=name, run_id=run or None, input=text, checks=fields.get("checks") or usual)


def _refuse_repeated_runs(wanted: list[Case]) -> None:
    first: dict[str, int] = {}
    for index, case in enumerate(wanted):
        if case.run_id and first.setdefault(case.run_id, index) != index:
            raise Problems([Problem(("cases", str(index), "run"), "An earlier case of this suite has that run.")])


def _matches(wanted: list[Case], stored: list[Case]) -> dict[int, Case]:
    """Pair wanted cases, by index, with stored ones: the equal ones first, then by run, by name and by input."""
    rules: list[tuple[Callable[[Case], Hashable], Callable[[Case, Case], bool]]] = [
        (lambda case: (case.name, case.run_id, case.input), lambda one, other: one.checks == other.checks),
        (lambda case: case.run_id, lambda one, other: True),
        (lambda case: not case.run_id and case.name, lambda one, other: True),
        (lambda case: case.input, lambda one, other: one.checks == other.checks or not (one.name and other.name)),
    ]
    matches: dict[int, Case] = {}
    for key, fits in rules:
        taken, free = set(matches.values()), defaultdict(list)
        for case in stored:
            if case not in taken and key(case):
                free[key(case)].append(case)
        for index, case in enumerate(wanted):
            if index not in matches and (found := next((c for c in free[key(case)] if fits(case, c)), None)):
                free[key(case)].remove(found)
                matches[index] = found
    return matches


def _store(user: User, suite: Suite, wanted: Case, stored: Case | None, typed: list[Case]) -> None:
    """Change or add a case. New typed ones collect in `typed`, to be added together and yet in their order."""
    fields: Entry = {"name": wanted.name, "input": wanted.input, "checks": wanted.checks}
    if stored:
        if any(getattr(stored, name) != value for name, value in fields.items()):
            suites.update_case(user, stored, **fields)
    elif not wanted.run_id:
        checks.validate(wanted.checks, has_run=False)
        typed.append(wanted)
    else:
        suites.add_typed(user, suite, typed)
        typed.clear()
        suites.add_case(user, suite, run=wanted.run, **fields)
