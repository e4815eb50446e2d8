from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from agentsite.admin.base import DeletedByAction
from runs_app.actions import allowances
from runs_app.models import Allowance


@admin.register(Allowance)
class AllowanceAdmin(DeletedByAction[Allowance]):
    list_display = ["user", "daily_cost", "concurrent_runs"]
    list_select_related = ["user"]
    list_filter = [("daily_cost", admin.EmptyFieldListFilter), ("concurrent_runs", admin.EmptyFieldListFilter)]
    search_fields = ["user__username"]

    def get_readonly_fields(self, request: HttpRequest, obj: Allowance | None = None) -> list[str]:
        return ["user", "spent_today"] if obj else ["spent_today"]

    def save_model(self, request: HttpRequest, obj: Allowance, form: Any, change: bool) -> None:
        obj.pk = allowances.change(obj.user, daily_cost=obj.daily_cost, concurrent_runs=obj.concurrent_runs).pk

    def remove(self, row: Allowance) -> None:
        allowances.delete(row)

    @admin.display(description="spent today (USD)")
    def spent_today(self, allowance: Allowance) -> float | None:
        return round(allowance.spent_today(), 4) if allowance.pk else None
