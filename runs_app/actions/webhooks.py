"""Actions on webhooks."""

import base64
import secrets

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils import timezone

from runs_app import access, audit, broker, encryption
from runs_app.models import Delivery, Webhook
from runs_app.web import guard
from sessions_app.changes import writing
from sessions_app.errors import Conflict
from sessions_app.users import User


def save(webhook: Webhook, *, new_secret: bool = False) -> str | None:
    """Create or change a webhook. Returns its secret if it got a new one: that is the only time it can be read."""
    webhook.full_clean(exclude=["encrypted_secret"])
    if webhook.active:  # One whose address is no longer allowed can still be switched off.
        check_url(webhook.url)
    secret = None
    if new_secret or not webhook.encrypted_secret:
        secret = "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
        webhook.encrypted_secret = encryption.encrypt(secret)
    with audit.saving("webhook", webhook):
        webhook.save()
    return secret


def check_url(url: str) -> None:
    try:
        guard.check_url(url)
    except guard.Refused as refusal:
        raise ValidationError({"url": str(refusal)}) from None


def delete(webhook: Webhook) -> None:
    with audit.deleting("webhook", webhook):
        webhook.delete()


def deliveries(owner: User) -> QuerySet[Delivery]:
    """List the deliveries that a user may see and retry.

    One who is no longer staff, or a project's member, loses those of the sessions that they reached so.
    """
    made = Delivery.objects.filter(webhook__owner=owner).order_by("-created_at", "-id")
    if access.may_subscribe_to_all(owner):
        return made
    of_projects = made.filter(session__project__in=access.projects_of(owner))
    return made.filter(session__owner=owner, session__project=None) | of_projects


def redeliver(delivery_id: str) -> Delivery:
    """Make one more attempt at a delivery that has ended."""
    with writing():
        ended = Delivery.objects.filter(id=delivery_id, due_at=None)
        if not ended.update(status=Delivery.Status.PENDING, due_at=timezone.now()):
            raise Conflict("still_pending", "The delivery is still being tried.")
        broker.send_on_commit(delivery_id, broker.DELIVER)
        return Delivery.objects.get(id=delivery_id)
