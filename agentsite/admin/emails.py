"""What users are told by email."""

from django.contrib import admin

from agentsite.admin.base import RecordAdmin, link
from runs_app.models import EmailPreference, Notification, Run


@admin.register(EmailPreference)
class EmailPreferenceAdmin(RecordAdmin[EmailPreference]):
    list_display = ["user", "waiting", "failed"]
    list_filter = ["waiting", "failed"]
    list_select_related = ["user"]
    search_fields = ["user__username"]
    ordering = ["-pk"]


@admin.register(Notification)
class NotificationAdmin(RecordAdmin[Notification]):
    list_display = ["__str__", "user", link("run_id", Run), "attempts", "due_at"]
    list_filter = ["due_at"]
    list_select_related = ["user"]
    search_fields = ["user__username", "run__id__exact"]
    ordering = ["-pk"]
