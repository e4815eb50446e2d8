"""Learning facts about a user or one of their end users, and recalling them for a model."""

from collections.abc import Iterable

from runs_app.conf import app_settings
from runs_app.models import Memory
from runs_app.models.memories import LONGEST
from sessions_app.db.statements import Prepared
from sessions_app.text import clean

_LATEST = Prepared(
    lambda owner_id, end_user, session_id: (
        Memory.objects.filter(owner=owner_id, end_user=end_user)
        .exclude(session=session_id)
        .order_by("-created_at")
        .values_list("text")
    )[:500],
    int,
    str,
    str,
)


def learn(owner_id: int, session_id: str, facts: Iterable[str], end_user: str = "") -> int:
    """Keep the facts that are new, and return how many those are."""
    count = 0
    for fact in facts:
        text = " ".join(clean(fact).split())[:LONGEST]
        if text and not Memory.objects.filter(owner=owner_id, end_user=end_user, text__iexact=text).exists():
            Memory.objects.create(owner_id=owner_id, end_user=end_user, session_id=session_id, text=text)
            count += 1
    return count


def facts(owner_id: int, except_session: str = "", end_user: str = "") -> list[str]:
    """The latest facts that fit the limit, oldest first."""
    found, room = [], app_settings.AGENTSITE_MAX_RECALL_CHARACTERS
    for (text,) in _LATEST.all(owner_id, end_user, except_session):
        if (room := room - len(text) - len("- \n")) < 0:
            break
        found.append(text)
    return found[::-1]
