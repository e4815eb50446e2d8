"""The dashboard, the API and the other protocols. A project includes them under any prefix."""

from django.urls import include, path

from agentsite.api import docs
from agentsite.auth import sign_in_links
from agentsite.auth.sso import views as sso

app_name = "agentsite"
urlpatterns = [
    path("accounts/link/<int:user_id>/<str:token>/", sign_in_links.follow, name="sign-in-link"),
    path("accounts/sso/", sso.start, name="sso"),
    path("accounts/sso/connect/", sso.connect, name="sso_connect"),
    path("accounts/sso/callback/", sso.finish, name="sso_callback"),
    path("api/v1/", include("agentsite.api.urls")),
    path("api/schema/", docs.SchemaView.as_view(), name="schema"),
    path("api/docs/", docs.DocsView.as_view(), name="api-docs"),
    path("openai/v1/", include("agentsite.protocols.openai.urls")),
    path("agui/", include("agentsite.protocols.agui.urls")),
    path("", include("agentsite.protocols.mcp.urls")),
    path("", include("agentsite.dashboard.urls")),
]
