from runs_app.models.calls import Decision, ToolCall
from runs_app.models.catalog import Agent, LanguageModel, Revision, Setup
from runs_app.models.runs import IdempotencyKey, Run, Worker

__all__ = ["Agent", "Decision", "IdempotencyKey", "LanguageModel", "Revision", "Run", "Setup", "ToolCall", "Worker"]
