"""Actions on suites and their cases. Each checks the user's rights."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import Q, QuerySet

from runs_app import access, audit
from runs_app.actions import comparisons, evaluations
from runs_app.evaluations import case_files, reports
from runs_app.evaluations import checks as case_checks
from runs_app.models import Case, Result, Run, Suite
from runs_app.models.runs import GIT_MODES
from sessions_app import lifecycle
from sessions_app.changes import writing
from sessions_app.errors import Conflict, TooMany
from sessions_app.models import Session
from sessions_app.text import clean
from sessions_app.users import User

MOST_CASES = 10_000
LONGEST_NAME = 200


class Added(NamedTuple):
    """Counts of runs: those that became cases, were cases already, and cannot be cases."""

    added: int
    present: int
    skipped: int


def save(user: User, suite: Suite) -> Suite:
    """Moving a suite takes the right to edit it on both sides."""
    if not suite.pk:
        suite.owner = user
    with audit.saving("suite", suite):
        if suite.pk:
            _require_editor(user, Suite.objects.get(pk=suite.pk))
        _require_editor(user, suite)
        suite.full_clean()
        suite.save()
    return suite


def delete(user: User, suite: Suite) -> None:
    """Delete it with its cases, its evaluations and their sessions. The cases' own sessions stay."""
    _require_editor(user, suite)
    with evaluations.freeing(Result.objects.filter(evaluation__suite=suite)), audit.deleting("suite", suite):
        suite.delete()


def add_case(
    user: User,
    suite: Suite,
    *,
    run: Run | None = None,
    input: str = "",  # noqa: A002 - the field's name
    checks: Any = None,
    name: str = "",
) -> tuple[Case, bool]:
    """Return the case, and whether it is new. A run that is in the suite already keeps the case that it has."""
    _require_editor(user, suite)
    if run and input:
        raise ValidationError({"input": "Give a run or an input, not both."})
    if run and not access.may_read(user, run.session):
        raise Run.DoesNotExist
    if run and (fault := why_not_a_case(run)):
        raise Conflict("not_replayable", fault)
    case = _filled(Case(suite=suite, run=run), name, input, _or_usual(checks) if run else checks or [])
    with _locked(suite):
        if run and (present := suite.cases.filter(run=run).first()):
            if checks and case.checks != present.checks:
                raise Conflict("already_added", f"The run is in the suite, with other checks. Edit case {present.id}.")
            return present, False
        _store(suite, [case])
    return case, True


def add_runs(user: User, suite: Suite, runs: QuerySet[Run], checks: Any = None) -> Added:
    """Add those of the runs that the user may read, oldest first."""
    _require_editor(user, suite)
    valid = case_checks.validate(_or_usual(checks))
    readable = access.readable(user, Run.objects.filter(id__in=runs.values("id")), "session__owner")
    fit = readable.filter(ended_at__isnull=False, prompt__isnull=False).exclude(mode__in=GIT_MODES)
    fit = fit.exclude(session__purpose=Session.Purpose.EVALUATION)
    found, usable = readable.count(), fit.count()
    with _locked(suite):
        new = fit.exclude(cases__suite=suite).order_by("created_at", "id").values_list("id", flat=True)
        cases = [Case(suite=suite, run_id=run_id, checks=valid) for run_id in new[: MOST_CASES + 1]]
        _store(suite, cases)
    return Added(len(cases), max(usable - len(cases), 0), max(found - usable, 0))


def add_typed(user: User, suite: Suite, cases: Sequence[Case]) -> None:
    """Add unsaved cases that have an input: all of them, or none."""
    _require_editor(user, suite)
    filled = [_filled(Case(suite=suite), case.name, case.input, case.checks) for case in cases]
    with _locked(suite):
        _store(suite, filled)


def import_cases(user: User, suite: Suite, data: bytes) -> list[Case]:
    """Add a typed case for each row of a file of CSV or JSON Lines: all of them, or none."""
    _require_editor(user, suite)
    cases: list[Case] = []
    for row in case_files.read(data):
        try:
            cases.append(_filled(Case(suite=suite), row.name, row.input, row.checks))
        except ValidationError as error:
            case_files.refuse(row.line, " ".join(error.messages))
        _require_room(len(cases))
    if not cases:
        raise ValidationError({"file": "It holds no case."})
    with _locked(suite):
        _store(suite, cases)
    return cases


