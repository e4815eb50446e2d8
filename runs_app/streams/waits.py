"""What a session waits for. Its own frames do not tell of its subagents' calls, so a watcher has to ask."""

from django.db.models import Q, QuerySet

from runs_app.models import ToolCall


def waiting_calls(session_id: str) -> QuerySet[ToolCall]:
    """Return the calls that wait for a person or a client, in the session and in its subagents, oldest first."""
    within = (
        Q(session=session_id)
        | Q(run__parent_call__session=session_id)
        | Q(run__parent_call__run__parent_call__session=session_id)
    )
    waiting = ToolCall.objects.filter(within, status=ToolCall.Status.WAITING)
    return waiting.exclude(waiting_for=ToolCall.Wait.SUBAGENT).order_by("created_at", "index", "id")
