"""A webhook's deliveries are stored in the transaction of their event, so none is lost and none is made up."""

from runs_app import access, broker
from runs_app.models import Delivery, Webhook
from runs_app.models.webhooks import EVENTS
from sessions_app import changes
from sessions_app.db.statements import Prepared
from sessions_app.models import Session
from sessions_app.payloads import Frame

_LISTENING = Prepared(
    lambda owner_id: Webhook.objects.filter(access.webhooks_told_of(owner_id), active=True).values_list("id", "events"),
    int,
)


def _on_events(session: Session, frames: list[Frame]) -> None:
    if not (wanted := [frame for frame in frames if frame["type"] in EVENTS]):
        return
    for webhook_id, kinds in _LISTENING.all(session.owner_id):
        for frame in wanted:
            if frame["type"] in kinds:
                about = {"session": session, "seq": frame["seq"], "type": frame["type"]}
                broker.send_on_commit(Delivery.objects.create(webhook_id=webhook_id, **about).id, broker.DELIVER)


changes.subscribers.append(_on_events)
