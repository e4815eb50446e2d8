"""The tool that loads a skill. An agent need not name it: it is offered whenever there is a skill."""

from typing import Annotated

from pydantic import Field

from runs_app.models import Run, Skill
from runs_app.skills import discovery, offering, skill_md
from runs_app.skills.offering import LOAD_SKILL
from runs_app.tools import ToolContext, ToolError, tool
from runs_app.tools.registry import TOOLS
from sessions_app import files, ignoring
from sessions_app.db import threads

MOST_FILES = 50


@tool(effect="repeatable", serial=True)
def load_skill(
    ctx: ToolContext, name: Annotated[str, Field(description="The name of a skill that your instructions list.")]
) -> str:
    """Load the instructions of a skill."""
    return threads.read_now(_load, ctx.run_id, ctx.place.files_id, name.strip())


def is_loader(name: str) -> bool:
    """Whether a call of this name reaches this tool, and not one of the site's own that has taken its name."""
    return name == LOAD_SKILL and TOOLS[name].function is load_skill


def _load(run_id: str, files_id: str | None, name: str) -> str:
    run = Run.objects.select_related("agent", "session__setup__agent").get(id=run_id)
    setup = run.session.setup
    own = discovery.find(files_id).skills if files_id and not setup.ignore_rules else {}
    if name in own:
        return _from_workspace(name, own[name], files_id)
    library = Skill.objects.filter(status=Skill.Status.ACTIVE)
    if (
        names := offering.allowed(run.agent.at_version(run.agent_version) if run.agent else setup.agent_in_effect, run)
    ) is not None:
        library = library.filter(name__in=names)
    if skill := library.filter(name=name).first():
        return f"The skill {name} says:\n\n{skill.body}"
    known = ", ".join(dict.fromkeys([*own, *library.values_list("name", flat=True)[:200]])) or "none"
    raise ToolError(f"There is no skill named {name[:100]!r}. The skills are: {known}.")


def _from_workspace(name: str, skill: discovery.WorkspaceSkill, files_id: str | None) -> str:
    body = skill_md.parse(discovery.read_text(skill.digest) or "").body
    text = f"The skill {name}, from {skill.path}, says:\n\n{body}"
    if not (folder := skill.path.removesuffix(discovery.SKILL_FILE)):
        return text
    listing = files.listing(files_id)
    ignored = ignoring.of(listing)
    beside = [path for path in listing if path.startswith(folder) and path != skill.path and not ignored.hides(path)]
    if not beside:
        return text
    more = [f"and {len(beside) - MOST_FILES:,} more"] if len(beside) > MOST_FILES else []
    return "\n".join([text, "", f"Its relative paths start at {folder}, which also has:", *beside[:MOST_FILES], *more])
