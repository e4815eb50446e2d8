"""Search across titles and messages."""

from collections import defaultdict
from typing import Any

from django.db.models import F, Value, Window
from django.db.models.functions import RowNumber
from django.http import HttpResponse
from django.shortcuts import render

from agentsite.dashboard import listing
from agentsite.dashboard.paging import page_of, reach
from agentsite.dashboard.views.doors import Request, page
from sessions_app import search, words
from sessions_app.models import Message, Session
from sessions_app.models.session import may_review
from sessions_app.text import clean

PAGE = 15
SNIPPETS = 3
COLUMNS = ("id", "role", "text", "found_in")


@page
def show(request: Request) -> HttpResponse:
    query, reviewer = clean(request.GET.get("q", "")).strip()[:200], may_review(request.user)
    everyone = reviewer and bool(request.GET.get("all"))
    context: dict[str, Any] = {"query": query, "everyone": everyone, "may_review": reviewer}
    if query:
        among = Session.objects.all() if everyone else Session.objects.filter(owner=request.user)
        found = listing.described(search.sessions(among, query, reach(request.GET, PAGE)))
        context["page"] = shown = page_of(found.order_by("-created_at", "-id"), request.GET, PAGE)
        hits = _hits(shown.rows, query)
        context["results"] = [(row, _marked(listing.name(row), query), hits[row.id]) for row in shown.rows]
    return render(request, "fleet/search.html", context)


def _hits(sessions: list[Session], query: str) -> defaultdict[str, list[dict[str, Any]]]:
    """The latest matches of each session. A fork with none of its own shows those that it inherited."""
    if not sessions:
        return defaultdict(list)
    place = Window(RowNumber(), partition_by="snapshot__session", order_by="-id")
    own = search.messages(query, Message.objects.filter(snapshot__session__in=sessions))
    latest = own.annotate(found_in=F("snapshot__session"), place=place).filter(place__lte=SNIPPETS)
    rows = list(latest.values_list(*COLUMNS))
    matched = {row[-1] for row in rows}
    inherited = [
        Message.objects.filter(id__in=search.in_session(session, query).values("id")[:SNIPPETS])
        .annotate(found_in=Value(session.id))
        .values_list(*COLUMNS)
        for session in sessions
        if session.forked_from_id and session.id not in matched
    ]
    if inherited:
        rows += inherited[0].union(*inherited[1:], all=True)
    hits = defaultdict(list)
    for message_id, role, text, session_id in sorted(rows):
        hits[session_id].append({"id": message_id, "role": role, "pieces": words.snippet(text, query)})
    return hits


def _marked(title: str, query: str) -> list[tuple[str, bool]]:
    """A snippet would cut off the start of a title whose match comes late."""
    wanted = words.terms(query)
    return [(word, bool(words.terms(word) & wanted)) for word in title.split()]
