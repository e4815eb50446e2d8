"""Actions on what is remembered of a user."""

from django.core.exceptions import ValidationError

from runs_app import audit
from runs_app.models import Memory
from sessions_app.text import clean


def save(memory: Memory) -> Memory:
    memory.text = " ".join(clean(memory.text).split())
    if not memory.text:
        raise ValidationError({"text": "Write the fact."})
    memory.full_clean()
    memory.save()
    return memory


def delete(memory: Memory) -> None:
    with audit.deleting("memory", memory):
        memory.delete()
