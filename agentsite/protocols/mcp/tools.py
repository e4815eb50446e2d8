"""An agent as a tool, and a run as that tool's result."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from typing import Any

from mcp import types

from agentsite.api.fields import Body, Text
from agentsite.protocols import waiting
from runs_app.models import Run, ToolCall

INSTRUCTIONS = (
    "Each tool is an agent. A result names a session: pass it as `session` to go on with that conversation. "
    "If a result says that the run waits for an approval, show its link to the user."
)
_INPUT = {
    "type": "object",
    "properties": {
        "input": {
            "type": "string",
            "description": "The message for the agent, or the answer to its question. "
            "Empty, with `session`, it fetches the outcome of that session's latest run.",
        },
        "session": {"type": "string", "description": "From an earlier result, to go on. Leave it out to start anew."},
    },
    "required": ["input"],
    "additionalProperties": False,
}
_OUTPUT = {
    "type": "object",
    "properties": {
        "session": {"type": "string"},
        "run": {"type": "string"},
        "url": {"type": "string", "description": "The session's page."},
        "status": {"type": "string", "description": "completed, failed, cancelled or waiting."},
        "end_reason": {"type": "string"},
        "output": {"type": "string", "description": "The answer."},
        "output_json": {"description": "The answer's value, if it had to fit a schema."},
        "notice": {"type": "string", "description": "What the run waits for, or why it did not complete."},
    },
    "required": ["session", "run", "url", "status"],
}


class Arguments(Body):
    input = Text(allow_blank=True, allow_null=True, default="")
    session = Text(allow_blank=True, allow_null=True, default="", max_length=100)


def name_of(agent: str) -> str:
    """Return the agent's name if MCP allows it, or else a legal one that depends on no other agent."""
    if (legal := re.sub(r"[^A-Za-z0-9._-]", "_", agent)) == agent:
        return agent
    return f"{legal[:55]}_{hashlib.sha256(agent.encode()).hexdigest()[:8]}"


def describe(agent: str) -> types.Tool:
    description = f'Send a message to the agent "{agent}", which works with its own tools, and get its answer.'
    return types.Tool(
        name=name_of(agent), title=agent, description=description, input_schema=_INPUT, output_schema=_OUTPUT
    )


def ended(run: Mapping[str, Any], url: str) -> types.CallToolResult:
    """Return the result for an ended run, given its JSON as the caller may see it."""
    shown = {name: run[name] for name in ("status", "end_reason", "output", "output_json") if run[name] is not None}
    if failed := run["status"] != Run.Status.COMPLETED:
        cause = f"{Run.Reason(run['end_reason']).label} ({run['end_reason']})."
        shown["notice"] = f"The run did not complete: {cause} {run.get('detail') or ''}".strip()
    return _result(run["session"], run["id"], url, shown, failed)


def waits(run: Run, found: Sequence[waiting.Wait], url: str, *, refused: bool = False) -> types.CallToolResult:
    """Return the result for a run that waits. `refused` says that an input was not sent because of that."""
    questions = sum(wait.waiting_for == ToolCall.Wait.ANSWER for wait in found)
    advice = "Once that is decided, call this tool again with `session` and an empty `input` to get the outcome."
    if questions:
        which = "the answer" if questions == 1 else "the answer to the first question"
        advice = f"Call this tool again with `session`, and {which} as `input`."
    lines = ["Your input was not sent, because the run before it still waits."] if refused else []
    notice = "\n".join([*lines, waiting.notice(found, url), advice])
    return _result(run.session_id, run.id, url, {"status": "waiting", "notice": notice}, refused)


def refusal(text: str) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=True)


def _result(session_id: str, run_id: str, url: str, shown: dict[str, Any], failed: bool) -> types.CallToolResult:
    """Some clients give their model only the text, and others only the structured content, so each says it all."""
    texts = [shown[name] for name in ("notice", "output") if shown.get(name)] or [""]
    return types.CallToolResult(
        content=[types.TextContent(text=text) for text in (*texts, f"session: {session_id}")],
        structured_content={"session": session_id, "run": run_id, "url": url, **shown},
        is_error=failed,
    )
