"""Webhooks and their delivery log."""

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from agentsite.admin.base import OwnedAdmin, RecordAdmin, link
from runs_app.actions import webhooks
from runs_app.models import Delivery, Webhook
from runs_app.models.webhooks import EVENTS
from sessions_app.models import Session


class WebhookForm(forms.ModelForm[Webhook]):
    events = forms.MultipleChoiceField(
        choices=[(name, name) for name in EVENTS], initial=EVENTS, widget=forms.CheckboxSelectMultiple
    )

    def clean(self) -> None:
        super().clean()
        if self.cleaned_data.get("active") and (url := self.cleaned_data.get("url")):
            webhooks.check_url(url)


@admin.register(Webhook)
class WebhookAdmin(OwnedAdmin[Webhook]):
    form = WebhookForm
    list_display = ["url", "owner", "events", "all_sessions", "active", "log"]
    list_select_related = ["owner"]
    list_filter = ["active", "all_sessions"]
    search_fields = ["url", "owner__username"]
    readonly_fields = ["log"]

    def save(self, request: HttpRequest, row: Webhook) -> None:
        if secret := webhooks.save(row):
            self.message_user(request, f"Its signing secret, shown only now, is {secret}", messages.WARNING)

    def remove(self, row: Webhook) -> None:
        webhooks.delete(row)

    def log(self, webhook: Webhook) -> str:
        page = reverse("admin:runs_app_delivery_changelist")
        return format_html('<a href="{}?webhook={}">Deliveries</a>', page, webhook.id)


@admin.register(Delivery)
class DeliveryAdmin(RecordAdmin[Delivery]):
    list_display = ["id", link("webhook_id", Webhook), link("session_id", Session), "type", "status", "tries", "due_at"]
    list_filter = ["status", "created_at"]
    search_fields = ["id__exact", "webhook__url", "session__id__exact"]
    ordering = ["-created_at"]
    actions = ["retry"]

    @admin.action(description="Retry selected deliveries")
    def retry(self, request: HttpRequest, queryset: QuerySet[Delivery]) -> None:
        self.apply(request, queryset, webhooks.redeliver, "Retrying")

    def tries(self, delivery: Delivery) -> int:
        return len(delivery.attempts)
