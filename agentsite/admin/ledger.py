"""The ledger of model calls, and its sums on the pages of runs and sessions."""

from collections.abc import Sequence
from typing import Any

from django.contrib import admin
from django.contrib.admin.views.main import ChangeList
from django.http import HttpRequest

from agentsite.admin.base import M, RecordAdmin, link
from runs_app import usage
from runs_app.models import ModelCall, Run
from sessions_app.models import Session
from sessions_app.text import dollars


@admin.register(ModelCall)
class ModelCallAdmin(RecordAdmin[ModelCall]):
    list_display = [
        *("id", "at", "owner", "model", "agent", "purpose", "input_tokens", "output_tokens", "cost"),
        *(link("session_id", Session), link("run_id", Run)),
    ]
    list_select_related = ["owner"]
    list_filter = ["purpose", "session_purpose", ("cost", admin.EmptyFieldListFilter), "at"]
    search_fields = [
        *("model", "agent", "owner__username", "end_user__exact", "session_id__exact", "run_id__exact"),
        *(f"{above}_{kind}_id__exact" for above in ("parent", "root") for kind in ("session", "run")),
    ]
    ordering = ["-at"]


class MeteredAdmin(RecordAdmin[M]):
    """Shows each row's sum in the ledger as its `spend`. Subclasses give `totals`."""

    def totals(self, rows: Sequence[M]) -> dict[str, usage.Total]:
        raise NotImplementedError

    def get_changelist_instance(self, request: HttpRequest) -> ChangeList:
        listed = super().get_changelist_instance(request)
        totals = self.totals(rows := list(listed.result_list))
        for row in rows:
            row.total = totals[row.pk]
        return listed

    @admin.display(description="cost", ordering="cost")
    def spend(self, row: Any) -> str:
        total = getattr(row, "total", None) or self.totals([row])[row.pk]
        if total.unpriced and total.unpriced == total.calls:
            return "Unknown"
        return f"{'at least ' if total.unpriced else ''}{dollars(total.cost)}"
