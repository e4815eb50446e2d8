"""From an ended run to what its checks are given, and from their verdicts to an outcome."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from runs_app import usage
from runs_app.engine import evaluation_costs, replays
from runs_app.evaluations.checks import Call, Check, Transcript
from runs_app.models import Run, ToolCall
from runs_app.models.evaluations import Result
from sessions_app import payloads
from sessions_app.models import Event

Outcome, Reason = Result.Outcome, Run.Reason

# The ways in which an agent itself fails. Any other end is the provider's, the site's or a person's doing.
_OWN_FAILURES = (
    *(Reason.BUDGET_EXHAUSTED, Reason.AGENT_STUCK, Reason.INVALID_OUTPUT),
    *(Reason.OUTPUT_TRUNCATED, Reason.CONTEXT_OVERFLOW),
)
_OTHERS_LIMITS = ("inference_latency", "daily_cost", evaluation_costs.LIMIT)


@dataclass(frozen=True)
class Ended:
    """A result whose run has ended. With an `error` it is not checked, and with a `failure` it cannot pass.

    `lacked` names a tool that the site could not offer it, so that it cannot fail either.
    """

    result: Result
    transcript: Transcript
    error: str = ""
    failure: str = ""
    lacked: str = ""
    unrecorded: bool = False
    cost: float | None = None


def read(result_id: str) -> Ended | None:
    """Return None while the result's run goes on. Raises Result.DoesNotExist."""
    result = Result.objects.select_related("run__prompt", "run__answer").get(id=result_id)
    if (run := result.run) is None:
        return Ended(result, Transcript(), "Its run was deleted before it was checked.")
    if not run.has_ended:
        return None
    family, calls = _with_subagents(run)
    kinds = {check["type"] for check in result.checks}
    own = [call for call in calls if call.run_id == run.id and not call.invalid]
    original = replays.calls_of(run.replay_of_id) if run.replay_of_id and "same_calls" in kinds else []
    transcript = Transcript(run.input, run.output or "", _plain(own), _plain(calls), _plain(original))
    fell_back, lacked = _mishaps(family)
    error = next(filter(None, map(_error, family)), "") or _cut_short(result, family) or fell_back
    failure = _ending(run) if run.status == Run.Status.FAILED else ""
    unrecorded = any(call.caveat == ToolCall.Caveat.UNRECORDED for call in calls)
    cost = run.cost if len(family) == 1 else None if (spent := usage.of_run(run)).unpriced else spent.cost
    return Ended(result, transcript, error, failure, lacked, unrecorded, cost)


def decide(ended: Ended, verdicts: Sequence[Check]) -> tuple[str, str]:
    """Return the outcome and its detail. A check that could not be made is an error, whatever the others say."""
    if ended.error:
        return Outcome.ERROR, ended.error
    if not ended.failure:
        if unmade := [verdict["reason"] for verdict in verdicts if verdict["passed"] is None]:
            return Outcome.ERROR, unmade[0]
        if all(verdict["passed"] for verdict in verdicts):
            return Outcome.PASSED, ""
    return (Outcome.ERROR, ended.lacked) if ended.lacked else (Outcome.FAILED, ended.failure)


def _with_subagents(run: Run) -> tuple[list[Run], list[ToolCall]]:
    family, level = [run], [run]
    calls: list[ToolCall] = []
    while level:
        made = list(_calls([each.id for each in level]))
        tasks = [call.id for call in made if call.waiting_for == ToolCall.Wait.SUBAGENT]
        level = list(Run.objects.filter(parent_call__in=tasks)) if tasks else []
        family, calls = family + level, calls + made
    return family, calls


def _calls(run_ids: Sequence[str]) -> Iterable[ToolCall]:
    made = ToolCall.objects.filter(run__in=run_ids, message__isnull=False)
    return made.select_related("message").defer("message__text", "message__thinking").order_by("created_at", "index")


def _plain(calls: Iterable[ToolCall]) -> list[Call]:
    return [Call(call.name, payloads.arguments(call.raw_arguments)) for call in calls]


def _error(run: Run) -> str:
    """A subagent's provider counts too: its parent answered without what it had asked for."""
    if run.status == Run.Status.COMPLETED or (run.depth and run.end_reason == Reason.PARENT):
        return ""
    if run.end_reason in _OWN_FAILURES and run.detail not in _OTHERS_LIMITS:
        return ""
    return f"In a subagent: {_ending(run)}" if run.depth else _ending(run)


def _cut_short(result: Result, family: Sequence[Run]) -> str:
    """The evaluation's `max_cost` is also each run's own, of which its subagents get shares."""
    reached = any(run.detail == "max_cost" and (run.cost or 0) >= _limit(run) for run in family)
    is_evaluations = reached and _limit(family[0]) == result.evaluation.max_cost
    return f"{Reason.BUDGET_EXHAUSTED.label}: {evaluation_costs.LIMIT}" if is_evaluations else ""


def _limit(run: Run) -> float:
    return run.budget.get("max_cost") or math.inf


def _ending(run: Run) -> str:
    return f"{run.outcome}: {run.detail}" if run.detail else f"{run.outcome}."


def _mishaps(family: Sequence[Run]) -> tuple[str, str]:
    """Say whether a fallback answered, which tells nothing of the model under test, and whether a tool was missing."""
    fell_back = lacked = ""
    events = Event.objects.filter(session__in=[run.session_id for run in family])
    for data in filter(None, events.filter(type__in=["model.fell_back", "run.warning"]).values_list("data", flat=True)):
        if "to" in data:
            fell_back = f"The model {data['from']} failed, and {data['to']} answered in its place: {data['reason']}"
        elif " unavailable" in data["message"]:
            lacked = data["message"]
    return fell_back, lacked
