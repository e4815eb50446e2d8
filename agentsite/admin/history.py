from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.db.models.functions import Left
from django.http import HttpRequest

from agentsite.admin.base import RecordAdmin, link
from runs_app.models import Run
from sessions_app.models import Blob, LongMessage, Message, Session, Snapshot, Summary, Turn


@admin.register(Snapshot)
class SnapshotAdmin(RecordAdmin[Snapshot]):
    list_display = ["id", link("session_id", Session), link("run_id", Run), "depth", "status", "created_at"]
    list_filter = ["status", "created_at"]
    search_fields = ["id__exact", "session__id__exact", "run_id__exact", "error"]
    ordering = ["-created_at"]
    exclude = ["state"]
    readonly_fields = ["state_link"]
    state_link = staticmethod(link("state_id", Blob))


@admin.register(Turn)
class TurnAdmin(RecordAdmin[Turn]):
    list_display = [
        *("id", link("run_id", Run), "index", "status", "agent", "model"),
        *("input_tokens", "output_tokens", "cost", "duration_ms", "started_at"),
    ]
    list_filter = ["status", "started_at"]
    search_fields = ["id__exact", "run_id__exact", "model", "agent"]
    ordering = ["-started_at"]


@admin.register(Message)
class MessageAdmin(RecordAdmin[Message]):
    list_display = ["id", "role", "opening", link("snapshot_id", Snapshot), "interrupted"]
    list_defer = ("text", "thinking", "parts")
    list_filter = ["role", "interrupted", "automatic"]
    search_fields = ["text", "snapshot__id__exact", "snapshot__session__id__exact"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Message]:
        return super().get_queryset(request).annotate(opening=Left("text", 100))

    @admin.display(description="text")
    def opening(self, message: Any) -> str:
        return str(message.opening)


@admin.register(Summary)
class SummaryAdmin(RecordAdmin[Summary]):
    list_display = ["id", link("made_in_id", Snapshot), "through"]
    list_defer = ("text",)
    list_filter = ["made_in__created_at"]
    search_fields = ["text", "made_in__session__id__exact"]


@admin.register(LongMessage)
class LongMessageAdmin(RecordAdmin[LongMessage]):
    list_display = ["message_id", "complete"]
    list_defer = ("terms",)
    list_filter = ["complete"]
    search_fields = ["message__id__exact"]
