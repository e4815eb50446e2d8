"""Each reads the `snapshot` that its query names, and else the session's latest."""

import json
import posixpath

from django.http import Http404, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.http import content_disposition_header, urlencode

from agentsite.dashboard import session_context
from agentsite.dashboard.decorators import AuthenticatedRequest, action, page, read, require
from agentsite.dashboard.forms import DeletionForm
from agentsite.dashboard.workspace import archive, browsing, changes, uploads
from agentsite.http import downloads
from runs_app import access, media
from runs_app.access import may_write
from runs_app.actions import workspaces
from runs_app.models import ToolCall
from sessions_app import blobs, files, state, tree
from sessions_app.errors import Conflict
from sessions_app.models import Session, Snapshot
from sessions_app.text import clean, decode

LONGEST_SHOWN = 200_000


@page
def browse(request: AuthenticatedRequest, session_id: str) -> HttpResponse:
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
        "state": document[:LONGEST_SHOWN],
        "state_is_cut": len(document) > LONGEST_SHOWN,
    }
    return render(request, "agentsite/workspace/listing.html", context | session_context.rights(request.user, session))


@page
def view(request: AuthenticatedRequest, session_id: str) -> HttpResponse:
    session, snapshot = _place(request, session_id)
    path = _asked(request, "path")
    data = _content(request, snapshot, path)
    kind = media.media_type(data)
    text = decoded.text if kind == media.TEXT and (decoded := decode(data)) else None
    language = posixpath.splitext(path)[1].removeprefix(".").lower()
    context = {
        "path": path,
        "size": len(data),
        "query": urlencode({"snapshot": snapshot.id, "path": path, "attached": _asked(request, "attached")}),
        "is_picture": kind in browsing.PICTURES,
        "is_binary": text is None,
        "code": (text or "")[:LONGEST_SHOWN],
        "language": language,
        "is_cut": len(text or "") > LONGEST_SHOWN,
        "is_current": snapshot.id == session.tip_id,
    }
    return render(request, "agentsite/workspace/file.html", context | session_context.rights(request.user, session))


@page
def download(request: AuthenticatedRequest, session_id: str) -> HttpResponse:
    path = _asked(request, "path")
    return downloads.inert(HttpResponse(_content(request, _place(request, session_id)[1], path)), path)


@page
def image(request: AuthenticatedRequest, session_id: str) -> HttpResponse:
    """Serve a file for the browser to show, if its content is an image in a format that can run nothing."""
    path = _asked(request, "path")
    data = _content(request, _place(request, session_id)[1], path)
    if (kind := media.media_type(data)) not in browsing.PICTURES:
        return HttpResponse("That file is no image that a browser shows.", "text/plain", status=415)
    response = downloads.inert(HttpResponse(data), path, kind)
    response["Content-Disposition"] = content_disposition_header(False, posixpath.basename(path)) or "inline"
    return response


@page
def download_all(request: AuthenticatedRequest, session_id: str) -> StreamingHttpResponse:
    snapshot = _place(request, session_id)[1]
    chunks = archive.zipped(files.listing(snapshot.files_id), snapshot.created_at)
    return downloads.inert(StreamingHttpResponse(chunks), f"workspace-{snapshot.id}.zip", "application/zip")


@page
def diff(request: AuthenticatedRequest, session_id: str) -> HttpResponse:
    session, snapshot = _place(request, session_id)
    before = files.listing(snapshot.parent.files_id if snapshot.parent else None)
    shown, left_out = changes.between(before, files.listing(snapshot.files_id), _asked(request, "past"))
    context = {"session": session, "snapshot": snapshot, "changes": shown, "left_out": left_out}
    return render(request, "agentsite/workspace/diff.html", context)


@action
def upload(request: AuthenticatedRequest, session_id: str) -> None:
    require(may_write, request, session_id)
    workspaces.put_files(session_id, {each.path: files.Content(each.data) for each in uploads.unpack(request)})


@action
def delete(request: AuthenticatedRequest, session_id: str) -> None:
    """Delete a file or a folder, if it still holds what the page showed."""
    session, asked = require(may_write, request, session_id), read(DeletionForm, request)
    held = browsing.under(files.listing(session_context.tip(session).files_id), asked["path"])
    if held and browsing.version(held) != asked["version"]:
        raise Conflict("file_changed", f"{asked['path']} has changed since this page showed it. Nothing was deleted.")
    workspaces.delete_files(session_id, [asked["path"]])


def _asked(request: AuthenticatedRequest, name: str) -> str:
    return clean(request.GET.get(name, ""))


def _place(request: AuthenticatedRequest, session_id: str) -> tuple[Session, Snapshot]:
    session = get_object_or_404(access.readable_sessions(request.user), id=session_id)
    wanted = _asked(request, "snapshot") or session.tip_id
    return session, get_object_or_404(tree.snapshots(session, with_open=True), id=wanted)


def _content(request: AuthenticatedRequest, snapshot: Snapshot, path: str) -> bytes:
    """Read a file of the snapshot.

    With `attached`, the file of that digest from one of the snapshot's messages, or from a held result.
    """
    if wanted := _asked(request, "attached"):
        held = ToolCall.objects.filter(session=snapshot.session_id, turn__snapshot=snapshot, status="waiting")
        groups = [*snapshot.messages.values_list("parts", flat=True), *held.values_list("withheld_parts", flat=True)]
        digest = wanted if any(part.get("digest") == wanted for parts in groups for part in parts) else None
    else:
        digest = file.digest if (file := files.find(snapshot.files_id, path)) else None
    if digest is None:
        raise Http404
    return blobs.read(digest)
