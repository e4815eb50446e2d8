"""MCP servers."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.decorators import method_decorator
from django.views.decorators.debug import sensitive_post_parameters

from agentsite.admin.base import DeletedByAction, RecordAdmin
from runs_app import access
from runs_app.actions import tool_server_sign_in, tool_servers
from runs_app.models import ToolServer
from runs_app.models.tool_servers import OAuthRecord
from sessions_app.errors import Conflict


class SecretsWidget(forms.Textarea):
    def format_value(self, value: Any) -> None:
        """Render no value, so that a form shown again with an error does not carry the secrets back."""


class SecretsField(forms.CharField):
    def __init__(self, label: str, separator: str) -> None:
        self.separator = separator
        super().__init__(
            label=label,
            required=False,
            widget=SecretsWidget({"rows": 3, "autocomplete": "off", "spellcheck": "false"}),
            help_text=f"NAME{separator}value on each line. Stored encrypted and never shown, so enter them again after "
            f"an error. Names that you leave out are kept; NAME{separator.strip()} with no value removes one.",
        )

    def clean(self, value: Any) -> dict[str, str | None]:
        lines = [line.partition(self.separator.strip()) for line in super().clean(value).splitlines() if line.strip()]
        if not all(separator for _, separator, _ in lines):
            raise ValidationError(f"Write each line as NAME{self.separator}value.")
        return {name.strip(): secret.strip() or None for name, _, secret in lines}


class ClientSecretField(forms.CharField):
    def __init__(self) -> None:
        widget = forms.PasswordInput({"autocomplete": "new-password"})
        super().__init__(label="Client secret", required=False, empty_value=None, widget=widget)
        self.help_text = "Stored encrypted and never shown. Empty keeps the stored one."


class ToolServerForm(forms.ModelForm[ToolServer]):
    env = SecretsField("Environment", "=")
    headers = SecretsField("Headers", ": ")
    oauth_secret = ClientSecretField()

    def clean(self) -> None:
        super().clean()
        given = self.cleaned_data
        trial = ToolServer(transport=given.get("transport", ""))
        trial.set_secrets("env", given.get("env", {}))
        trial.set_secrets("headers", given.get("headers", {}))
        tool_servers.check_name(self.instance.pk, given.get("name", self.instance.name))


@admin.register(ToolServer)
@method_decorator(sensitive_post_parameters("env", "headers", "oauth_secret"), name="changeform_view")
class ToolServerAdmin(DeletedByAction[ToolServer]):
    form = ToolServerForm
    actions = ["test"]
    list_display = ["name", "transport", "command", "url", "effect", "approval"]
    list_filter = ["transport", "effect", "approval"]
    search_fields = ["name", "command", "url"]
    readonly_fields = ["stored_variables", "stored_headers"]
    fieldsets = [
        (None, {"fields": ["name", "transport"]}),
        ("stdio", {"fields": ["command", "args", "directory", "stored_variables", "env"]}),
        ("Streamable HTTP or SSE", {"fields": ["url", "stored_headers", "headers"]}),
        ("OAuth", {"fields": ["oauth", "oauth_scopes", "oauth_client_id", "oauth_issuer", "oauth_secret"]}),
        ("Calls", {"fields": ["effect", "approval", "overrides", "timeout"]}),
    ]

    @admin.action(description="Connect and list the tools")
    def test(self, request: HttpRequest, servers: QuerySet[ToolServer]) -> None:
        for server in servers:
            try:
                found = ", ".join(tool.name for tool in tool_servers.list_tools(server)) or "no tools"
            except Conflict as refusal:
                self.message_user(request, refusal.message, messages.ERROR)
            else:
                self.message_user(request, f"{server} offers {found}.", messages.SUCCESS)

    def get_actions(self, *args: Any, **options: Any) -> dict[str, Any]:
        offered = super().get_actions(*args, **options)
        return {name: found for name, found in offered.items() if name != "delete_selected"}

    def save_model(self, request: HttpRequest, obj: ToolServer, form: Any, change: bool) -> None:
        tool_servers.save(obj, *(form.cleaned_data[name] for name in ("env", "headers", "oauth_secret")))

    def remove(self, row: ToolServer) -> None:
        tool_servers.delete(row)

    def stored_variables(self, server: ToolServer) -> str:
        return ", ".join(server.secret_names("env")) or "None"

    def stored_headers(self, server: ToolServer) -> str:
        return ", ".join(server.secret_names("headers")) or "None"


@admin.register(OAuthRecord)
class OAuthRecordAdmin(RecordAdmin[OAuthRecord], DeletedByAction[OAuthRecord]):
    """Shows that a record exists, and never its value."""

    list_display = fields = ("server", "key", "expires_at")
    list_select_related = ["server"]
    list_filter = ["expires_at"]
    search_fields = ["server__name"]
    ordering = ["-id"]

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return access.may_administer(request.user)

    def remove(self, row: OAuthRecord) -> None:
        tool_server_sign_in.forget(row)
