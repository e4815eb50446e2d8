from django.contrib import admin
from django.http import HttpRequest

from agentsite.admin.base import OwnedAdmin, link
from runs_app.actions import memories
from runs_app.models import Memory
from sessions_app.models import Session


@admin.register(Memory)
class MemoryAdmin(OwnedAdmin[Memory]):
    list_display = ["text", "owner", "end_user", link("session_id", Session), "created_at"]
    list_select_related = ["owner"]
    list_filter = ["created_at"]
    search_fields = ["text", "owner__username", "end_user__exact", "session__id__exact"]
    readonly_fields = ["session"]

    def save(self, request: HttpRequest, row: Memory) -> None:
        memories.save(row)

    def remove(self, row: Memory) -> None:
        memories.delete(row)
