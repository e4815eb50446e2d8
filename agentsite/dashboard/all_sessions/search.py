"""Search across titles and messages, and among all the matches of one session."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import F, QuerySet, Value, Window
from django.db.models.functions import RowNumber
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from agentsite.dashboard import listing
from agentsite.dashboard.decorators import AuthenticatedRequest, page
from agentsite.dashboard.paging import page_of, reach
from agentsite.dashboard.teams import switcher
from agentsite.dashboard.teams.selection import Selection
from runs_app import access
from sessions_app import tree
from sessions_app.models import Message, Session
from sessions_app.search import queries, words
from sessions_app.text import clean

PAGE = 15
SNIPPETS = 3
MATCHES_A_PAGE = 50
COLUMNS = ("id", "role", "text", "snapshot", "snapshot__depth", "snapshot__created_at", "found_in")


@dataclass
class Hit:
    """A message that matches. It is `off_branch` if a rewind or an edit has left it behind."""

    id: int
    role: str
    pieces: list[tuple[str, bool]]
    snapshot_id: str
    depth: int
    at: datetime
    off_branch: bool = False


@page
def show(request: AuthenticatedRequest) -> HttpResponse:
    project = switcher.pinned(request)
    query, selection = _query(request), Selection.of(request.user, request.GET, project)
    context = selection.context() | {"query": query}
    if query:
        among, most = selection.sessions(), reach(request.GET, PAGE)
        found = listing.described(queries.sessions(among, query, most, scattered=selection.is_scattered))
        context["page"] = shown = page_of(found.order_by("-created_at", "-id"), request.GET, PAGE)
        hits = _hits(shown.rows, query, _latest_matches(shown.rows, query))
        context["results"] = [(row, _marked(listing.name(row), query), hits[row.id]) for row in shown.rows]
        context["snippets"] = SNIPPETS
    return render(request, "agentsite/all_sessions/search.html", context)


@page
def in_session(request: AuthenticatedRequest, session_id: str) -> HttpResponse:
    """List all of a session's matches, the latest first."""
    session = get_object_or_404(listing.described(access.readable_sessions(request.user)), id=session_id)
    query = _query(request)
    matches = queries.in_session(session, query)
    shown = page_of(_rows(matches, session), request.GET, MATCHES_A_PAGE)
    hits = _hits([session], query, shown.rows)[session.id]
    context = {"session": session, "query": query, "page": shown, "hits": hits[::-1], "count": matches.count()}
    return render(request, "agentsite/all_sessions/matches.html", context)


def _query(request: AuthenticatedRequest) -> str:
    return clean(request.GET.get("q", "")).strip()[:200]


def _rows(matches: QuerySet[Message], session: Session) -> QuerySet[Any]:
    return matches.annotate(found_in=Value(session.id)).values_list(*COLUMNS)


def _latest_matches(sessions: list[Session], query: str) -> list[tuple[Any, ...]]:
    """The latest matches of each session. Those of a fork include what it inherited."""
    rows: list[tuple[Any, ...]] = []
    if roots := [session for session in sessions if not session.forked_from_id]:
        place = Window(RowNumber(), partition_by="snapshot__session", order_by="-id")
        own = queries.messages(query, Message.objects.filter(snapshot__session__in=roots))
        latest = own.annotate(found_in=F("snapshot__session"), place=place).filter(place__lte=SNIPPETS)
        rows += latest.values_list(*COLUMNS)
    of_forks = [
        _rows(Message.objects.filter(id__in=queries.in_session(session, query).values("id")[:SNIPPETS]), session)
        for session in sessions
        if session.forked_from_id
    ]
    if of_forks:
        rows += of_forks[0].union(*of_forks[1:], all=True)
    return rows


def _hits(sessions: list[Session], query: str, rows: list[tuple[Any, ...]]) -> defaultdict[str, list[Hit]]:
    """The rows by session, oldest first."""
    hits = defaultdict(list)
    for message_id, role, text, snapshot_id, depth, at, session_id in sorted(rows):
        hits[session_id].append(Hit(message_id, role, words.snippet(text, query), snapshot_id, depth, at))
    branches = [_on_branch(session, hits[session.id]) for session in sessions if hits[session.id]]
    current = set(branches[0].union(*branches[1:], all=True)) if branches else set()
    for session_id, found in hits.items():
        for hit in found:
            hit.off_branch = (hit.snapshot_id, session_id) not in current
    return hits


def _on_branch(session: Session, hits: list[Hit]) -> QuerySet[Any]:
    """Those of the hits' snapshots that lead to where the session stands, each with the session's id."""
    branch = tree.branch(session.tip_id, min(hit.depth for hit in hits)).order_by()
    return branch.filter(id__in=[hit.snapshot_id for hit in hits]).values_list("id", Value(session.id))


def _marked(title: str, query: str) -> list[tuple[str, bool]]:
    """Mark the matching words of a whole title. A snippet would cut off the start of a title whose match comes late."""
    wanted = words.terms(query)
    return [(word, bool(words.terms(word) & wanted)) for word in title.split()]
