"""Actions for a client that keeps its own history, and sends its options anew with each request."""

from collections.abc import Mapping, Sequence
from typing import cast

from runs_app.actions import client_tools
from runs_app.actions.run_requests import RunRequest
from runs_app.actions.sessions import require_idle, require_open
from runs_app.engine import plan, seeding
from runs_app.models import Run
from runs_app.models.runs import RunOptions
from sessions_app.changes import changing
from sessions_app.models import Snapshot


def replace_options(run: Run, request: RunRequest) -> None:
    """Give a waiting run, or a queued retry, the request's instructions, tools, schema and settings.

    A request takes away nothing that its sender cannot give: the context, the bounds of an end user's token, and in an
    end user's request the owner's instructions and settings. A colleague's run keeps all of its own.
    """
    kept = {"context", "token_agents", "isolated", *(("instructions", "settings") if request.token_agents else ())}
    with changing(run.session_id):
        run = Run.objects.get(id=run.id)
        options = {name: value for name, value in run.options.items() if name in kept} | dict(request.options())
        is_queued_retry = run.status == Run.Status.QUEUED and run.retry_of_id
        if (run.status == Run.Status.WAITING or is_queued_retry) and options != run.options and not run.is_taken_over:
            client_tools.require_distinct(plan.for_run(run).agent, request.client_tools)
            run.options = cast(RunOptions, options)
            run.save_changes()


def add_history(session_id: str, messages: Sequence[seeding.PastMessage]) -> None:
    """Put messages that no run here wrote on top of an idle session's head."""
    with changing(session_id) as change:
        require_open(change.session)
        require_idle(change.session)
        seeding.add_messages(change, messages)
        change.emit("session.updated", {"head": change.session.head_id})


def repeat_turn(session_id: str, original: Snapshot, results: Mapping[str, str]) -> None:
    """Put a copy of a turn on top of an idle session's head, with other results for these calls."""
    with changing(session_id) as change:
        require_open(change.session)
        require_idle(change.session)
        seeding.repeat_turn(change, original, results)
        change.emit("session.updated", {"head": change.session.head_id})
