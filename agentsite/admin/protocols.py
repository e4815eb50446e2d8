"""The requests of other protocols."""

from django.contrib import admin

from agentsite.admin.base import RecordAdmin, link
from agentsite.models import ClientKey, Exchange, StoredResponse
from runs_app.models import Run
from sessions_app.models import Session


@admin.register(Exchange)
class ExchangeAdmin(RecordAdmin[Exchange]):
    list_display = ["id", link("session_id", Session), link("run_id", Run), "after_seq", "seen_seq", "created_at"]
    list_defer = ("preface", "asides")
    list_filter = ["created_at"]
    search_fields = ["id__exact", "session__id__exact", "run__id__exact", "key__exact"]
    ordering = ["-id"]


@admin.register(StoredResponse)
class StoredResponseAdmin(RecordAdmin[StoredResponse]):
    list_display = ["__str__", link("exchange_id", Exchange)]
    list_defer = ("parameters",)
    list_filter = ["exchange__created_at"]
    search_fields = ["exchange__id__exact", "exchange__session__id__exact", "exchange__run__id__exact"]
    ordering = ["-pk"]


@admin.register(ClientKey)
class ClientKeyAdmin(RecordAdmin[ClientKey]):
    list_display = ["key", link("session_id", Session), "created_at"]
    list_defer = ("data",)
    list_filter = ["created_at"]
    search_fields = ["key__exact", "session__id__exact"]
    ordering = ["-pk"]
