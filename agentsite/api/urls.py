from django.urls import re_path
from rest_framework.routers import SimpleRouter

from agentsite.api.views import (
    accounts,
    allowances,
    audit,
    calls,
    catalog,
    changes,
    comparisons,
    definitions,
    end_users,
    environments,
    evaluations,
    feedback,
    files,
    history,
    memories,
    projects,
    repositories,
    runs,
    schedules,
    sessions,
    skills,
    suites,
    tool_servers,
    transfers,
    usage,
    versions,
    webhooks,
)

app_name = "api"

router = SimpleRouter()
router.register("models", catalog.Models, "model")
router.register("agents", catalog.Agents, "agent")
router.register("tools", tool_servers.Tools, "tool")
router.register("tool-servers", tool_servers.ToolServers, "tool-server")
router.register("sessions", transfers.Transfers, "session-transfers")  # First: "import" would pass for an id.
router.register("sessions", comparisons.Comparisons, "session-comparisons")
router.register("sessions", sessions.Sessions, "session")
router.register("sessions", history.History, "session-history")
router.register("sessions", runs.SessionRuns, "session-runs")
router.register("sessions", calls.SessionCalls, "session-calls")
router.register("snapshots", history.Snapshots, "snapshot")
router.register("runs", runs.Runs, "run")
router.register("tool-calls", calls.ToolCalls, "tool-call")
router.register("memories", memories.Memories, "memory")
router.register("schedules", schedules.Schedules, "schedule")
router.register("webhooks", webhooks.Webhooks, "webhook")
router.register("usage", usage.Usage, "usage")
router.register("allowances", allowances.Allowances, "allowance")
router.register("end-user-tokens", end_users.EndUserTokens, "end-user-token")
router.register("end-user-allowances", end_users.EndUserAllowances, "end-user-allowance")

_WITH_ROUTERS = (
    *(changes, environments, repositories, skills),
    *(versions, definitions, suites, evaluations, feedback, projects, audit, accounts),
)

urlpatterns = [
    *router.urls,
    *(url for module in _WITH_ROUTERS for url in module.router.urls),
    re_path(r"^sessions/(?P<pk>\w+)/files/$", files.Files.as_view({"get": "listing", "post": "unpack"}), name="files"),
    re_path(r"^sessions/(?P<pk>\w+)/archive/$", files.Files.as_view({"get": "archive"}), name="archive"),
    re_path(
        r"^sessions/(?P<pk>\w+)/files/(?P<path>[\s\S]+)$",
        files.Files.as_view({"get": "content", "put": "put_content", "delete": "delete_content"}),
        name="file",
    ),
]
