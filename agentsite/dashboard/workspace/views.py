"""Each reads the `snapshot` that its query names, and else the session's latest."""

import json
import posixpath

from django.http import Http404, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, render

from agentsite import downloads
from agentsite.dashboard import markdown, surroundings
from agentsite.dashboard.views.doors import Request, action, page, require
from agentsite.dashboard.workspace import archive, browsing, changes, uploads
from runs_app.access import may_write
from runs_app.actions import sessions
from sessions_app import blobs, files, state, tree
from sessions_app.models import Session, Snapshot
from sessions_app.text import clean

LONGEST_SHOWN = 200_000


@page
def browse(request: Request, session_id: str) -> HttpResponse:
    session, snapshot = _place(request, session_id)
    listing, rows = files.listing(snapshot.files_id), _asked(request, "rows")
    limit = int(rows) if rows.isdecimal() and len(rows) < 7 else browsing.ROWS
    folder, words = browsing.nearest_folder(listing, _asked(request, "folder")), _asked(request, "q").strip()
    entries = browsing.matches(listing, words) if words else browsing.children(listing, folder)
    document = json.dumps(held, indent=2, ensure_ascii=False) if (held := state.read(snapshot.state_id)) else ""
    context = {
        "snapshot": snapshot,
        "pinned": bool(_asked(request, "snapshot")),
        "count": len(listing),
        "size": sum(file.size for file in listing.values()),
        "words": words,
        "trail": [] if words else browsing.trail(folder),
        "entries": entries[:limit],
        "left_out": max(0, len(entries) - limit),
        "more_rows": limit + browsing.ROWS,
        "state": document and markdown.highlight(document[:LONGEST_SHOWN], "json"),
        "state_is_cut": len(document) > LONGEST_SHOWN,
    }
    return render(request, "workspace/listing.html", context | surroundings.rights(request.user, session))


@page
def view(request: Request, session_id: str) -> HttpResponse:
    session, snapshot = _place(request, session_id)
    path = _asked(request, "path")
    data = _content(request, snapshot, path)
    text = _as_text(data)
    language = posixpath.splitext(path)[1].removeprefix(".").lower()
    context = {
        "path": path,
        "size": len(data),
        "query": request.GET.urlencode(),
        "is_binary": text is None,
        "code": markdown.highlight(text[:LONGEST_SHOWN], language) if text else "",
        "is_cut": len(text or "") > LONGEST_SHOWN,
        "is_current": snapshot.id == session.tip_id,
    }
    return render(request, "workspace/file.html", context | surroundings.rights(request.user, session))


@page
def download(request: Request, session_id: str) -> HttpResponse:
    path = _asked(request, "path")
    return downloads.inert(HttpResponse(_content(request, _place(request, session_id)[1], path)), path)


@page
def download_all(request: Request, session_id: str) -> StreamingHttpResponse:
    snapshot = _place(request, session_id)[1]
    chunks = archive.zipped(files.listing(snapshot.files_id), snapshot.created_at)
    return downloads.inert(StreamingHttpResponse(chunks), f"workspace-{snapshot.id}.zip", "application/zip")


@page
def diff(request: Request, session_id: str) -> HttpResponse:
    session, snapshot = _place(request, session_id)
    before = files.listing(snapshot.parent.files_id if snapshot.parent else None)
    shown, left_out = changes.between(before, files.listing(snapshot.files_id), _asked(request, "past"))
    context = {"session": session, "snapshot": snapshot, "changes": shown, "left_out": left_out}
    return render(request, "workspace/diff.html", context)


@action
def upload(request: Request, session_id: str) -> None:
    require(may_write, request, session_id)
    sessions.put_files(session_id, {each.path: files.Content(each.data) for each in uploads.unpack(request)})


def _asked(request: Request, name: str) -> str:
    return clean(request.GET.get(name, ""))


def _as_text(data: bytes) -> str | None:
    try:
        return None if b"\0" in data else data.decode()
    except UnicodeDecodeError:
        return None


def _place(request: Request, session_id: str) -> tuple[Session, Snapshot]:
    session = get_object_or_404(Session.objects.readable_by(request.user), id=session_id)
    wanted = _asked(request, "snapshot") or session.tip_id
    return session, get_object_or_404(tree.snapshots(session, with_open=True), id=wanted)


def _content(request: Request, snapshot: Snapshot, path: str) -> bytes:
    """With `attached`, the file as it was sent with the snapshot's message, which may have waited in the queue."""
    if "attached" in request.GET:
        parts = [part for message in snapshot.messages.all() for part in message.parts if part["type"] == "file"]
        digest = next((part["digest"] for part in parts if part["path"] == path), None)
    else:
        digest = file.digest if (file := files.find(snapshot.files_id, path)) else None
    if digest is None:
        raise Http404
    return blobs.read(digest)
