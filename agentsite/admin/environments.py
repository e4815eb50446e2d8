"""The environments of agents' shells."""

from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.utils.decorators import method_decorator
from django.views.decorators.debug import sensitive_post_parameters

from agentsite.admin.base import DeletedByAction
from agentsite.admin.tool_servers import SecretsField
from runs_app.actions import environments
from runs_app.models import Environment


class EnvironmentForm(forms.ModelForm[Environment]):
    secrets = SecretsField("Secrets", "=")

    def clean(self) -> None:
        super().clean()
        variables = self.cleaned_data.get("variables")
        trial = Environment(encrypted_secrets=self.instance.encrypted_secrets)
        trial.variables = variables if isinstance(variables, dict) else {}
        trial.set_secrets(self.cleaned_data.get("secrets", {}))


@admin.register(Environment)
@method_decorator(sensitive_post_parameters("secrets"), name="changeform_view")
class EnvironmentAdmin(DeletedByAction[Environment]):
    form = EnvironmentForm
    list_display = ["name", "allowed_hosts", "stored_secrets", "created_at"]
    list_filter = ["created_at"]
    search_fields = ["name", "setup"]
    readonly_fields = ["stored_secrets"]
    fields = ["name", "setup", "variables", "stored_secrets", "secrets", "allowed_hosts"]

    def get_actions(self, *args: Any, **options: Any) -> dict[str, Any]:
        offered = super().get_actions(*args, **options)
        return {name: found for name, found in offered.items() if name != "delete_selected"}

    def save_model(self, request: HttpRequest, obj: Environment, form: Any, change: bool) -> None:
        environments.save(obj, form.cleaned_data["secrets"])

    def remove(self, row: Environment) -> None:
        environments.delete(row)

    def stored_secrets(self, environment: Environment) -> str:
        return ", ".join(environment.secret_names()) or "None"