def update_case(
    user: User,
    case: Case,
    *,
    name: str | None = None,
    input: str | None = None,  # noqa: A002 - the field's name
    checks: Any = None,
) -> Case:
    """What is None stays. Results from before a change of input or checks are no baseline for those after it."""
    _require_editor(user, case.suite)
    with _locked(case.suite):
        case = reports.cases(user).get(id=case.id)
        if input and case.run_id:
            raise ValidationError({"input": "A case from a run keeps that run's input."})
        tested = case.input, case.checks
        _filled(case, case.name if name is None else name, case.input if input is None else input, checks)
        case.edition += tested != (case.input, case.checks)
        if changed := set(case.save_changes()) - {"edition"}:
            audit.record("case.changed", _target(case), {"fields": sorted(changed)})
    return case


def delete_case(user: User, case: Case) -> None:
    """Delete it with its results, in every evaluation, and their sessions."""
    _require_editor(user, case.suite)
    with evaluations.freeing(case.results.all()):
        if reports.cases(user).filter(id=case.id).order_by().delete()[0]:
            audit.record("case.deleted", _target(case))


def why_not_a_case(run: Run) -> str:
    """Say why the run cannot be a case, or nothing if it can."""
    try:
        comparisons.require_replayable(run)
    except Conflict as refusal:
        return refusal.message.replace("replayed", "a case")
    return "An evaluation's own run cannot be a case." if run.session.purpose == Session.Purpose.EVALUATION else ""


def cases_lost_with(session_ids: Collection[str]) -> int:
    """Count the cases that go when these sessions are deleted, with their subagents' sessions."""
    lost: set[str] = set()
    for some in lifecycle.batches(list(session_ids), 300):
        subagents = Session.objects.filter(source=Session.Source.SUBAGENT).values("id")
        children = subagents.filter(parent__in=some)
        family = Q(id__in=some) | Q(id__in=children) | Q(id__in=subagents.filter(parent__in=children))
        lost.update(Case.objects.filter(run__session__in=Session.objects.filter(family)).values_list("id", flat=True))
    return len(lost)


def _require_editor(user: User, suite: Suite) -> None:
    if not access.may_edit_suite(user, suite.owner_id, suite.project_id):
        raise PermissionDenied("Only its owner changes a suite, or in a project an editor.")


def _or_usual(checks: Any) -> Any:
    return checks or [case_checks.SAME_CALLS]


def _filled(case: Case, name: str, text: str, checks: Any) -> Case:
    case.name, case.input = " ".join(clean(name).split()), "" if case.run_id else clean(text)
    if len(case.name) > LONGEST_NAME:
        raise ValidationError({"name": f"A name may be {LONGEST_NAME} characters long."})
    if not (case.run_id or case.input.strip()):
        raise ValidationError({"input": "A case needs an input or a run."})
    if checks is not None:
        case.checks = case_checks.validate(checks, has_run=bool(case.run_id))
    return case


@contextmanager
def _locked(suite: Suite) -> Iterator[None]:
    with writing():
        Suite.objects.select_for_update(no_key=True).get(pk=suite.pk)
        yield


def _store(suite: Suite, cases: Sequence[Case]) -> None:
    if not cases:
        return
    _require_room(suite.cases.count() + len(cases))
    Case.objects.bulk_create(cases, 500)
    if len(cases) == 1:
        audit.record("case.created", _target(cases[0]), {"run": cases[0].run_id})
    else:
        audit.record("suite.changed", suite.name, {"cases_added": len(cases)})


def _require_room(count: int) -> None:
    if count > MOST_CASES:
        raise TooMany("suite_full", f"A suite may hold {MOST_CASES:,} cases.")


def _target(case: Case) -> str:
    return f"{case.suite.name}/{case.id}"
