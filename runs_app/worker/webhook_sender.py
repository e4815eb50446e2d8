"""One attempt at a webhook delivery, signed as Standard Webhooks describes."""

import json
from contextlib import suppress
from datetime import timedelta

import aiohttp
from django.core.exceptions import ObjectDoesNotExist
from django.utils import timezone
from standardwebhooks import Webhook as Signer

from runs_app import encryption
from runs_app.conf import app_settings
from runs_app.models import Delivery, Webhook
from runs_app.models.webhooks import told_of
from runs_app.streams import frames
from runs_app.web import guard
from sessions_app.changes import writing
from sessions_app.db import threads
from sessions_app.payloads import timestamp
from sessions_app.text import clean, clip

TIMEOUT = 15
ATTEMPTS = 8
GROWTH = 4
LONGEST_PAUSE = 8 * 3600


async def attempt(delivery_id: str) -> None:
    with suppress(ObjectDoesNotExist):
        delivery, body, objection = await threads.write(_claim, delivery_id)
        status, error = None, objection
        try:
            status = None if objection else await _post(delivery, body)
        except TimeoutError:
            error = f"No answer within {TIMEOUT} seconds."
        except (aiohttp.ClientError, ValueError) as failure:
            error = clean(clip(str(failure) or type(failure).__name__, 500))
        await threads.write(_record, delivery, status, error, bool(objection))


def _claim(delivery_id: str) -> tuple[Delivery, str, str]:
    """Moving `due_at` is the claim: if this worker dies, the delivery falls due again."""
    with writing():
        Delivery.objects.filter(id=delivery_id).exclude(webhook__in=Webhook.objects.all()).delete()
    with writing():
        now = timezone.now()
        if not Delivery.objects.filter(id=delivery_id, due_at__lte=now).update(
            due_at=now + timedelta(seconds=2 * TIMEOUT)
        ):
            raise Delivery.DoesNotExist
        delivery = Delivery.objects.select_related("webhook__owner", "session").get(id=delivery_id)
        (frame,) = frames.of([delivery.event()])
        return delivery, json.dumps({"timestamp": frame["at"], **frame}, separators=(",", ":")), _objection(delivery)


async def _post(delivery: Delivery, body: str) -> int:
    now = timezone.now().replace(microsecond=0)
    headers = {
        "content-type": "application/json",
        "user-agent": "Agentsite",
        "webhook-id": delivery.id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Signer(encryption.decrypt(delivery.webhook.encrypted_secret)).sign(delivery.id, now, body),
    }
    async with (
        guard.session(timeout=aiohttp.ClientTimeout(TIMEOUT)) as http,
        http.post(guard.check_url(delivery.webhook.url), data=body, headers=headers, allow_redirects=False) as reply,
    ):
        return reply.status


def _objection(delivery: Delivery) -> str:
    """What allowed the delivery when it was made may have been taken back since."""
    owner, session = delivery.webhook.owner, delivery.session
    if not delivery.webhook.active:
        return "The webhook is switched off."
    if not owner.is_active:
        return "The webhook's owner is no longer active."
    if not told_of(session.owner_id, session.project_id).filter(id=delivery.webhook_id).exists():
        whose = "that project's" if session.project_id else "other people's"
        return f"The webhook is no longer told of {whose} sessions."
    return ""


def _record(delivery: Delivery, status: int | None, error: str, final: bool) -> None:
    now = timezone.now()
    attempts = [*delivery.attempts, {"at": timestamp(now), "status": status, "error": error or None}]
    outcome, due_at = Delivery.Status.PENDING, None
    if status and 200 <= status < 300:
        outcome = Delivery.Status.DELIVERED
    elif status == 410 or len(attempts) >= ATTEMPTS or final:
        outcome = Delivery.Status.FAILED
    else:
        pause = app_settings.AGENTSITE_WEBHOOK_RETRY_SECONDS * GROWTH ** (len(attempts) - 1)
        due_at = now + timedelta(seconds=min(pause, LONGEST_PAUSE))
    with writing():
        Delivery.objects.filter(id=delivery.id, due_at=delivery.due_at).update(
            status=outcome, attempts=attempts, due_at=due_at
        )
