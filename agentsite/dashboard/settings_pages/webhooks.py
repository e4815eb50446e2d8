"""A user's webhooks, and what was delivered to them."""

from typing import Any, cast

from django import forms
from django.db.models import OuterRef, Q, QuerySet, Subquery

from agentsite.dashboard.decorators import AuthenticatedRequest
from agentsite.dashboard.paging import page_of
from agentsite.dashboard.settings_pages.base import Group, RowForm, Secret, Section, deleting
from runs_app import access
from runs_app.actions import webhooks
from runs_app.models import Webhook
from runs_app.models.webhooks import EVENTS
from sessions_app.models import Project
from sessions_app.text import clean
from sessions_app.users import User

LOG = 20


class WebhookForm(RowForm):
    events = forms.MultipleChoiceField(choices=[(name, name) for name in EVENTS], widget=forms.CheckboxSelectMultiple)

    columns = ("url", "events", "project", "all_sessions", "active")
    layout = (Group("Webhook", columns, "Each request is signed as Standard Webhooks describes."),)

    def prepare(self) -> None:
        if not (access.may_subscribe_to_all(self.request.user) or self.row.all_sessions):
            del self.fields["all_sessions"]
        readable = access.readable_projects(self.request.user).values("pk")
        if choices := Project.objects.filter(Q(pk__in=readable) | Q(pk=self.row.project_id)):
            cast(Any, self.fields["project"]).queryset = choices
        else:
            del self.fields["project"]

    def save(self) -> Secret | None:
        secret = webhooks.save(self.filled())
        return _shown(secret) if secret else None


def rows(user: User) -> QuerySet[Webhook]:
    latest = webhooks.deliveries(user).filter(webhook=OuterRef("id")).values("status")[:1]
    return Webhook.objects.filter(owner=user).annotate(latest=Subquery(latest)).order_by("-created_at", "id")


def about(request: AuthenticatedRequest, webhook: Webhook) -> dict[str, Any]:
    return {"page": page_of(webhooks.deliveries(request.user).filter(webhook=webhook), request.GET, LOG)}


def renew(request: AuthenticatedRequest, webhook: Webhook) -> Secret:
    return _shown(str(webhooks.save(webhook, new_secret=True)))


def redeliver(request: AuthenticatedRequest, webhook: Webhook) -> str:
    delivery = webhooks.deliveries(request.user).get(webhook=webhook, id=clean(request.POST.get("delivery", "")))
    webhooks.redeliver(delivery.id)
    return "The delivery is being tried again."


def _shown(secret: str) -> Secret:
    return Secret("Signing secret", secret, "Your receiver checks each signature with it.")


SECTION = Section(
    slug="webhooks",
    title="Webhooks",
    noun="webhook",
    purpose="Addresses that are told when a run of yours ends or waits.",
    rows=rows,
    form=WebhookForm,
    new=lambda user: Webhook(owner=user),
    verbs={"delete": deleting(webhooks.delete), "renew": renew, "redeliver": redeliver},
    detail="agentsite/settings/deliveries.html",
    about=about,
)
