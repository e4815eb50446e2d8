"""What a session waits for. Its own frames do not tell of its subagents' calls, so a watcher has to ask."""

from django.db.models import QuerySet

from runs_app.models import Run, ToolCall


def waiting_calls(session_id: str) -> QuerySet[ToolCall]:
    """Return the calls that wait for a person or a client, in the session and in its subagents, oldest first.

    It finds the runs at once, level by level. In one statement, SQLite would walk all of the site's waiting calls.
    """
    unended = Run.objects.filter(ended_at=None).values_list("id", flat=True)
    run_ids = level = list(unended.filter(session=session_id))
    while level := level and list(unended.filter(parent_call__in=ToolCall.objects.filter(run__in=level))):
        run_ids = run_ids + level
    # Not `status=waiting`, whose index SQLite would prefer to that of the runs.
    others = [status for status in ToolCall.Status.values if status != ToolCall.Status.WAITING]
    waiting = ToolCall.objects.filter(run__in=run_ids).exclude(status__in=others)
    return waiting.exclude(waiting_for=ToolCall.Wait.SUBAGENT).order_by("created_at", "index", "id")
