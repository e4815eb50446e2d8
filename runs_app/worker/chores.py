"""Short jobs that fall due with time, or that a process left undone when it died. Any worker may do any of them."""

from collections.abc import Callable, Iterator
from functools import partial

from django.utils import timezone

from runs_app.actions import decisions
from runs_app.engine import subagents
from runs_app.models import Run, ToolCall

BATCH = 100


def due() -> Iterator[Callable[[], object]]:
    """Each job checks again, under its lock, that it is still to be done."""
    for call_id in ToolCall.objects.filter(expires_at__lte=timezone.now()).values_list("id", flat=True)[:BATCH]:
        yield partial(decisions.expire, call_id)
    for run_id in Run.objects.filter(unreported=True).values_list("id", flat=True)[:BATCH]:
        yield partial(subagents.report, run_id)
