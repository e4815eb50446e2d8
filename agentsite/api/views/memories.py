from typing import TypedDict

from rest_framework.request import Request
from rest_framework.response import Response

from agentsite.api.fields import Body, EndUserName, Query, Text
from agentsite.api.schema import extend_schema, serializer_for
from agentsite.api.views.owned import Owned, documented
from runs_app.actions import memories
from runs_app.models import Memory
from sessions_app.payloads import timestamp


class MemoryBody(Body):
    table = Memory
    text = Text()
    end_user = EndUserName(required=False, allow_null=True, help_text="Whom it is about. Null: you.")


class MemoryQuery(Query):
    end_user = EndUserName(required=False, help_text="Lists theirs in the place of yours.")


class MemoryShape(TypedDict):
    id: str
    text: str
    end_user: str | None
    session: str | None
    created_at: str


def _memory(row: Memory) -> MemoryShape:
    return {
        "id": row.id,
        "text": row.text,
        "end_user": row.end_user or None,
        "session": row.session_id,
        "created_at": timestamp(row.created_at),
    }


MemoryOut = serializer_for(_memory)


@documented(MemoryBody, MemoryOut)
class Memories(Owned[Memory]):
    """The lasting facts that the caller's sessions are told, or those of one of their end users."""

    queryset = Memory.objects.all()
    serializer_class, body_class = MemoryOut, MemoryBody

    @extend_schema(parameters=[MemoryQuery])
    def list(self, request: Request) -> Response:
        return self.page(self.get_queryset().filter(end_user=self.query(MemoryQuery).get("end_user", "")), MemoryOut)

    def save(self, row: Memory) -> MemoryShape:
        row.end_user = row.end_user or ""
        return _memory(memories.save(row))

    def remove(self, row: Memory) -> None:
        memories.delete(row)
