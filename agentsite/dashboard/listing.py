"""The list of sessions."""

from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery, TextField
from django.db.models.functions import Coalesce, Left
from django.http import QueryDict
from django.utils.http import urlencode

from agentsite.dashboard import end_users
from agentsite.dashboard.paging import page_of, reach
from runs_app import access, usage
from runs_app.models import Run
from runs_app.models.runs import GIT_MODES
from sessions_app.models import Session
from sessions_app.models.session import of_end_user
from sessions_app.search import queries
from sessions_app.text import clean
from sessions_app.users import User

PAGE = 30
OPENING = 120
ORDER = ("-updated_at", "-id")


def context(user: User, query: QueryDict) -> dict[str, Any]:
    """Build one page of the session list, as `q`, `end_user`, `page` and `all` ask for it."""
    words = clean(query.get("q", "")).strip()[:200]
    everyone = bool(query.get("all")) and access.may_review(user)
    found: QuerySet[Session] = access.readable_sessions(user) if everyone else Session.objects.filter(owner=user)
    found = found.exclude(source=Session.Source.SUBAGENT)
    if end_user := end_users.asked(query):
        found = found.filter(of_end_user(end_user))
    found = queries.sessions(found, words, reach(query, PAGE), ORDER) if words else found
    page = page_of(described(found).order_by(*ORDER), query, PAGE)
    filters = {"q": words, "end_user": end_user, "all": "1" * everyone}
    kept = {name: value for name, value in filters.items() if value}
    spent = usage.of_sessions([session.id for session in page.rows])
    return {
        "sessions": [(session, spent[session.id]) for session in page.rows],
        "awaiting_client": end_users.awaiting_client(page.rows),
        "words": words,
        "end_user": end_user,
        "everyone": everyone,
        "others_hidden": bool(end_user) and not everyone and access.may_review(user),
        "here": urlencode(kept | {"page": page.newer + 1}),
        "newer": urlencode(kept | {"page": page.newer}) if page.newer else "",
        "older": urlencode(kept | {"page": page.older}) if page.older else "",
    }


def described(sessions: QuerySet[Session]) -> QuerySet[Session]:
    """Add each session's owner, agent and model, and the `opening` words that stand in for a missing title."""
    opening = Coalesce(_first_input("parent"), _first_input("id"), output_field=TextField())
    related = sessions.select_related("owner", "setup__model", "setup__agent__model")
    return related.defer("metadata").annotate(opening=opening)


def name(session: Session) -> str:
    return session.title or " ".join((getattr(session, "opening", "") or "").split()) or "New session"


def _first_input(session: str) -> Coalesce:
    """A clone or a push names a session only until somebody writes to it."""
    runs = Run.objects.filter(session=OuterRef(session)).order_by("seq")
    starts = runs.values(start=Left(Coalesce("prompt__text", "pending_input"), OPENING))
    return Coalesce(Subquery(starts.exclude(mode__in=GIT_MODES)[:1]), Subquery(starts[:1]), output_field=TextField())
