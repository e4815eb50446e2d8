from django.contrib import admin

from agentsite.admin.base import RecordAdmin, link
from runs_app.models import Decision, Run, ToolCall


@admin.register(ToolCall)
class ToolCallAdmin(RecordAdmin[ToolCall]):
    list_display = ["id", "name", link("run_id", Run), "status", "caveat", "waiting_for", "decided_by", "created_at"]
    list_defer = ("withheld", "traceback")
    list_select_related = ["decided_by"]
    list_filter = ["status", "caveat", "waiting_for", "effect", "created_at"]
    search_fields = ["id__exact", "name", "run__id__exact", "session__id__exact"]
    ordering = ["-created_at"]
    readonly_fields = ["arguments", "result_text"]

    def arguments(self, call: ToolCall) -> str:
        return call.raw_arguments

    def result_text(self, call: ToolCall) -> str | None:
        return call.result.text if call.result else None


@admin.register(Decision)
class DecisionAdmin(RecordAdmin[Decision]):
    list_display = ["id", "call", "waiting_for", "decision", "by", "note", "at"]
    list_select_related = ["call", "by"]
    list_filter = ["decision", "waiting_for", "at"]
    search_fields = ["call__id__exact", "call__name", "by__username", "note"]
