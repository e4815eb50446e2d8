"""MCP servers."""

import shlex
from urllib.parse import urlsplit

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from agentsite.admin.tool_servers import ClientSecretField, SecretsField
from agentsite.auth import accounts
from agentsite.dashboard.decorators import AuthenticatedRequest, page, require_staff
from agentsite.dashboard.settings_pages.agents import RULE, Offer
from agentsite.dashboard.settings_pages.base import Group, RowForm, Section, deleting
from runs_app.actions import tool_server_sign_in, tool_servers
from runs_app.models import ToolServer
from sessions_app.errors import Conflict


class ToolServerForm(RowForm):
    args = forms.CharField(
        label="Arguments",
        required=False,
        widget=forms.Textarea({"rows": 1, "spellcheck": "false"}),
        help_text="Separated by spaces. Put quotes around one that holds a space.",
    )
    env = SecretsField("Environment", "=")
    headers = SecretsField("Headers", ": ")
    oauth_secret = ClientSecretField()

    columns = (
        *("name", "transport", "command", "args", "directory", "url", "effect", "approval", "timeout", "overrides"),
        *("oauth", "oauth_scopes", "oauth_client_id", "oauth_issuer"),
    )
    layout = (
        Group("Server", ("name", "transport")),
        Group("Program", ("command", "directory", "args", "env"), "For stdio."),
        Group("Address", ("url", "headers", "oauth"), "For streamable HTTP and SSE."),
        Group(
            "OAuth client",
            ("oauth_scopes", "oauth_client_id", "oauth_issuer", "oauth_secret"),
            "Most servers need none of this.",
            folded=True,
        ),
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
        tool_servers.save(self.filled(), *(self.cleaned_data[name] for name in ("env", "headers", "oauth_secret")))


def test(request: AuthenticatedRequest, server: ToolServer) -> HttpResponse:
    """A failure takes the place of the last test's outcome, as a success does."""
    try:
        return render(
            request, "agentsite/settings/served.html", {"server": server, "tools": tool_servers.list_tools(server)}
        )
    except Conflict as refusal:
        return render(request, "agentsite/settings/served.html", {"server": server, "failure": refusal.message})


def sign_in(request: AuthenticatedRequest, server: ToolServer) -> HttpResponse:
    """Offer a link, not a redirect: the server chose the address, and the person should see it first."""
    path = reverse("agentsite:tool_server_callback", args=[server.pk, "ISSUER"])
    redirect_uri = accounts.absolute_url(request, path).replace("/ISSUER/", "/{issuer_hash}/")
    url = tool_server_sign_in.start(server, redirect_uri, str(request.session.session_key))
    return render(
        request, "agentsite/settings/authorize.html", {"server": server, "url": url, "host": urlsplit(url).netloc}
    )


def sign_out(request: AuthenticatedRequest, server: ToolServer) -> str:
    tool_server_sign_in.sign_out(server)
    return f"Signed out of {server.name}."


@page
def callback(request: AuthenticatedRequest, pk: int, issuer: str) -> HttpResponse:
    """Finish a sign-in, when the authorization server sends the browser back."""
    require_staff(request)
    server = get_object_or_404(ToolServer, pk=pk)
    try:
        url = accounts.absolute_url(request, request.get_full_path())
        tool_server_sign_in.finish(server, url, str(request.session.session_key))
    except Conflict as refusal:
        messages.error(request, refusal.message)
    else:
        messages.success(request, f"Signed in to {server.name}.")
    return redirect("agentsite:settings_list", SECTION.slug)


def offers(request: AuthenticatedRequest, server: ToolServer) -> HttpResponse:
    """List the server's tools that an agent's form, which is posted along, does not show yet."""
    served = [tool for tool in tool_servers.list_tools(server) if not tool.unavailable]
    new = [Offer(tool.name, tool.description, tool.approval) for tool in served if RULE + tool.name not in request.POST]
    return render(request, "agentsite/settings/offers.html", {"offers": new})


SECTION = Section(
    slug="tool-servers",
    title="Tool servers",
    noun="tool server",
    purpose="MCP servers, whose tools agents can be given.",
    rows=lambda user: ToolServer.objects.all(),
    form=ToolServerForm,
    new=lambda user: ToolServer(transport=ToolServer.Transport.STDIO),
    verbs={
        "delete": deleting(tool_servers.delete),
        "test": test,
        "offers": offers,
        "sign-in": sign_in,
        "sign-out": sign_out,
    },
    staff_only=True,
)
