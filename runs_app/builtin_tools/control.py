"""Tools that steer the run itself."""

from typing import Annotated, Any

from pydantic import Field, TypeAdapter

from runs_app.tools import ToolError, tool

ASK_USER = "ask_user"
DONE = "done"
TASK = "task"


@tool(effect="repeatable")
async def ask_user(
    question: Annotated[str, Field(description="One question, with all that the user needs to answer it.")],
) -> str:
    """Ask the user a question and wait for the answer. Use it only when you cannot go on without one."""
    raise ToolError("A question is answered by a person; it cannot be run.")


@tool(effect="repeatable")
async def done(
    reason: Annotated[str, Field(description="Your final report: what was done, and what was not.")],
    reached: Annotated[bool, Field(description="False if you are giving up without having reached the goal.")] = True,
) -> str:
    """Finish the task. Call it once the goal is reached or cannot be reached."""
    return reason


@tool(effect="unsafe", serial=True)
async def task(
    agent: Annotated[str, Field(description="The name of one of the agents that your instructions list.")],
    prompt: Annotated[str, Field(description="The whole task. The agent knows nothing of this conversation.")],
) -> str:
    """Hand a self-contained task to another agent, and wait for its report. Several calls run side by side.

    It sees only the prompt and a copy of the workspace; the files that it changes come back with its report.
    """
    raise ToolError("A task is started by the run itself; it cannot be run as a tool.")


def says_reached(arguments: dict[str, Any]) -> bool:
    """Read `reached` from the arguments of a valid call of `done`, where a model may also write "false" or 0."""
    return TypeAdapter(bool).validate_python(arguments.get("reached", True))
