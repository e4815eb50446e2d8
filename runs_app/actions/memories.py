"""Actions on what is remembered of a user."""

from collections.abc import Iterable

from django.conf import settings
from django.core.exceptions import ValidationError

from runs_app.models import Memory
from runs_app.models.memories import LONGEST
from sessions_app.statements import Prepared
from sessions_app.text import clean

_LATEST = Prepared(
    lambda owner_id, session_id: (
        Memory.objects.filter(owner=owner_id).exclude(session=session_id).order_by("-created_at").values_list("text")
    )[:500],
    int,
    str,
)


def save(memory: Memory) -> Memory:
    memory.text = " ".join(clean(memory.text).split())
    if not memory.text:
        raise ValidationError({"text": "Write the fact."})
    memory.full_clean()
    memory.save()
    return memory


def delete(memory: Memory) -> None:
    memory.delete()


def learn(owner_id: int, session_id: str, facts: Iterable[str]) -> int:
    """Keep the facts that are new, and return how many those are."""
    count = 0
    for fact in facts:
        text = " ".join(clean(fact).split())[:LONGEST]
        if text and not Memory.objects.filter(owner=owner_id, text__iexact=text).exists():
            Memory.objects.create(owner_id=owner_id, session_id=session_id, text=text)
            count += 1
    return count


def recall(owner_id: int, except_session: str = "") -> list[str]:
    """The latest facts that fit the limit, oldest first."""
    facts, room = [], settings.AGENTSITE_MAX_RECALL_CHARACTERS
    for (text,) in _LATEST.all(owner_id, except_session):
        if (room := room - len(text) - len("- \n")) < 0:
            break
        facts.append(text)
    return facts[::-1]
