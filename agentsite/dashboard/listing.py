"""The list of sessions."""

from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery, TextField
from django.db.models.functions import Coalesce, Left
from django.http import QueryDict
from django.utils.http import urlencode

from agentsite.dashboard import end_users
from agentsite.dashboard.paging import page_of, reach
from agentsite.dashboard.teams.selection import Selection
from runs_app import access, usage
from runs_app.models import Run
from runs_app.models.runs import GIT_MODES
from sessions_app.models import Project, Session
from sessions_app.models.session import of_end_user
from sessions_app.search import queries
from sessions_app.text import clean
from sessions_app.users import User

PAGE = 30
OPENING = 120
ORDER = ("-updated_at", "-id")


def context(user: User, query: QueryDict, project: Project | None = None) -> dict[str, Any]:
    """Build one page of the session list, as `q`, `end_user`, `page`, `all` and `shared` ask for it."""
    selection, words, end_user = Selection.of(user, query, project), _words(query), end_users.asked(query)
    found = _matching(selection, query, reach(query, PAGE))
    page = page_of(described(found).order_by(*ORDER), query, PAGE)
    kept = selection.query | {name: value for name, value in {"q": words, "end_user": end_user}.items() if value}
    spent = usage.of_sessions([session.id for session in page.rows])
    return selection.context() | {
        "sessions": [(session, spent[session.id]) for session in page.rows],
        "awaiting_client": end_users.awaiting_client(page.rows),
        "in_projects": project is None and any(session.project_id for session in page.rows),
        "may_start": project is None or access.may_start_in(user, project.pk),
        "words": words,
        "end_user": end_user,
        "others_hidden": bool(end_user) and not selection.everyone and selection.has_colleagues(),
        "unfiltered": urlencode(selection.query),
        "here": urlencode(kept | {"page": page.newer + 1}),
        "newer": urlencode(kept | {"page": page.newer}) if page.newer else "",
        "older": urlencode(kept | {"page": page.older}) if page.older else "",
    }


def matching(user: User, query: QueryDict, project: Project | None, most: int) -> QuerySet[Session]:
    """Return the sessions that the list has for this address. Beyond the first `most` by ORDER, some may be missing."""
    return _matching(Selection.of(user, query, project), query, most)


def described(sessions: QuerySet[Session]) -> QuerySet[Session]:
    """Add each session's owner, project, agent and model, and the `opening` words that stand in for a missing title."""
    opening = Coalesce(_first_input("parent"), _first_input("id"), output_field=TextField())
    related = sessions.select_related("owner", "project", "setup__model", "setup__agent__model")
    return related.defer("metadata").annotate(opening=opening)


def name(session: Session) -> str:
    return session.title or " ".join((getattr(session, "opening", "") or "").split()) or "New session"


def _words(query: QueryDict) -> str:
    return clean(query.get("q", "")).strip()[:200]


def _matching(selection: Selection, query: QueryDict, most: int) -> QuerySet[Session]:
    found = selection.sessions()
    if not selection.shared:  # A subagent's session can be shared by itself.
        found = found.exclude(source=Session.Source.SUBAGENT)
    else:
        found = found.filter(shares__user=selection.user)
    if end_user := end_users.asked(query):
        found = found.filter(of_end_user(end_user))
    if words := _words(query):
        return queries.sessions(found, words, most, ORDER, scattered=selection.is_scattered)
    if selection.is_scattered and not end_user:
        return Session.objects.filter(id__in=queries.latest_scattered(found, ORDER, most))
    return found


def _first_input(session: str) -> Coalesce:
    """A clone or a push names a session only until somebody writes to it."""
    runs = Run.objects.filter(session=OuterRef(session)).order_by("seq")
    starts = runs.values(start=Left(Coalesce("prompt__text", "pending_input"), OPENING))
    return Coalesce(Subquery(starts.exclude(mode__in=GIT_MODES)[:1]), Subquery(starts[:1]), output_field=TextField())
