from collections.abc import Sequence
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html_join

from agentsite.admin.base import DeletedByAction, RecordAdmin, link
from agentsite.admin.ledger import MeteredAdmin
from runs_app import access, usage
from runs_app.actions import sessions, suites
from runs_app.models import Run, Setup
from sessions_app.models import Event, Label, Session, Title

_ITS_ROWS = {
    "Runs": ("runs_app_run", "session"),
    "Tool calls": ("runs_app_toolcall", "session"),
    "Model calls": ("runs_app_modelcall", "q"),
    "Snapshots": ("sessions_app_snapshot", "session"),
    "Events": ("sessions_app_event", "session"),
    "Forks and subagents": ("sessions_app_session", "parent"),
}


@admin.register(Session)
class SessionAdmin(MeteredAdmin[Session], DeletedByAction[Session]):
    list_display = ["id", "title", "owner", "status", "agent", "model_name", "source", "spend", "created_at"]
    list_select_related = ["owner", "setup__agent__model", "setup__model"]
    list_defer = ("metadata",)
    list_filter = ["status", "source", "purpose", "setup__agent", "created_at"]
    search_fields = ["id__exact", "title", "owner__username", "end_user__exact"]
    ordering = ["-created_at"]
    readonly_fields = ["id", "agent", "model_name", "spend", "history"]
    exclude = ["cost"]
    actions = ["cancel", "end"]

    def has_delete_permission(self, request: HttpRequest, obj: Session | None = None) -> bool:
        return access.may_administer(request.user)

    def totals(self, rows: Sequence[Session]) -> dict[str, usage.Total]:
        return usage.of_sessions([row.id for row in rows])

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> tuple[Any, dict[str, int], set[str], list[str]]:
        names, counts, needed, protected = super().get_deleted_objects(objs, request)
        if lost := suites.cases_lost_with([row.id for row in objs]):
            counts["cases of suites, with their results"] = lost
        return names, counts, needed, protected

    def remove(self, row: Session) -> None:
        sessions.delete(row.id)

    @admin.action(description="Cancel the runs of selected sessions")
    def cancel(self, request: HttpRequest, queryset: QuerySet[Session]) -> None:
        self.apply(request, queryset, sessions.cancel, "Cancelled the runs of")

    @admin.action(description="End selected sessions")
    def end(self, request: HttpRequest, queryset: QuerySet[Session]) -> None:
        self.apply(request, queryset, sessions.end, "Ended")

    @admin.display(ordering="setup__agent__name")
    def agent(self, session: Session) -> str:
        return session.setup.agent.name

    @admin.display(description="model")
    def model_name(self, session: Session) -> str:
        return session.setup.model_in_effect.name

    def history(self, session: Session) -> str:
        lists = ((reverse(f"admin:{page}_changelist"), by, session.id, name) for name, (page, by) in _ITS_ROWS.items())
        return format_html_join(" · ", '<a href="{}?{}={}">{}</a>', lists)


@admin.register(Setup)
class SetupAdmin(RecordAdmin[Setup]):
    list_display = ["session_id", "agent", "model"]
    list_select_related = ["agent", "model"]
    list_filter = ["agent", "model"]
    search_fields = ["session__id__exact", "session__title"]


@admin.register(Event)
class EventAdmin(RecordAdmin[Event]):
    list_display = ["id", link("session_id", Session), "seq", "type", link("run_id", Run), "at"]
    list_defer = ("data",)
    list_filter = ["at"]
    search_fields = ["session__id__exact", "run_id__exact", "type"]


@admin.register(Title)
class TitleAdmin(RecordAdmin[Title]):
    list_display = ["id", link("session_id", Session), "text"]
    list_filter = ["session__source"]
    search_fields = ["text", "session__id__exact"]


@admin.register(Label)
class LabelAdmin(RecordAdmin[Label]):
    list_display = ["id", link("session_id", Session), "key", "value"]
    list_filter = [("value", admin.EmptyFieldListFilter)]
    search_fields = ["session_id__exact", "key__exact", "value__exact"]
