"""A webhook's deliveries are stored in the transaction of their event, so none is lost and none is made up."""

from django.db.models import QuerySet

from runs_app import broker
from runs_app.models import Delivery, Webhook
from runs_app.models.webhooks import EVENTS, told_of
from sessions_app import changes
from sessions_app.db.statements import Prepared
from sessions_app.models import Session
from sessions_app.payloads import Frame

_LISTENING = Prepared(lambda owner_id: _listening(owner_id), int)
_LISTENING_IN_PROJECT = Prepared(lambda owner_id, project_id: _listening(owner_id, project_id), int, int)


def _listening(owner_id: int, project_id: int | None = None) -> QuerySet[Webhook, tuple[str, list[str]]]:
    return told_of(owner_id, project_id).filter(active=True).values_list("id", "events")


def _on_events(session: Session, frames: list[Frame]) -> None:
    wanted = [frame for frame in frames if frame["type"] in EVENTS]
    if not wanted or session.purpose == Session.Purpose.EVALUATION:
        return
    if session.project_id is None:
        listening = _LISTENING.all(session.owner_id)
    else:
        listening = _LISTENING_IN_PROJECT.all(session.owner_id, session.project_id)
    if listening and session.purpose == Session.Purpose.REPLAY:
        isolated = set(session.runs.filter(options__isolated=True).values_list("id", flat=True))
        wanted = [frame for frame in wanted if frame["run"] not in isolated]
    for webhook_id, kinds in listening:
        for frame in wanted:
            if frame["type"] in kinds:
                about = {"session": session, "seq": frame["seq"], "type": frame["type"]}
                broker.send_on_commit(Delivery.objects.create(webhook_id=webhook_id, **about).id, broker.DELIVER)


changes.subscribers.append(_on_events)
