"""sessions/ID/files/ and sessions/ID/archive/"""

from bisect import bisect_right
from collections.abc import Mapping
from typing import Any, TypedDict

from django.http import Http404, HttpResponse, HttpResponseBase, StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from rest_framework.fields import BooleanField, IntegerField
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from agentsite.api.fields import Query, Text
from agentsite.api.paging import Pages
from agentsite.api.parsing import body_file
from agentsite.api.schema import extend_schema, serializer_for
from agentsite.api.views.base import SessionResource
from agentsite.api.views.history import SnapshotQuery
from agentsite.conf import app_settings
from agentsite.http import downloads
from runs_app import access, audit
from runs_app.actions import end_users, workspaces
from sessions_app import archives, blobs, files, tree
from sessions_app.models import Snapshot


class FileShape(TypedDict):
    path: str
    size: int
    executable: bool
    link: str | None


class WrittenFileShape(FileShape):
    snapshot: str


class RemovalShape(TypedDict):
    snapshot: str


class UnpackedShape(TypedDict):
    snapshot: str
    files: int
    skipped: int


class ListQuery(SnapshotQuery):
    cursor = Text(default="")


class PutQuery(Query):
    executable = BooleanField(required=False, help_text="By default a file stays as it was.")


class UnpackQuery(Query):
    strip = IntegerField(default=0, min_value=0, max_value=1024, help_text="How many leading folders to drop.")
    skip_ignored = BooleanField(default=False, help_text="Leave out what git would ignore.")


def _file(item: tuple[str, files.File, str | None]) -> FileShape:
    return {"path": item[0], "size": item[1].size, "executable": item[1].executable, "link": item[2]}


def _listed(page: Mapping[str, files.File]) -> list[FileShape]:
    targets = blobs.read_many({file.digest for file in page.values() if file.link})
    return [
        _file((path, file, targets[file.digest].decode(errors="replace") if file.link else None))
        for path, file in page.items()
    ]


def _written(item: tuple[str, files.File, str]) -> WrittenFileShape:
    return {**_file((*item[:2], None)), "snapshot": item[2]}


def _unpacked(done: workspaces.Unpacked) -> UnpackedShape:
    return {"snapshot": done.snapshot.id, "files": done.count, "skipped": done.skipped}


def _removal(snapshot: Snapshot) -> RemovalShape:
    return {"snapshot": snapshot.id}


FileOut, WrittenFileOut, RemovalOut = serializer_for(_file), serializer_for(_written), serializer_for(_removal)
UnpackedOut = serializer_for(_unpacked)


class Files(SessionResource):
    @extend_schema(operation_id="sessions_files_list", parameters=[SnapshotQuery], responses=FileOut(many=True))
    def listing(self, request: Request, pk: str) -> Response:
        """The files and symbolic links of a snapshot, by path."""
        query, limit = self.query(ListQuery), Pages().get_page_size(request)
        paths = list(stored := files.listing(self._snapshot(query).files_id))
        end = (start := bisect_right(paths, query["cursor"])) + limit
        more = len(paths) > end and replace_query_param(request.build_absolute_uri(), "cursor", paths[end - 1])
        return Response({"results": _listed({path: stored[path] for path in paths[start:end]}), "next": more or None})

    @extend_schema(
        operation_id="sessions_files_unpack",
        parameters=[UnpackQuery],
        request={"application/octet-stream": OpenApiTypes.BINARY},
        responses={201: UnpackedOut},
    )
    def unpack(self, request: Request, pk: str) -> Response:
        """Lay a zip or a tar, perhaps gzipped, over the workspace in one snapshot, as a file is written."""
        session, query = self.session(access.may_write), self.query(UnpackQuery)
        with body_file(request._request, app_settings.max_archive_bytes) as (file, _):
            return Response(_unpacked(workspaces.unpack(session.id, file, **query)), 201)

    @extend_schema(parameters=[SnapshotQuery], responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def archive(self, request: Request, pk: str) -> HttpResponseBase:
        """A snapshot's files, links and empty folders as a gzipped tar."""
        snapshot = self._snapshot(self.query(SnapshotQuery))
        audit.record_export("workspace", pk, format="tar.gz", snapshot=snapshot.id)
        chunks = archives.tarred(files.entries(snapshot.files_id), snapshot.created_at)
        return downloads.inert(StreamingHttpResponse(chunks), f"workspace-{snapshot.id}.tar.gz")

    @extend_schema(parameters=[SnapshotQuery], responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def content(self, request: Request, pk: str, path: str) -> HttpResponseBase:
        """A file's bytes, or a symbolic link's target."""
        file_set = self._snapshot(self.query(SnapshotQuery)).files_id
        try:
            file = files.find(file_set, files.normalize(path))
        except ValueError:
            file = None
        if file is None:
            raise Http404
        if file.size <= blobs.PIECE_BYTES:
            return downloads.inert(HttpResponse(blobs.read(file.digest)), path)
        return downloads.inert(
            StreamingHttpResponse(blobs.stream(file.digest), headers={"Content-Length": file.size}), path
        )

    @extend_schema(
        parameters=[PutQuery],
        request={"application/octet-stream": OpenApiTypes.BINARY},
        responses={201: WrittenFileOut},
    )
    def put_content(self, request: Request, pk: str, path: str) -> Response:
        """Write a file in a new snapshot. While a run waits it joins the open turn; while one is running, 409."""
        session, query = self.session(access.may_write), self.query(PutQuery)
        if is_end_user := isinstance(self.caller, access.EndUser):
            end_users.require_writable([path])
        limit = app_settings.max_end_user_file_bytes if is_end_user else app_settings.AGENTSITE_MAX_FILE_BYTES
        with body_file(request._request, limit) as (body, size):
            snapshot = workspaces.put_stream(session.id, path, body, size, query.get("executable"))
        file = files.listing(snapshot.files_id, [path := files.normalize(path)])[path]
        if is_end_user:
            end_users.record_upload(session.id, path, file.digest)
        return Response(_written((path, file, snapshot.id)), 201)

    @extend_schema(responses={200: RemovalOut})
    def delete_content(self, request: Request, pk: str, path: str) -> Response:
        """Remove a file or a folder in a new snapshot, under the rules for writing one. Earlier snapshots keep it."""
        try:
            return Response(_removal(workspaces.delete_files(self.session(access.may_write).id, [path])))
        except workspaces.NoSuchFile:
            raise Http404 from None

    def _snapshot(self, query: dict[str, Any]) -> Snapshot:
        session = self.session()
        return tree.find(session, query["snapshot"]) if "snapshot" in query else session.draft or session.head
