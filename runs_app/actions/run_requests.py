"""What a person asks of a run."""

import copy
import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal, Self, cast

from django.core.exceptions import ValidationError

from runs_app import access
from runs_app.actions import client_tools, end_users
from runs_app.engine import uploads
from runs_app.models import Agent, LanguageModel, Run, validators
from runs_app.models.runs import ClientTool, RunOptions
from sessions_app.text import clean
from sessions_app.users import User

OnBusy = Literal["queue", "steer", "interrupt", "reject"]

_CHECKS = {
    "context": validators.validate_object,
    "output_schema": validators.validate_schema,
    "client_tools": client_tools.validate,
    "settings": validators.validate_settings,
}


@dataclass(frozen=True)
class RunRequest:
    """An input that steers a run leaves that run's model, agent, mode and budget alone.

    The fields from `context` to `token_agents` are the run's options, which `RunOptions` describes.
    """

    input: str
    model: LanguageModel | None = None
    agent: Agent | None = None
    mode: str = Run.Mode.CHAT
    budget: dict[str, Any] = field(default_factory=dict)
    on_busy: OnBusy = "queue"
    attachments: Sequence[str | uploads.Upload] = ()
    priority: int = 0
    context: dict[str, Any] = field(default_factory=dict)
    instructions: str = ""
    output_schema: dict[str, Any] | None = None
    client_tools: Sequence[ClientTool] = ()
    settings: dict[str, Any] = field(default_factory=dict)
    token_agents: Sequence[str] = ()
    agent_version: int | None = None
    author: User | None = None  # By default the session's owner.

    def __post_init__(self) -> None:
        """Check the options here, before any lock is taken. Raises ValidationError, naming the field."""
        options: dict[str, Any] = dict(self.options())
        for name in _CHECKS.keys() & options.keys():
            try:
                _CHECKS[name](options[name])
            except ValidationError as error:
                raise ValidationError({name: error.messages}) from None

    def sent_by(self, caller: access.Caller) -> Self:
        """Return it as this caller may send it. A user is its author, and an end user's token adds its bounds.

        Raises PermissionDenied if an end user asks for more than they may.
        """
        if not isinstance(caller, access.EndUser):
            return self._with(author=caller)
        usual = RunRequest("")
        end_users.require_only([name for name in vars(self) if getattr(self, name) != getattr(usual, name)], "run")
        end_users.require_writable(each.path for each in self.attachments if isinstance(each, uploads.Upload))
        return self._with(context=caller.context, token_agents=caller.agents)  # Checked when the token was made.

    def with_input(
        self, text: str, attachments: Sequence[uploads.Upload], on_busy: OnBusy, agent: Agent | None = None
    ) -> Self:
        """Return a request for this input with the same options."""
        return self._with(input=text, attachments=attachments, on_busy=on_busy, agent=agent)

    @classmethod
    def askable(cls, options: Mapping[str, Any]) -> dict[str, Any]:
        """Return those of a run's options that its sender gave, without what a replay or a push has added."""
        return {each.name: options[each.name] for each in fields(cls) if each.name in options}

    def options(self) -> RunOptions:
        """Return those that are set, as a run stores them."""
        found: dict[str, Any] = {"context": self.context, "instructions": clean(self.instructions)}
        found |= {"client_tools": list(self.client_tools), "settings": self.settings}
        found |= {"token_agents": list(self.token_agents)}
        schema = {} if self.output_schema is None else {"output_schema": self.output_schema}
        return cast(RunOptions, {name: value for name, value in found.items() if value} | schema)

    def digest(self) -> str:
        """What an idempotency key is bound to. Release 0.1.0 stored digests without a priority and options.

        What an end user's token adds is left out: a request may be repeated with a newer token.
        """
        names = ["input", "model", "agent", "mode", "budget", "on_busy", "attachments", *self.options()]
        skipped = {"context", "token_agents"} if self.token_agents else set()
        names += [name for name in ("priority", "agent_version") if getattr(self, name)]
        kept = {name: getattr(self, name) for name in names if name not in skipped}
        return hashlib.sha256(json.dumps(kept, sort_keys=True, default=str).encode()).hexdigest()

    def _with(self, **changes: Any) -> Self:
        """Unlike `dataclasses.replace`, it does not check the options again: a copy may be made under a lock."""
        changed = copy.copy(self)
        vars(changed).update(changes)
        return changed
