"""The environments of agents' shells."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from agentsite.admin.tool_servers import SecretsField
from agentsite.dashboard.settings_pages.base import Group, RowForm, Section, deleting
from agentsite.dashboard.settings_pages.fields import Lines
from runs_app.actions import environments
from runs_app.models import Environment


class Variables(Lines):
    """Names and values, as NAME=value on each line."""

    def prepare_value(self, value: Any) -> Any:
        lines = [f"{name}={text}" for name, text in value.items()] if isinstance(value, dict) else value
        return super().prepare_value(lines)

    def clean(self, value: Any) -> Any:
        lines = [line.partition("=") for line in super().clean(value) if line.strip()]
        if not all(sign for _, sign, _ in lines):
            raise ValidationError("Write each line as NAME=value.")
        return {name.strip(): text for name, _, text in lines}

    def has_changed(self, initial: Any, data: Any) -> bool:
        return bool(self.prepare_value(initial or {}) != (data or "").replace("\r\n", "\n"))


class EnvironmentForm(RowForm):
    variables = Variables(required=False, strip=False, help_text=r"NAME=value on each line, unquoted; \n is a break.")
    secrets = SecretsField("Secrets", "=")
    allowed_hosts = forms.CharField(
        required=False, widget=forms.Textarea({"rows": 3}), help_text="One on each line, such as packages.example.com."
    )

    columns = ("name", "setup", "variables", "allowed_hosts")
    layout = (
        Group("Environment", ("name", "setup"), "Setup runs in the sandbox, before the first command on a checkout."),
        Group("Variables", ("variables", "secrets"), "Every command gets them. Secrets are masked in what it prints."),
        Group("Network", ("allowed_hosts",), "Commands reach these hosts through a proxy, and nothing else."),
    )

    def prepare(self) -> None:
        self.initial["allowed_hosts"] = "\n".join(self.row.allowed_hosts)
        self.fields["setup"].widget.attrs["rows"] = 5
        for name in ("setup", "variables", "allowed_hosts"):
            self.fields[name].widget.attrs |= {"spellcheck": "false", "class": "source-text"}
        if stored := self.row.secret_names():
            self.fields["secrets"].widget.attrs["placeholder"] = f"Stored: {', '.join(stored)}"

    def clean_allowed_hosts(self) -> list[str]:
        return str(self.cleaned_data["allowed_hosts"]).replace(",", " ").split()

    def save(self) -> None:
        environments.save(self.filled(), self.cleaned_data["secrets"])


SECTION = Section(
    slug="environments",
    title="Environments",
    noun="environment",
    purpose="What an agent's commands run in: how a checkout is prepared, its variables and the hosts it may reach.",
    rows=lambda user: Environment.objects.all(),
    form=EnvironmentForm,
    new=lambda user: Environment(),
    verbs={"delete": deleting(environments.delete)},
    staff_only=True,
)
