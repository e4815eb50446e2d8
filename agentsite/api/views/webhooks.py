from typing import NotRequired, TypedDict

from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter
from rest_framework.decorators import action
from rest_framework.fields import ChoiceField
from rest_framework.request import Request
from rest_framework.response import Response

from agentsite.api.fields import Body, Flag, Many, ProjectName, Text
from agentsite.api.schema import extend_schema, serializer_for
from agentsite.api.views.owned import Owned, documented
from runs_app import payloads
from runs_app.actions import webhooks
from runs_app.models import Delivery, Webhook
from runs_app.models.webhooks import EVENTS
from sessions_app.payloads import timestamp


class WebhookBody(Body):
    table = Webhook
    url = Text()
    events = Many(child=ChoiceField(EVENTS), required=False, min_length=1, max_length=len(EVENTS))
    all_sessions = Flag(required=False, help_text="Everyone's, for staff.")
    project = ProjectName(required=False, allow_null=True, help_text="All of its sessions, and no others.")
    active = Flag(required=False)


class WebhookShape(TypedDict):
    id: str
    url: str
    events: list[str]
    all_sessions: bool
    project: str | None
    active: bool
    secret: NotRequired[str]
    created_at: str


class Attempt(TypedDict):
    at: str
    status: int | None
    error: str | None


class DeliveryShape(TypedDict):
    id: str
    type: str
    session: str
    seq: int
    status: str
    attempts: list[Attempt]
    next_attempt_at: str | None
    created_at: str


def _webhook(row: Webhook, secret: str | None = None) -> WebhookShape:
    shape: WebhookShape = {
        "id": row.id,
        "url": row.url,
        "events": row.events,
        "all_sessions": row.all_sessions,
        "project": row.project.name if row.project else None,
        "active": row.active,
        "created_at": timestamp(row.created_at),
    }
    if secret:
        shape["secret"] = secret
    return shape


def _delivery(row: Delivery) -> DeliveryShape:
    return {
        "id": row.id,
        "type": row.type,
        "session": row.session_id,
        "seq": row.seq,
        "status": row.status,
        "attempts": row.attempts,
        "next_attempt_at": payloads.moment(row.due_at),
        "created_at": timestamp(row.created_at),
    }


WebhookOut, DeliveryOut = serializer_for(_webhook), serializer_for(_delivery)


@documented(WebhookBody, WebhookOut)
class Webhooks(Owned[Webhook]):
    """Addresses that are told when a run ends or waits. The signing `secret` is shown only when it is made."""

    queryset = Webhook.objects.select_related("project")
    serializer_class, body_class = WebhookOut, WebhookBody

    @extend_schema(request=None)
    @action(["POST"], detail=True)
    def rotate(self, request: Request, pk: str) -> Response:
        """Replace the secret."""
        webhook = self.get_object()
        return Response(_webhook(webhook, webhooks.save(webhook, new_secret=True, **self.body(Body))))

    @extend_schema(responses=DeliveryOut(many=True))
    @action(["GET"], detail=True)
    def deliveries(self, request: Request, pk: str) -> Response:
        """The delivery log, newest first."""
        return self.page(self._log(), DeliveryOut)

    @extend_schema(request=None, parameters=[OpenApiParameter("delivery", str, "path")], responses={202: DeliveryOut})
    @action(["POST"], detail=True, url_path=r"deliveries/(?P<delivery>\w+)/retry")
    def redeliver(self, request: Request, pk: str, delivery: str) -> Response:
        """Make one more attempt at a delivery that has ended."""
        found = self._log().get(id=delivery)
        return Response(_delivery(webhooks.redeliver(found.id, **self.body(Body))), 202)

    def save(self, row: Webhook) -> WebhookShape:
        return _webhook(row, webhooks.save(row))

    def remove(self, row: Webhook) -> None:
        webhooks.delete(row)

    def _log(self) -> QuerySet[Delivery]:
        webhook = self.get_object()
        return webhooks.deliveries(webhook.owner).filter(webhook=webhook)
