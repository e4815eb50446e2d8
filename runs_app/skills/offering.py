"""Which skills a run is offered, and how the model is told of them."""

from collections.abc import Collection, Mapping

from runs_app.models import Agent, Run

LOAD_SKILL = "load_skill"
LONGEST_LIST = 24_000
SHORTEST_LINE = 120
INTRODUCTION = (
    f"Skills are instructions for particular tasks. When a task matches one of these descriptions, call `{LOAD_SKILL}` "
    "with the skill's name before you start, and follow what it returns."
)


def allowed(agent: Agent, run: Run) -> Collection[str] | None:
    """Return the names of the library's skills that a run may have, or None for all of them."""
    if agent.skills is None:
        return () if run.options.get("token_agents") else None
    return list(agent.skills)


def describe(skills: Mapping[str, str], window: int | None) -> tuple[str, int]:
    """Return the instructions that list skills, given their descriptions by name, and how many did not fit.

    The list fills about an eighth of the model's window at most. Descriptions are shortened before any is left out.
    """
    room = min(LONGEST_LIST, max((window or LONGEST_LIST * 2) // 2, 10 * SHORTEST_LINE))
    lines = [f"- {name}: {' '.join(description.split())}" for name, description in skills.items()]
    if sum(map(len, lines)) > room:
        longest = max(room // len(lines), SHORTEST_LINE)
        lines = [line if len(line) <= longest else f"{line[: longest - 1]}…" for line in lines]
    kept = []
    for line in lines:
        if (room := room - len(line)) < 0:
            break
        kept.append(line)
    return "\n".join([INTRODUCTION, "", *kept]), len(lines) - len(kept)
