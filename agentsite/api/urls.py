from django.urls import re_path
from rest_framework.routers import SimpleRouter

from agentsite.api.views import calls, catalog, files, history, runs, sessions, tool_servers

app_name = "api"

router = SimpleRouter()
router.register("models", catalog.Models, "model")
router.register("agents", catalog.Agents, "agent")
router.register("tools", tool_servers.Tools, "tool")
router.register("tool-servers", tool_servers.ToolServers, "tool-server")
router.register("sessions", sessions.Sessions, "session")
router.register("sessions", history.History, "session-history")
router.register("sessions", runs.SessionRuns, "session-runs")
router.register("snapshots", history.Snapshots, "snapshot")
router.register("runs", runs.Runs, "run")
router.register("tool-calls", calls.ToolCalls, "tool-call")

urlpatterns = [
    *router.urls,
    re_path(r"^sessions/(?P<pk>\w+)/files/$", files.Files.as_view({"get": "listing"}), name="files"),
    re_path(
        r"^sessions/(?P<pk>\w+)/files/(?P<path>[\s\S]+)$",
        files.Files.as_view({"get": "content", "put": "put_content"}),
        name="file",
    ),
]
