from typing import Any, cast

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from agentsite.admin.base import DeletedByAction, RecordAdmin, link
from runs_app import access, actors
from runs_app.actions import bisections, evaluations, suites
from runs_app.models import Bisection, Case, Evaluation, Result, Run, Suite
from sessions_app.users import User


def _user() -> User:
    return cast(User, actors.current())


@admin.register(Suite)
class SuiteAdmin(DeletedByAction[Suite]):
    list_display = ["name", "owner", "project", "created_at"]
    list_select_related = ["owner", "project"]
    list_filter = ["project"]
    search_fields = ["name", "owner__username"]
    readonly_fields = ["owner", "created_at"]

    def save_model(self, request: HttpRequest, obj: Suite, form: Any, change: bool) -> None:
        suites.save(_user(), obj)

    def remove(self, row: Suite) -> None:
        suites.delete(_user(), row)


@admin.register(Case)
class CaseAdmin(RecordAdmin[Case], DeletedByAction[Case]):
    list_display = ["id", "suite", "name", link("run_id", Run), "created_at"]
    list_select_related = ["suite"]
    list_defer = ("input", "checks")
    list_filter = ["suite"]
    search_fields = ["id__exact", "name", "run__id__exact"]
    ordering = ["-created_at"]

    def has_delete_permission(self, request: HttpRequest, obj: Case | None = None) -> bool:
        return access.may_administer(request.user)

    def remove(self, row: Case) -> None:
        suites.delete_case(_user(), row)


@admin.register(Evaluation)
class EvaluationAdmin(RecordAdmin[Evaluation], DeletedByAction[Evaluation]):
    list_display = ["id", "suite", "agent_name", "agent_version", "model_name", "status", "owner", "created_at"]
    list_select_related = ["suite", "owner"]
    list_filter = ["status", "suite"]
    search_fields = ["id__exact", "agent_name", "owner__username"]
    ordering = ["-created_at"]
    actions = ["cancel"]

    def has_delete_permission(self, request: HttpRequest, obj: Evaluation | None = None) -> bool:
        return access.may_administer(request.user)

    def remove(self, row: Evaluation) -> None:
        evaluations.delete(_user(), row)

    @admin.action(description="Cancel selected evaluations")
    def cancel(self, request: HttpRequest, queryset: QuerySet[Evaluation]) -> None:
        self.apply(request, queryset, lambda pk: evaluations.cancel(_user(), queryset.get(pk=pk)), "Cancelled")


@admin.register(Result)
class ResultAdmin(RecordAdmin[Result]):
    list_display = ["id", link("evaluation_id", Evaluation), link("case_id", Case), link("run_id", Run), "outcome"]
    list_defer = ("checks", "detail")
    list_filter = ["outcome", "unrecorded"]
    search_fields = ["id__exact", "evaluation__id__exact", "case__id__exact", "run__id__exact"]
    ordering = ["-id"]


@admin.register(Bisection)
class BisectionAdmin(RecordAdmin[Bisection]):
    list_display = ["id", link("case_id", Case), "good", "bad", "status", "verdict", "created_at"]
    list_filter = ["status", "verdict"]
    search_fields = ["id__exact", "evaluation__id__exact", "case__id__exact"]
    ordering = ["-created_at"]
    actions = ["cancel"]

    @admin.action(description="Cancel selected bisections")
    def cancel(self, request: HttpRequest, queryset: QuerySet[Bisection]) -> None:
        self.apply(request, queryset, lambda pk: bisections.cancel(_user(), queryset.get(pk=pk)), "Cancelled")
