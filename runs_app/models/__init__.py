from runs_app.models.allowances import Allowance, EndUserAllowance
from runs_app.models.audit import AuditEntry
from runs_app.models.calls import Decision, ToolCall
from runs_app.models.catalog import Agent, LanguageModel, Revision
from runs_app.models.comparisons import Comparison
from runs_app.models.emails import EmailPreference, Notification
from runs_app.models.end_user_tokens import EndUserToken
from runs_app.models.environments import Environment
from runs_app.models.errands import Errand
from runs_app.models.evaluations import Bisection, Case, Evaluation, Result, Suite
from runs_app.models.feedback import Feedback
from runs_app.models.ledger import ModelCall
from runs_app.models.memories import Memory
from runs_app.models.repositories import Commit, Repository
from runs_app.models.runs import IdempotencyKey, Run, Worker
from runs_app.models.schedules import Schedule
from runs_app.models.setups import Setup
from runs_app.models.skills import Skill
from runs_app.models.tool_servers import ToolServer
from runs_app.models.versions import AgentVersion
from runs_app.models.webhooks import Delivery, Webhook

__all__ = [
    "Agent",
    "AgentVersion",
    "Allowance",
    "AuditEntry",
    "Bisection",
    "Case",
    "Commit",
    "Comparison",
    "Decision",
    "Delivery",
    "EmailPreference",
    "EndUserAllowance",
    "EndUserToken",
    "Environment",
    "Errand",
    "Evaluation",
    "Feedback",
    "IdempotencyKey",
    "LanguageModel",
    "Memory",
    "ModelCall",
    "Notification",
    "Repository",
    "Result",
    "Revision",
    "Run",
    "Schedule",
    "Setup",
    "Skill",
    "Suite",
    "ToolCall",
    "ToolServer",
    "Webhook",
    "Worker",
]
