from collections.abc import Sequence
from typing import Any, cast

from django.contrib import admin, messages
from django.db.models import QuerySet, TextField
from django.db.models.functions import Coalesce, Left
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, re_path
from django.utils.text import Truncator
from django.views.decorators.http import require_POST

from agentsite.admin.base import RecordAdmin, link
from agentsite.admin.ledger import MeteredAdmin
from runs_app import usage
from runs_app.actions import bulk
from runs_app.models import Comparison, Errand, IdempotencyKey, Run
from sessions_app.models import Session
from sessions_app.users import User

LISTED = 80  # Characters of a text in the list.


@admin.register(Run)
class RunAdmin(MeteredAdmin[Run]):
    list_display = [
        *("title", "opening", "status", "error", "ending", "owner"),
        *("turns", "spend", "created_at", "id", link("session_id", Session)),
    ]
    list_display_links = ["title", "id"]
    list_select_related = ["session__owner"]
    list_defer = ("pending_input", "steering", "traceback", "session__metadata")
    list_filter = ["status", "end_reason", "goal_reached", "mode", "created_at"]
    search_fields = [
        *("id__exact", "session__id__exact", "session__title", "session__owner__username"),
        *("pending_input", "prompt__text", "detail"),
    ]
    search_help_text = "Finds a title, an input, an error, an owner, or the id of a run or a session."
    ordering = ["-created_at"]
    exclude = ["pending_input", "end_reason", "cost"]
    readonly_fields = ["id", "title", "input", "output", "ending", "spend"]
    actions = ["cancel", "retry"]
    change_form_template = "agentsite/all_sessions/admin_run.html"

    class Media:
        css = {"all": ["agentsite/css/admin.css"]}

    def totals(self, rows: Sequence[Run]) -> dict[str, usage.Total]:
        return usage.of_runs(rows)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Run]:
        opening = Left(Coalesce("prompt__text", "pending_input"), LISTED + 1, output_field=TextField())
        return super().get_queryset(request).annotate(opening=opening)

    def get_fields(self, request: HttpRequest, obj: Run | None = None) -> list[Any]:
        first = ["id", "title", "input", "output", "status", "ending", "detail", "spend"]
        return [*first, *(name for name in super().get_fields(request, obj) if name not in first)]

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(require_POST(self.act_on_one))
        own = re_path(r"^(?P<object_id>\w+)/(?P<verb>cancel|retry)/$", view, name="runs_app_run_act")
        return [own, *super().get_urls()]

    def act_on_one(self, request: HttpRequest, object_id: str, verb: str) -> HttpResponse:
        """Cancel or retry from the run's own page."""
        run = get_object_or_404(Run, id=object_id)
        self._report(request, bulk.cancel([run]) if verb == "cancel" else bulk.retry([run], cast(User, request.user)))
        return redirect("admin:runs_app_run_change", run.id)

    @admin.action(description="Cancel selected runs")
    def cancel(self, request: HttpRequest, queryset: QuerySet[Run]) -> None:
        self._report(request, bulk.cancel(queryset))

    @admin.action(description="Retry selected runs")
    def retry(self, request: HttpRequest, queryset: QuerySet[Run]) -> None:
        self._report(request, bulk.retry(queryset, cast(User, request.user)))

    @admin.display(ordering="session__title")
    def title(self, run: Run) -> str:
        return Truncator(run.session.title).chars(LISTED) or "Untitled"

    def output(self, run: Run) -> str:
        return run.output or self.get_empty_value_display()

    @admin.display(description="input")
    def opening(self, run: Any) -> str:
        return Truncator(run.opening).chars(LISTED)

    @admin.display(description="end reason", ordering="end_reason")
    def ending(self, run: Run) -> str:
        return run.outcome

    @admin.display(ordering="detail")
    def error(self, run: Run) -> str:
        return Truncator(run.detail).chars(LISTED)

    @admin.display(ordering="session__owner__username")
    def owner(self, run: Run) -> str:
        return run.session.owner.get_username()

    def _report(self, request: HttpRequest, outcome: bulk.Outcome) -> None:
        for run, cause in outcome.refusals:
            self.message_user(request, f"{run}: {cause}", messages.ERROR)
        if outcome.summary:
            self.message_user(request, outcome.summary, messages.SUCCESS)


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
