"""The JSON of evaluations, their results and bisections."""

from typing import Any, TypedDict

from runs_app import payloads
from runs_app.evaluations import reports
from runs_app.evaluations.statistics import Comparison
from runs_app.models import Bisection, Result
from sessions_app.models.base import Usage
from sessions_app.payloads import timestamp


class PairedTestShape(TypedDict):
    cases: int
    better: int
    worse: int
    difference: float
    p_value: float
    significant: bool


class EvaluationShape(TypedDict):
    id: str
    suite: str
    agent: str
    agent_version: int
    model: str | None
    repeats: int
    max_cost: float | None
    baseline: str | None
    status: str
    detail: str | None
    total: int
    passed: int
    failed: int
    errors: int
    pending: int
    unrecorded: int
    pass_rate: float | None
    interval: list[float] | None
    mean_cost: float | None
    median_seconds: float | None
    p95_seconds: float | None
    rates: dict[str, float]
    flaky: list[str]
    regressions: list[str]
    fixes: list[str]
    comparison: PairedTestShape | None
    usage: Usage
    owner: str
    created_at: str
    ended_at: str | None


class ResultShape(TypedDict):
    id: str
    case: str
    name: str
    repeat: int
    run: str | None
    session: str | None
    outcome: str | None
    checks: list[dict[str, Any]]
    detail: str | None
    unrecorded: bool
    cost: float | None
    seconds: float | None


class BisectionStepShape(TypedDict):
    version: int
    passed: int
    failed: int
    errors: int
    pending: int


class BisectionShape(TypedDict):
    id: str
    evaluation: str
    case: str
    status: str
    good_version: int
    bad_version: int
    verdict: str | None
    version: int | None
    detail: str | None
    steps: list[BisectionStepShape]
    created_at: str
    ended_at: str | None


def evaluation(report: reports.Report) -> EvaluationShape:
    row, figures, spent = report.evaluation, report.summary, report.usage
    return {
        "id": row.id,
        "suite": row.suite.name,
        "agent": row.agent.name if row.agent else row.agent_name,
        "agent_version": row.agent_version,
        "model": row.model_name or None,
        "repeats": row.repeats,
        "max_cost": row.max_cost,
        "baseline": row.baseline_id,
        "status": row.status,
        "detail": row.detail or None,
        "total": figures.total,
        "passed": figures.passed,
        "failed": figures.failed,
        "errors": figures.errors,
        "pending": figures.pending,
        "unrecorded": figures.unrecorded,
        "pass_rate": figures.pass_rate,
        "interval": list(figures.interval) if figures.interval else None,
        "mean_cost": figures.mean_cost,
        "median_seconds": figures.median_seconds,
        "p95_seconds": figures.p95_seconds,
        "rates": {each.case.id: rate for each in report.cases if (rate := each.tally.rate) is not None},
        "flaky": [each.case.id for each in report.cases if each.tally.flaky],
        "regressions": report.regressions,
        "fixes": [each.case.id for each in report.cases if each.change == "fix"],
        "comparison": _paired_test(report.comparison) if report.comparison else None,
        "usage": {
            "input_tokens": spent.input_tokens,
            "output_tokens": spent.output_tokens,
            "cost": None if spent.unpriced else spent.cost,
        },
        "owner": row.owner.get_username(),
        "created_at": timestamp(row.created_at),
        "ended_at": payloads.moment(row.ended_at),
    }


def result(row: Result) -> ResultShape:
    return {
        "id": row.id,
        "case": row.case_id,
        "name": row.case.label,
        "repeat": row.repeat,
        "run": row.run_id,
        "session": row.session_id if row.run_id else None,
        "outcome": row.outcome or None,
        "checks": row.checks,
        "detail": row.detail or None,
        "unrecorded": row.unrecorded,
        "cost": row.cost,
        "seconds": row.seconds,
    }


def bisection(row: Bisection) -> BisectionShape:
    return {
        "id": row.id,
        "evaluation": row.evaluation_id,
        "case": row.case_id,
        "status": row.status,
        "good_version": row.good,
        "bad_version": row.bad,
        "verdict": row.verdict or None,
        "version": row.version,
        "detail": row.detail or None,
        "steps": [
            {"version": number, "passed": of.passed, "failed": of.failed, "errors": of.errors, "pending": of.pending}
            for number, of in reports.steps(row)
        ],
        "created_at": timestamp(row.created_at),
        "ended_at": payloads.moment(row.ended_at),
    }


def _paired_test(test: Comparison) -> PairedTestShape:
    return {
        "cases": test.cases,
        "better": test.better,
        "worse": test.worse,
        "difference": test.difference,
        "p_value": test.p_value,
        "significant": test.significant,
    }
