from typing import TypedDict

from agentsite.api.fields import Body, Text
from agentsite.api.schema import serializer_for
from agentsite.api.views.owned import Owned, documented
from runs_app.actions import memories
from runs_app.models import Memory
from sessions_app.payloads import timestamp


class MemoryBody(Body):
    table = Memory
    text = Text()


class MemoryShape(TypedDict):
    id: str
    text: str
    session: str | None
    created_at: str


def _memory(row: Memory) -> MemoryShape:
    return {"id": row.id, "text": row.text, "session": row.session_id, "created_at": timestamp(row.created_at)}


MemoryOut = serializer_for(_memory)


@documented(MemoryBody, MemoryOut)
class Memories(Owned[Memory]):
    """The lasting facts that the caller's sessions are told."""

    queryset = Memory.objects.all()
    serializer_class, body_class = MemoryOut, MemoryBody

    def save(self, row: Memory) -> MemoryShape:
        return _memory(memories.save(row))

    def remove(self, row: Memory) -> None:
        memories.delete(row)
