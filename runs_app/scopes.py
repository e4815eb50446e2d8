"""Reading whom a run serves."""

from collections.abc import Mapping
from typing import Any

from runs_app.models import Run, Setup
from runs_app.tools.scope import RunScope
from sessions_app.models import Session


def of(session: Session, setup: Setup, options: Mapping[str, Any], *, taken_over: bool = False) -> RunScope:
    """Return the scope of a run with these options. One that a colleague sent gets no secrets."""
    top = session
    while top.source == Session.Source.SUBAGENT and top.parent:
        top = top.parent
    context = setup.context | options.get("context", {})
    secrets = {} if taken_over else setup.encrypted_secrets
    isolated = bool(options.get("isolated"))
    return RunScope(session.end_user or None, context, top.metadata, secrets, isolated=isolated, taken_over=taken_over)


def read(session: Session, run_id: str | None) -> RunScope:
    """Return the scope of one of the session's runs, or without one the session's own."""
    options, author_id = Run.objects.values_list("options", "author").get(id=run_id) if run_id else ({}, None)
    return of(session, Setup.objects.get(session=session), options, taken_over=author_id is not None)
