"""Stored events as they are sent."""

from collections.abc import Sequence
from typing import Any

from runs_app import payloads
from runs_app.models import Run
from sessions_app import payloads as record
from sessions_app.models import Event, Message


def of(events: Sequence[Event]) -> list[record.Frame]:
    """Fill in the rows that the events refer to. Those never change, so each event shows things as they were."""
    subjects: dict[str, Any] = {}
    if ids := [event.subject for event in events if event.type == "message.created"]:
        subjects |= {str(message.pk): record.message(message) for message in Message.objects.filter(pk__in=ids)}
    if ids := [event.subject for event in events if event.type == "run.ended"]:
        subjects |= {
            run.id: payloads.run(run) for run in Run.objects.filter(pk__in=ids).select_related(*payloads.RUN_RELATIONS)
        }
    return [record.frame(event, subjects.get(event.subject) or event.data or {}) for event in events]
