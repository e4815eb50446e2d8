"""Which agent and model a run's next turn uses, and within what budget."""

from dataclasses import dataclass

from runs_app.loop.budget import Budget
from runs_app.loop.moves import Ask, Options, Place
from runs_app.models import Agent, LanguageModel, Run, Setup
from runs_app.tools.builtin.control import DONE
from sessions_app.models import Turn


@dataclass(frozen=True)
class Plan:
    agent: Agent
    model: LanguageModel
    budget: Budget


def for_run(run: Run) -> Plan:
    """Read anew for each turn, so that a switch holds in mid-run. What the run itself named comes first."""
    if run.agent:
        agent, model = run.agent, run.model or run.agent.model
    else:
        setup = Setup.objects.select_related("agent__model", "model").get(session=run.session_id)
        agent, model = setup.agent, run.model or setup.model_in_effect
    return Plan(agent, model, Budget.narrowed(agent.budget, run.budget))


def turn_fields(plan: Plan) -> dict[str, str | int]:
    return {
        "agent": plan.agent.name,
        "agent_revision": plan.agent.revision_id,
        "model": plan.model.name,
        "model_revision": plan.model.revision_id,
    }


def ask(plan: Plan, run: Run, turn: Turn) -> Ask:
    """Raises AuthError if the model's key cannot be read."""
    tools = list(plan.agent.tools)
    if run.mode == Run.Mode.GOAL and DONE not in tools:
        tools.append(DONE)
    return Ask(
        turn=turn.id,
        endpoint=plan.model.endpoint(plan.agent.settings),
        instructions=plan.agent.instructions,
        tools=[] if run.summing_up else tools,
        approvals=plan.agent.approvals,
        budget=plan.budget,
        place=Place(turn.snapshot.files_id, turn.snapshot.state_id),
        options=Options(network=plan.agent.network),
    )
