"""The audit trail in the admin, and the actor of the admin's pages."""

from collections.abc import Callable
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from agentsite.admin.base import RecordAdmin
from agentsite.http.actors import acting
from runs_app.audit import reading
from runs_app.models import AuditEntry

_admin_view = admin.site.admin_view


def _acting_admin_view(view: Callable[..., Any], cacheable: bool = False) -> Callable[..., Any]:
    return _admin_view(acting(view), cacheable)


# Every page of the admin passes through this method: also its own for a new password, and a project's for its users.
admin.site.admin_view = _acting_admin_view  # type: ignore[method-assign,assignment]


class ActionFilter(admin.SimpleListFilter):
    title = parameter_name = "action"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(name, name) for name in reading.actions()]

    def queryset(self, request: HttpRequest, queryset: QuerySet[AuditEntry]) -> QuerySet[AuditEntry]:
        return queryset.filter(action=self.value()) if self.value() else queryset


@admin.register(AuditEntry)
class AuditEntryAdmin(RecordAdmin[AuditEntry]):
    list_display = ["at", "actor", "action", "target"]
    list_defer = ("changes",)
    list_filter = ["at", ActionFilter]
    search_fields = ["actor__exact", "target__exact"]
    ordering = ["-at", "-id"]
