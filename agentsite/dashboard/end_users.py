"""What the pages need to know of end users: whom an address filters by, and what waits for their client."""

from collections.abc import Iterable
from typing import Literal

from django.db.models import Q
from django.http import QueryDict

from runs_app.models import ToolCall
from sessions_app.models import Session
from sessions_app.models.session import LONGEST_END_USER
from sessions_app.text import clean


def asked(query: QueryDict) -> str:
    """Return the address's `end_user`. One that is too long stays so, since its start could be another's whole id."""
    return clean(query.get("end_user", ""))[: LONGEST_END_USER + 1]


def awaits_client(row: Literal["run", "session"]) -> Q:
    """The condition that a run or a session waits for its client's tools, and for nothing else."""
    waiting, client = ToolCall.objects.filter(status=ToolCall.Status.WAITING), Q(waiting_for=ToolCall.Wait.CLIENT)
    for_client, for_others = waiting.filter(client).values(row), waiting.exclude(client).values(row)
    return Q(status="waiting", id__in=for_client) & ~Q(id__in=for_others)


def awaiting_client(sessions: Iterable[Session]) -> set[str]:
    """Return the ids of those that wait only for their client."""
    waiting = [session.id for session in sessions if session.status == Session.Status.WAITING]
    return set(Session.objects.filter(awaits_client("session"), id__in=waiting).values_list("id", flat=True))
