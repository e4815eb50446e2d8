from django.db import models

from runs_app.models.catalog import Agent, LanguageModel
from sessions_app.models import Session


class Setup(models.Model):
    """A session's agent and model, and what they are given. It lies here because the record knows of neither."""

    session = models.OneToOneField(Session, models.CASCADE, primary_key=True, related_name="setup")
    agent = models.ForeignKey(Agent, models.PROTECT, related_name="setups")
    agent_version = models.PositiveIntegerField(null=True, blank=True, help_text="Empty: the live one.")
    model = models.ForeignKey(
        LanguageModel, models.PROTECT, null=True, related_name="setups", help_text="Empty: the agent's."
    )
    ignore_rules = models.BooleanField(default=False, help_text="Leave the workspace's AGENTS.md unread.")
    inherited_approvals = models.JSONField(default=list, help_text="The `approvals` of the agents above a subagent.")
    context = models.JSONField(default=dict, db_default={}, blank=True, help_text="For tools and hooks.")
    instructions = models.TextField(blank=True, default="", db_default="", help_text="They follow the agent's.")
    encrypted_secrets = models.JSONField(default=dict, db_default={}, editable=False)
    mined_seq = models.PositiveBigIntegerField(default=0, help_text="The last event that was read for memories.")

    def __str__(self) -> str:
        return f"Setup of {self.session_id}"

    @property
    def agent_in_effect(self) -> Agent:
        """The agent, at the version that the session is pinned to."""
        return self.agent.at_version(self.agent_version)

    @property
    def model_in_effect(self) -> LanguageModel:
        return self.model or self.agent_in_effect.model
