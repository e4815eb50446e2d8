"""Reading whom a run serves."""

from runs_app.models import Run, Setup
from runs_app.models.runs import RunOptions
from runs_app.tools.scope import RunScope
from sessions_app.models import Session


def of(session: Session, setup: Setup, run: Run | None) -> RunScope:
    """Return the scope of one of the session's runs, or without one the session's own."""
    options: RunOptions = run.options if run else {}
    taken_over = bool(run and run.is_taken_over)
    top = session
    while top.source == Session.Source.SUBAGENT and top.parent:
        top = top.parent
    context = setup.context | options.get("context", {})
    secrets = {} if taken_over else setup.encrypted_secrets
    isolated = bool(options.get("isolated"))
    return RunScope(session.end_user or None, context, top.metadata, secrets, isolated=isolated, taken_over=taken_over)


def read(session: Session, run_id: str | None) -> RunScope:
    """Like `of`, for a caller who has not read the rows."""
    run = Run.objects.only("options", "author").get(id=run_id) if run_id else None
    return of(session, Setup.objects.get(session=session), run)
