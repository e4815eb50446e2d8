"""MCP servers."""

import shlex

from django import forms
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import render

from agentsite.admin.tool_servers import SecretsField
from agentsite.dashboard.settings_pages.agents import RULE, Offer
from agentsite.dashboard.settings_pages.base import Group, RowForm, Section, deleting
from agentsite.dashboard.views.doors import Request
from runs_app.actions import tool_servers
from runs_app.models import ToolServer


class ToolServerForm(RowForm):
    args = forms.CharField(
        label="Arguments",
        required=False,
        widget=forms.Textarea({"rows": 1, "spellcheck": "false"}),
        help_text="Parted by spaces. Put quotes around one that holds a space.",
    )
    env = SecretsField("Environment", "=")
    headers = SecretsField("Headers", ": ")

    columns = ("name", "transport", "command", "args", "directory", "url", "effect", "approval", "timeout", "overrides")
    layout = (
        Group("Server", ("name", "transport")),
        Group("Program", ("command", "directory", "args", "env"), "For stdio."),
        Group("Address", ("url", "headers"), "For streamable HTTP."),
        Group(
            "Calls",
            ("effect", "approval", "timeout", "overrides"),
            "After a crash, a repeatable call runs again and an unsafe one asks first.",
        ),
    )

    def prepare(self) -> None:
        self.initial["args"] = shlex.join(self.row.args)
        self.fields["overrides"].widget.attrs["rows"] = 2
        for kind in ("env", "headers"):
            if stored := self.row.secret_names(kind):
                self.fields[kind].widget.attrs["placeholder"] = f"Stored: {', '.join(stored)}"

    def clean_args(self) -> list[str]:
        try:
            return shlex.split(self.cleaned_data["args"].replace("\r\n", "\n"))
        except ValueError as error:
            raise ValidationError(f"{error}.") from None

    def save(self) -> None:
        tool_servers.save(self.filled(), self.cleaned_data["env"], self.cleaned_data["headers"])


def test(request: Request, server: ToolServer) -> HttpResponse:
    return render(request, "settings/served.html", {"server": server, "tools": tool_servers.list_tools(server)})


def offers(request: Request, server: ToolServer) -> HttpResponse:
    """For an agent's form, which is posted along: the tools that it does not show yet."""
    served = [tool for tool in tool_servers.list_tools(server) if not tool.unavailable]
    new = [Offer(tool.name, tool.description, tool.approval) for tool in served if RULE + tool.name not in request.POST]
    return render(request, "settings/offers.html", {"offers": new})


SECTION = Section(
    slug="tool-servers",
    title="Tool servers",
    noun="tool server",
    purpose="MCP servers, whose tools agents can be given.",
    rows=lambda user: ToolServer.objects.all(),
    form=ToolServerForm,
    new=lambda user: ToolServer(transport=ToolServer.Transport.STDIO),
    verbs={"delete": deleting(tool_servers.delete), "test": test, "offers": offers},
    staff_only=True,
)
