"""The public JSON of the work, shared by the API, the events and the OpenAPI schema."""

from datetime import datetime
from typing import Any, Literal, TypedDict, cast

from runs_app.models import Run, ToolCall
from runs_app.models.runs import ClientTool
from sessions_app import payloads, state
from sessions_app.models import Session
from sessions_app.models.base import Usage

# What each shape reads besides its own row.
SESSION_RELATIONS = ("owner", "project", "head__state", "setup__model", "setup__agent__model")
RUN_RELATIONS = ("prompt", "answer")
CALL_RELATIONS = ("message", "result", "decided_by")


class SessionShape(TypedDict):
    id: str
    owner: str
    project: str | None
    title: str
    agent: str
    agent_version: int | None
    model: str
    status: Literal["idle", "running", "waiting", "ended"]
    head: str
    state: dict[str, Any]
    parent: str | None
    forked_from: str | None
    source: Literal["web", "api", "schedule", "subagent", "import"]
    purpose: Literal["live", "replay", "evaluation"]
    end_user: str | None
    metadata: dict[str, Any]
    context: dict[str, Any]
    instructions: str
    secret_names: list[str]
    ignore_rules: bool
    usage: Usage
    created_at: str
    updated_at: str


class RunShape(TypedDict):
    id: str
    session: str
    status: Literal["queued", "running", "waiting", "cancelling", "completed", "failed", "cancelled"]
    end_reason: str | None
    detail: str | None
    goal_reached: bool | None
    mode: str
    priority: int
    input: str
    author: str | None
    context: dict[str, Any]
    instructions: str
    output_schema: dict[str, Any] | None
    client_tools: list[ClientTool]
    output: str | None
    output_json: Any
    turns: int
    usage: Usage
    snapshot: str | None
    retry_of: str | None
    replay_of: str | None
    created_at: str
    started_at: str | None
    ended_at: str | None


class ToolCallShape(TypedDict):
    id: str
    session: str
    run: str
    turn: str | None
    name: str
    client: bool
    arguments: dict[str, Any] | str
    status: Literal["pending", "running", "waiting", "succeeded", "failed", "denied", "cancelled"]
    waiting_for: str | None
    wait_number: int
    needs_other: bool
    result: str | None
    caveat: str | None
    output: str | None
    note: str | None
    decided_by: str | None
    decided_at: str | None
    expires_at: str | None
    created_at: str
    started_at: str | None
    ended_at: str | None


def session(row: Session) -> SessionShape:
    return {
        "id": row.id,
        "owner": row.owner.get_username(),
        "project": row.project.name if row.project else None,
        "title": row.title,
        "agent": row.setup.agent.name,
        "agent_version": row.setup.agent_version,
        "model": row.setup.model_in_effect.name,
        "status": cast(Any, str(row.status)),
        "head": row.head_id,
        "state": state.of(row.head),
        "parent": row.parent_id,
        "forked_from": row.forked_from_id,
        "source": cast(Any, str(row.source)),
        "purpose": cast(Any, str(row.purpose)),
        "end_user": row.end_user or None,
        "metadata": row.metadata,
        "context": row.setup.context,
        "instructions": row.setup.instructions,
        "secret_names": sorted(row.setup.encrypted_secrets),
        "ignore_rules": row.setup.ignore_rules,
        "usage": row.usage,
        "created_at": payloads.timestamp(row.created_at),
        "updated_at": payloads.timestamp(row.updated_at),
    }


def run(row: Run) -> RunShape:
    return {
        "id": row.id,
        "session": row.session_id,
        "status": cast(Any, str(row.status)),
        "end_reason": str(row.end_reason) or None,
        "detail": row.detail if row.detail and row.has_ended else None,
        "goal_reached": row.goal_reached,
        "mode": str(row.mode),
        "priority": row.priority,
        "input": row.input,
        "author": row.written_by,
        "context": row.options.get("context", {}),
        "instructions": row.options.get("instructions", ""),
        "output_schema": row.options.get("output_schema"),
        "client_tools": row.options.get("client_tools", []),
        "output": row.output,
        "output_json": row.output_json,
        "turns": row.turns,
        "usage": row.usage,
        "snapshot": row.snapshot_id,
        "retry_of": row.retry_of_id,
        "replay_of": row.replay_of_id,
        "created_at": payloads.timestamp(row.created_at),
        "started_at": moment(row.started_at),
        "ended_at": moment(row.ended_at),
    }


def call(row: ToolCall) -> ToolCallShape:
    """For many calls, prefetch their `decisions`."""
    return {
        "id": row.id,
        "session": row.session_id,
        "run": row.run_id,
        "turn": row.turn_id,
        "name": row.name,
        "client": row.is_clients,
        "arguments": payloads.arguments(row.raw_arguments),
        "status": cast(Any, str(row.status)),
        "waiting_for": waiting_for(row),
        "wait_number": row.wait_number,
        "needs_other": row.needs_other,
        "result": row.result.text if row.result else row.withheld or None,
        "caveat": str(row.caveat) or None,
        "output": row.output or None,
        "note": "\n\n".join(decision.note for decision in row.decisions.all() if decision.note) or None,
        "decided_by": row.decided_by.get_username() if row.decided_by else None,
        "decided_at": moment(row.decided_at),
        "expires_at": moment(row.expires_at),
        "created_at": payloads.timestamp(row.created_at),
        "started_at": moment(row.started_at),
        "ended_at": moment(row.ended_at),
    }


def waiting_for(row: ToolCall) -> str | None:
    return str(row.waiting_for) if row.status == ToolCall.Status.WAITING else None


def moment(value: datetime | None) -> str | None:
    return payloads.timestamp(value) if value else None
