from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from agentsite.admin.base import RecordAdmin, link
from runs_app.actions import runs
from runs_app.models import Comparison, Errand, IdempotencyKey, Run
from sessions_app.models import Session


@admin.register(Run)
class RunAdmin(RecordAdmin[Run]):
    list_display = ["id", link("session_id", Session), "owner", "status", "end_reason", "turns", "cost", "created_at"]
    list_select_related = ["session__owner"]
    list_defer = ("pending_input", "steering", "traceback", "session__metadata")
    list_filter = ["status", "end_reason", "mode", "created_at"]
    search_fields = ["id__exact", "session__id__exact", "session__title", "session__owner__username", "detail"]
    ordering = ["-created_at"]
    exclude = ["pending_input"]
    readonly_fields = ["id", "input", "output"]
    actions = ["cancel", "retry"]

    @admin.action(description="Cancel selected runs")
    def cancel(self, request: HttpRequest, queryset: QuerySet[Run]) -> None:
        self.apply(request, queryset.filter(ended_at=None).order_by("seq"), runs.cancel, "Cancelled")

    @admin.action(description="Retry selected runs")
    def retry(self, request: HttpRequest, queryset: QuerySet[Run]) -> None:
        self.apply(request, queryset.order_by("seq"), runs.retry, "Retried")

    @admin.display(ordering="session__owner__username")
    def owner(self, run: Run) -> str:
        return run.session.owner.get_username()


@admin.register(IdempotencyKey)
class IdempotencyKeyAdmin(RecordAdmin[IdempotencyKey]):
    list_display = ["key", link("session_id", Session), link("run_id", Run)]
    list_filter = ["session__status"]
    search_fields = ["key", "session__id__exact", "run_id__exact"]


@admin.register(Errand)
class ErrandAdmin(RecordAdmin[Errand]):
    list_display = ["id", link("session_id", Session), "kind", "worker_id", "claim", "due_at"]
    list_filter = ["kind"]
    search_fields = ["id__exact", "session__id__exact"]
    ordering = ["due_at"]


@admin.register(Comparison)
class ComparisonAdmin(RecordAdmin[Comparison]):
    list_display = ["id", link("session_id", Session), "created_at"]
    list_filter = ["created_at"]
    search_fields = ["id__exact", "session__id__exact", "session__title"]
    ordering = ["-created_at"]
