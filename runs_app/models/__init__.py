from runs_app.models.allowances import Allowance
from runs_app.models.calls import Decision, ToolCall
from runs_app.models.catalog import Agent, LanguageModel, Revision, Setup
from runs_app.models.runs import IdempotencyKey, Run, Worker
from runs_app.models.tool_servers import ToolServer

__all__ = [
    "Agent",
    "Allowance",
    "Decision",
    "IdempotencyKey",
    "LanguageModel",
    "Revision",
    "Run",
    "Setup",
    "ToolCall",
    "ToolServer",
    "Worker",
]
