"""The request that a turn's model received. It is not stored, but built again by the code that built it then."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pydantic_ai import messages as sent

from runs_app import access
from runs_app.engine.calls import ANSWER_SLOT
from runs_app.engine.claims import Claim
from runs_app.loop.budget import Budget
from runs_app.loop.endpoints import ModelEndpoint
from runs_app.loop.llm import history as model_history
from runs_app.loop.llm.request import known_needs
from runs_app.loop.types import CallModel, Entry, ToolOptions, WorkspaceRef
from runs_app.models import Agent, LanguageModel, Revision, Run
from runs_app.worker import message_files
from runs_app.worker.model_context import MEMORIES, ModelContext
from sessions_app import blobs, tree
from sessions_app.models import Message, Role, Session, Turn
from sessions_app.users import User

WITHHELD = "[Only the session's owner can see these memories.]"
WITHHELD_INSTRUCTIONS = "[Only members of the agent's project can see its instructions.]"

Json = dict[str, Any]


@dataclass(frozen=True)
class SentRequest:
    """Unless it `is_recorded`, the instructions and the names of the tools are just those of the agent.

    `settings` has a `response_format` if the provider was asked to enforce the `output_schema`, in that form.
    """

    model: Json
    settings: Json
    instructions: str
    tools: list[Json]
    messages: list[Json]
    is_recorded: bool
    output_schema: Json | None = None


def request(turn: Turn, session: Session, viewer: User) -> SentRequest:
    """Select the turn's `snapshot` with it. `session` is the one in which the viewer reads the turn."""
    revisions = Revision.objects.filter(pk__in=[turn.agent_revision or 0, turn.model_revision or 0])
    definitions = dict(revisions.values_list("pk", "definition"))
    agent = definitions.get(turn.agent_revision or 0, {})
    if turn.preamble_id:
        preamble = json.loads(blobs.read(turn.preamble_id))
    else:
        preamble = {
            "instructions": agent.get("instructions", ""),
            "tools": [{"name": n} for n in agent.get("tools", [])],
        }
    overrides = (agent.get("settings") or {}) | preamble.get("settings", {})
    endpoint = _endpoint(definitions.get(turn.model_revision or 0), overrides)
    enforced = {"response_format": preamble["response_format"]} if preamble.get("response_format") else {}
    media_from = math.inf if endpoint and endpoint.provider == "local" else 0
    alternate = endpoint is not None and "alternating_roles" in known_needs(endpoint)
    history = model_history.build(
        _history(turn, viewer), endpoint.origin if endpoint else None, media_from, alternate=alternate
    )
    served_by = ("provider", "model_id", "base_url") if endpoint else ()
    return SentRequest(
        model={"name": turn.model} | {name: getattr(endpoint, name) for name in served_by},
        settings=(endpoint.settings if endpoint else {}) | enforced,
        instructions=_for_viewer(preamble["instructions"], turn, session, viewer),
        tools=preamble["tools"],
        messages=[shape for message in history for shape in _shapes(message)],
        is_recorded=bool(turn.preamble_id),
        output_schema=preamble.get("output_schema"),
    )


def _endpoint(definition: Json | None, overrides: Json | None) -> ModelEndpoint | None:
    if definition is None:
        return None
    fields = {name: value for name, value in definition.items() if name != "fallback"}
    return LanguageModel(**fields).endpoint(overrides)


def _history(turn: Turn, viewer: User) -> list[Entry]:
    """The run may have gone with its session, so a stand-in tells the context where its input lies."""
    run = Run.objects.select_related("prompt").filter(id=turn.run_id).first()
    inputs = tree.messages(turn.snapshot_id).filter(snapshot__run_id=turn.run_id, role=Message.Role.USER, turn=None)
    prompt = run.prompt if run else inputs.first() if turn.run_id else None
    blank = CallModel(turn.id, [], "", [], {}, Budget(), WorkspaceRef(None, None), ToolOptions())
    step = ModelContext(Claim(turn.run_id, "", 0, viewer, 0, 0)).complete(blank, Run(turn=turn, prompt=prompt))
    shown = (entry for entry in step.shown() if entry.position < turn.snapshot.position(ANSWER_SLOT))
    return [message_files.load(entry, None) if message_files.are_missing(entry) else entry for entry in shown]


def _for_viewer(instructions: str, turn: Turn, session: Session, viewer: User) -> str:
    """The right to read a session says nothing about its agent, nor about the memories, which come last."""
    agent = Agent.objects.filter(versions__revision=turn.agent_revision or 0).only("project").first()
    project_id = (agent or session).project_id  # A deleted agent was of its session's project, or of none.
    if project_id and not access.has_role(viewer, project_id, Role.VIEWER):
        return WITHHELD_INSTRUCTIONS
    start, found, _ = instructions.partition(MEMORIES)
    if found and not Session.objects.filter(id=turn.snapshot.session_id or "", owner=viewer).exists():
        return f"{start}{found}\n{WITHHELD}"
    return instructions


def _shapes(message: sent.ModelMessage) -> Iterator[Json]:
    if isinstance(message, sent.ModelResponse):
        yield {"role": "assistant", "parts": [_part(part) for part in message.parts]}
        return
    for part in message.parts:
        if isinstance(part, sent.ToolReturnPart):
            call = {"call": part.tool_call_id, "name": part.tool_name, "outcome": part.outcome}
            yield {"role": "tool", **call, "parts": _parts(part.content)}
        elif isinstance(part, sent.UserPromptPart):
            yield {"role": "user", "parts": _parts(part.content)}


def _parts(content: Any) -> list[Json]:
    return [_part(item) for item in ([content] if isinstance(content, str) else content)]


def _part(part: Any) -> Json:
    match part:
        case str():
            return {"type": "text", "text": part}
        case sent.ToolCallPart():
            return {"type": "call", "id": part.tool_call_id, "name": part.tool_name, "arguments": part.args}
        case sent.BinaryContent():
            return {"type": "file", "media_type": part.media_type, "size": len(part.data)}
    return {"type": part.part_kind, "text": part.content}
