"""Which agent and model a run's next turn uses, and within what budget."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.db.models import Exists, F, QuerySet

from runs_app.builtin_tools.control import DONE, TASK
from runs_app.engine import authors, rules, second_person
from runs_app.loop import output
from runs_app.loop.budget import Budget
from runs_app.loop.failures import ModelError
from runs_app.loop.types import CallModel, ToolOptions, ToolSpec, WorkspaceRef
from runs_app.models import Agent, AgentVersion, LanguageModel, Run, Setup, Skill
from runs_app.skills import discovery, offering
from sessions_app.db.statements import Prepared
from sessions_app.models import Turn

GOAL = "Work on your own until the goal is reached, and then call `done` with your report."

_SETUP = Prepared(
    lambda session_id: (
        Setup.objects.filter(session=session_id)
        .select_related("agent__model", "model")
        .annotate(cap=F("session__owner__allowance__daily_cost"), owner_active=F("session__owner__is_active"))
        .annotate(has_library=Exists(Skill.objects.filter(status="active")))
    ),
    str,
)
_VERSION = Prepared(
    lambda agent_id, number: AgentVersion.objects.filter(agent=agent_id, number=number).select_related(
        "revision", "model", "environment"
    ),
    int,
    int,
)
_SKILLS = Prepared(lambda: Skill.objects.filter(status="active").values_list("name", "description"))


@dataclass(frozen=True)
class Plan:
    """`agent` is at the version that the run or its session is pinned to."""

    agent: Agent
    model: LanguageModel
    budget: Budget
    setup: Setup
    capped: bool
    owner_active: bool
    has_library: bool


def for_run(run: Run) -> Plan:
    """Read anew for each turn, so that a switch holds in mid-run. What the run itself named comes first."""
    setup = _SETUP.get(run.session_id)
    agent, number = (run.agent, run.agent_version) if run.agent else (setup.agent, setup.agent_version)
    if number and number != agent.version:
        agent = agent.as_defined_by(_VERSION.get(agent.pk, number))
    model = run.model or (None if run.agent else setup.model) or agent.model
    budget = Budget.narrowed(agent.budget, run.budget)
    return Plan(agent, model, budget, setup, setup.cap is not None, setup.owner_active, setup.has_library)


def subagents(agent: Agent, run: Run) -> QuerySet[Agent]:
    """The agents that this one's `task` may name. If it lists none, an end user's run has only those of its token."""
    names = run.options.get("token_agents") if agent.subagents is None else agent.subagents
    found = Agent.objects.active() if names is None else Agent.objects.active().filter(name__in=names)
    return authors.delegable(found, run, listed=agent.subagents is not None)


def offer(agent: Agent, run: Run) -> str:
    """Tell the model which agents `task` can name."""
    names = ", ".join(subagents(agent, run).values_list("name", flat=True)[:100])
    return f"The agents that `task` can name: {names}." if names else "There is no agent that `task` can name."


def output_schema(plan: Plan, run: Run) -> dict[str, Any] | None:
    """Return the schema that the run's answer must fit. A summing-up is no answer."""
    return None if run.summing_up else run.options.get("output_schema", plan.agent.output_schema)


def turn_fields(plan: Plan) -> dict[str, str | int]:
    return {
        "agent": plan.agent.name,
        "agent_revision": plan.agent.revision_id,
        "agent_version": plan.agent.version,
        "model": plan.model.name,
        "model_revision": plan.model.revision_id,
    }


def model_call(plan: Plan, run: Run, turn: Turn) -> CallModel:
    """Build the turn's request to the model.

    Raises AuthError if the model's key cannot be read, and ModelError if a pinned version needs what has been deleted.
    """
    if plan.agent.unusable:
        raise ModelError(plan.agent.unusable)
    tools = list(plan.agent.tools)
    if run.mode == Run.Mode.GOAL and DONE not in tools:
        tools.append(DONE)
    clients = [ToolSpec(t["name"], t["description"], t["parameters"]) for t in run.options.get("client_tools", [])]
    files_id = None if plan.setup.ignore_rules else turn.snapshot.files_id
    return CallModel(
        turn=turn.id,
        endpoints=plan.model.endpoints(plan.agent.settings | run.options.get("settings", {})),
        instructions="\n\n".join(filter(None, _instructions(plan, run, turn))),
        tools=[] if run.summing_up else tools,
        approvals=plan.agent.approvals,
        inherited_approvals=second_person.binding(plan.setup, run),
        budget=plan.budget,
        place=WorkspaceRef(turn.snapshot.files_id, turn.snapshot.state_id),
        options=_tool_options(plan.agent),
        compact_only=run.mode == Run.Mode.COMPACT,
        client_tools=[] if run.summing_up else clients,
        recall=plan.agent.recall,
        output_schema=output_schema(plan, run),
        needs_prose=run.mode == Run.Mode.GOAL,
        run_settings=run.options.get("settings", {}),
        summing_up=run.summing_up,
        library_skills=_library_skills(plan, run),
        searches_files=files_id is not None and discovery.may_have_any(files_id),
    )


def _tool_options(agent: Agent) -> ToolOptions:
    allowed_hosts = bool(agent.environment and agent.environment.allowed_hosts)
    return ToolOptions(agent.network, agent.environment_id, allowed_hosts)


def _instructions(plan: Plan, run: Run, turn: Turn) -> Iterator[str]:
    yield from (plan.agent.instructions, plan.setup.instructions, run.options.get("instructions", ""))
    if run.mode == Run.Mode.GOAL:
        yield GOAL
    if TASK in plan.agent.tools:
        yield offer(plan.agent, run)
    if not plan.setup.ignore_rules and turn.snapshot.files_id:
        yield rules.at_top(turn.snapshot.files_id)
    if (schema := output_schema(plan, run)) is not None:
        yield output.instructions(schema, has_done=run.mode == Run.Mode.GOAL or DONE in plan.agent.tools)


def _library_skills(plan: Plan, run: Run) -> dict[str, str]:
    """Return the descriptions of the library's skills that the run is offered. A site without any pays no query."""
    names = offering.allowed(plan.agent, run)
    if not plan.has_library or not (names is None or names):
        return {}
    return {name: description for name, description in _SKILLS.all() if names is None or name in names}
