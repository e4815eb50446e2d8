"""Each reads the `snapshot` that its query names, and else the session's latest."""

import codecs
import json
import posixpath
import re

from django.http import Http404, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.http import content_disposition_header, urlencode

from agentsite.dashboard import session_context
from agentsite.dashboard.decorators import AuthenticatedRequest, action, page, read, require
from agentsite.dashboard.forms import DeletionForm
from agentsite.dashboard.workspace import browsing, changes, uploads
from agentsite.http import downloads
from runs_app import access, audit, media
from runs_app.access import may_write
from runs_app.actions import workspaces
from runs_app.models import ToolCall
from sessions_app import archives, blobs, files, state, tree
from sessions_app.errors import Conflict
from sessions_app.models import Session, Snapshot
from sessions_app.text import clean, decode

LONGEST_SHOWN = 200_000


@page
def browse(request: AuthenticatedRequest, session_id: str) -> HttpResponse:
    session, snapshot = _place(request, session_id)
    listing, rows = files.entries(snapshot.files_id), _asked(request, "rows")
    limit = int(rows) if rows.isdecimal() and len(rows) < 7 else browsing.ROWS
    folder, words = browsing.nearest_folder(listing, _asked(request, "folder")), _asked(request, "q").strip()
    entries, found = browsing.matches(listing, words, limit) if words else browsing.children(listing, folder, limit)
    document = json.dumps(held, indent=2, ensure_ascii=False) if (held := state.read(snapshot.state_id)) else ""
    context = {
        "snapshot": snapshot,
        "pinned": bool(_asked(request, "snapshot")),
        "count": sum(path[-1] != "/" for path in listing),
        "is_empty": not listing,
        "size": sum(file.size for file in listing.values()),
        "words": words,
        "trail": [] if words else browsing.trail(folder),
        "entries": entries,
        "left_out": found - len(entries),
        "more_rows": limit + browsing.ROWS,
        "state": document[:LONGEST_SHOWN],
        "state_is_cut": len(document) > LONGEST_SHOWN,
    }
    return render(request, "agentsite/workspace/listing.html", context | session_context.rights(request.user, session))


@page
def view(request: AuthenticatedRequest, session_id: str) -> HttpResponse:
    session, snapshot = _place(request, session_id)
    path = _asked(request, "path")
    file = _file(request, snapshot, path)
    data = _start(file)
    kind = media.media_type(data)
    text = decoded.text if kind == media.TEXT and (decoded := decode(data)) else None
    language = posixpath.splitext(path)[1].removeprefix(".").lower()
    context = {
        "path": path,
        "size": file.size,
        "target": data.decode(errors="replace") if file.link else "",
        "query": urlencode({"snapshot": snapshot.id, "path": path, "attached": _asked(request, "attached")}),
        "is_picture": kind in browsing.PICTURES,
        "is_binary": text is None,
        "code": (text or "")[:LONGEST_SHOWN],
        "language": language,
        "is_cut": len(text or "") > LONGEST_SHOWN or len(data) < file.size,
        "is_current": snapshot.id == session.tip_id,
    }
    return render(request, "agentsite/workspace/file.html", context | session_context.rights(request.user, session))


@page
def download(request: AuthenticatedRequest, session_id: str) -> StreamingHttpResponse:
    path = _asked(request, "path")
    return downloads.inert(_streamed(_file(request, _place(request, session_id)[1], path)), path)


@page
def image(request: AuthenticatedRequest, session_id: str) -> HttpResponseBase:
    """Serve a file for the browser to show, if its content is an image in a format that can run nothing."""
    path = _asked(request, "path")
    file = _file(request, _place(request, session_id)[1], path)
    if (kind := media.media_type(_start(file))) not in browsing.PICTURES:
        return HttpResponse("That file is no image that a browser shows.", "text/plain", status=415)
    response = downloads.inert(_streamed(file), path, kind)
    response["Content-Disposition"] = content_disposition_header(False, posixpath.basename(path)) or "inline"
    return response


@page
def download_all(request: AuthenticatedRequest, session_id: str) -> StreamingHttpResponse:
    snapshot = _place(request, session_id)[1]
    chunks = archives.zipped(files.entries(snapshot.files_id), snapshot.created_at)
    audit.record_export("workspace", session_id, format="zip", snapshot=snapshot.id)
    return downloads.inert(StreamingHttpResponse(chunks), f"workspace-{snapshot.id}.zip", "application/zip")


@page
def diff(request: AuthenticatedRequest, session_id: str) -> HttpResponse:
    session, snapshot = _place(request, session_id)
    address, before_id = f"{request.path}?snapshot={snapshot.id}", snapshot.parent.files_id if snapshot.parent else None
    context = changes.context(before_id, snapshot.files_id, address, request.GET)
    return render(request, "agentsite/workspace/diff.html", context | {"session": session, "snapshot": snapshot})


@action
def upload(request: AuthenticatedRequest, session_id: str) -> HttpResponse:
    require(may_write, request, session_id)
    return HttpResponse(uploads.store(request, session_id), "text/plain; charset=utf-8")


@action
def delete(request: AuthenticatedRequest, session_id: str) -> None:
    """Delete a file or a folder, if it still holds what the page showed."""
    session, asked = require(may_write, request, session_id), read(DeletionForm, request)
    held = browsing.under(files.entries(session_context.tip(session).files_id), asked["path"])
    if held and browsing.version(held) != asked["version"]:
        raise Conflict("file_changed", f"{asked['path']} has changed since this page showed it. Nothing was deleted.")
    workspaces.delete_files(session_id, [asked["path"]])


def _asked(request: AuthenticatedRequest, name: str) -> str:
    return clean(request.GET.get(name, ""))


def _place(request: AuthenticatedRequest, session_id: str) -> tuple[Session, Snapshot]:
    session = get_object_or_404(access.readable_sessions(request.user), id=session_id)
    wanted = _asked(request, "snapshot") or session.tip_id
    return session, get_object_or_404(tree.snapshots(session, with_open=True), id=wanted)


def _file(request: AuthenticatedRequest, snapshot: Snapshot, path: str) -> files.File:
    """Find a file of the snapshot.

    With `attached`, the file of that digest from one of the snapshot's messages, or from a held result.
    """
    if wanted := _asked(request, "attached"):
        held = ToolCall.objects.filter(session=snapshot.session_id, turn__snapshot=snapshot, status="waiting")
        groups = [*snapshot.messages.values_list("parts", flat=True), *held.values_list("withheld_parts", flat=True)]
        sizes = [part["size"] for parts in groups for part in parts if part.get("digest") == wanted]
        file = files.File(wanted, sizes[0], executable=False) if sizes else None
    else:
        file = files.find(snapshot.files_id, path)
    if file is None:
        raise Http404
    return file


def _start(file: files.File) -> bytes:
    """Read as much as the viewer shows, and end with a whole character."""
    data = next(blobs.stream(file.digest))[: 4 * LONGEST_SHOWN]
    if len(data) == file.size:
        return data
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data if decode(data) else data[:-2]
    return data[:-4] + re.sub(rb"[\xc0-\xff][\x80-\xbf]*\Z", b"", data[-4:])


def _streamed(file: files.File) -> StreamingHttpResponse:
    return StreamingHttpResponse(blobs.stream(file.digest), headers={"Content-Length": str(file.size)})
