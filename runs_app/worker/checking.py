"""Makes the checks of one result. Only a command and a judge take time, and both run on the worker."""

import asyncio
import logging
from contextlib import suppress
from typing import Any

from django.db import Error

from runs_app.actions import evaluation_steps
from runs_app.builtin_tools.shell import shell
from runs_app.engine import evaluation_costs, plan
from runs_app.evaluations import checks, judging
from runs_app.evaluations.checks import Check, Verdict
from runs_app.evaluations.outcomes import Ended
from runs_app.loop.budget import Budget
from runs_app.loop.draft import Draft
from runs_app.loop.endpoints import ModelEndpoint
from runs_app.loop.failures import BudgetExhausted, ModelError, RunFailure
from runs_app.loop.llm.retry import ModelCaller, Providers
from runs_app.loop.types import ToolInvocation, ToolOptions, WorkspaceRef
from runs_app.models import LanguageModel, ModelCall, Result, Run, allowances
from runs_app.tools import ToolContext, ToolError
from runs_app.tools.results import describe
from sessions_app.db import threads
from sessions_app.models import Session
from sessions_app.text import clean, clip

logger = logging.getLogger(__name__)

JUDGE_BUDGET = Budget.narrowed({"max_seconds": 300, "retry_seconds": 30})
LONGEST_REASON = 2000


async def verdicts(ended: Ended, providers: Providers) -> list[Check]:
    """Return the result's checks, each with its verdict. A database error is raised, so that all is tried again."""
    return [(await _verdict(check, ended, providers)).of(check) for check in ended.result.checks]


async def _verdict(check: Check, ended: Ended, providers: Providers) -> Verdict:
    if ended.error or (ended.failure and check["type"] == "judge"):
        return Verdict(None, "Not checked, since the run gave no answer to go by.")
    try:
        match check["type"]:
            case "command":
                return await _run_command(check["command"], ended)
            case "judge":
                return await _ask_judge(check, ended, providers)
            case "matches":
                return await asyncio.to_thread(checks.decide, check, ended.transcript)
        return checks.decide(check, ended.transcript)
    except ToolError as error:
        reason = f"The command could not be run. {error}"
    except RunFailure as failure:
        reason = f"The judge gave no verdict. {Run.Reason(failure.reason).label}: {failure.detail}"
    except Error:
        raise
    except Exception as error:
        logger.exception("A check of the result %s failed", ended.result.id)
        reason = f"The check could not be made. {describe(error)}"
    return Verdict(None, clean(clip(reason, LONGEST_REASON)))


async def _run_command(command: str, ended: Ended) -> Verdict:
    """It is an isolated call of the shell, in the agent's environment, whose changes to files are dropped."""
    assert ended.result.run
    context = await threads.read(_shell_context, ended.result.run)
    output = await shell(context, command)
    return Verdict(context.caveat != "nonzero_exit", clean(clip(output, LONGEST_REASON)))


def _shell_context(run: Run) -> ToolContext:
    assert run.snapshot
    agent, place = plan.for_run(run).agent, WorkspaceRef(run.snapshot.files_id, run.snapshot.state_id)
    has_hosts = bool(agent.environment and agent.environment.allowed_hosts)
    options = ToolOptions(agent.network, agent.environment_id, has_hosts, isolated=True)
    call = ToolInvocation(id="", key="", name="shell", arguments="", place=place, options=options)
    return ToolContext(call, run.session_id, run.id, run.session.owner, lambda text: None)


async def _ask_judge(check: Check, ended: Ended, providers: Providers) -> Verdict:
    endpoint = await threads.read(_judge_endpoint, check["model"], ended.result)
    asked = judging.INSTRUCTIONS, judging.prompt(check["rubric"], ended.transcript)
    caller, bill = ModelCaller(providers, _ignore_event), Draft(lambda delta: None)
    try:
        async with asyncio.timeout(JUDGE_BUDGET.max_seconds):
            reply = await caller.complete([endpoint], JUDGE_BUDGET, *asked, bill, ModelCall.Purpose.JUDGE)
    except TimeoutError:
        raise BudgetExhausted("max_seconds") from None
    finally:
        with suppress(Session.DoesNotExist):
            await threads.write(evaluation_steps.charge_judge, ended.result.session_id, bill.charges)
    if reply.stopped_by:
        raise ModelError(f"Its reply was cut off: {reply.stopped_by}.")
    return judging.read(reply.text, endpoint.name)


def _judge_endpoint(name: str, result: Result) -> ModelEndpoint:
    """A judge has no fallback: the check names who is to say so."""
    assert result.run
    if not (model := LanguageModel.objects.filter(name=name).first()):
        raise ModelError(f"There is no model named {name}.")
    if result.evaluation.max_cost and (not model.is_priced or evaluation_costs.is_spent(result.evaluation)):
        raise BudgetExhausted(evaluation_costs.LIMIT)
    if allowances.is_spent(result.run.session, model):
        raise BudgetExhausted("daily_cost")
    return model.endpoint()


async def _ignore_event(kind: str, data: dict[str, Any]) -> None:
    """A judge's retries are no events of the session."""
