"""Tools that steer the run itself."""

from runs_app.tools import ToolError, tool

ASK_USER = "ask_user"
DONE = "done"
TASK = "task"


@tool(effect="repeatable")
async def ask_user(question: str) -> str:
    """Ask the user a question and wait for the answer. Use it only when you cannot go on without one."""
    raise ToolError("A question is answered by a person; it cannot be run.")


@tool(effect="repeatable")
async def done(reason: str) -> str:
    """Finish the task. Call it once the goal is reached or cannot be reached, with your final report as `reason`."""
    return reason


@tool(effect="unsafe", serial=True)
async def task(agent: str, prompt: str) -> str:
    """Hand a self-contained task to another agent, and wait for its report. Several calls run side by side.

    It sees only the prompt and a copy of the workspace; the files that it changes come back with its report.
    """
    raise ToolError("A task is started by the run itself; it cannot be run as a tool.")
