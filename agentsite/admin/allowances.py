from django.contrib import admin

from agentsite.admin.base import StaffAdmin
from runs_app.models import Allowance


@admin.register(Allowance)
class AllowanceAdmin(StaffAdmin[Allowance]):
    list_display = ["user", "daily_cost", "concurrent_runs"]
    list_select_related = ["user"]
    list_filter = [("daily_cost", admin.EmptyFieldListFilter), ("concurrent_runs", admin.EmptyFieldListFilter)]
    search_fields = ["user__username"]
    readonly_fields = ["spent_today"]

    @admin.display(description="spent today (USD)")
    def spent_today(self, allowance: Allowance) -> float | None:
        return round(allowance.spent_today(), 4) if allowance.pk else None
