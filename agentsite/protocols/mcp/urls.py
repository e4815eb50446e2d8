from django.urls import re_path

from agentsite.protocols.base import lazy

app_name = "mcp"
# Also without the slash, since not every client follows a redirect with its body and its token.
urlpatterns = [re_path(r"^mcp/?\Z", lazy("agentsite.protocols.mcp.views.McpView"), name="endpoint")]
