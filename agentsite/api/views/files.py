"""sessions/ID/files/"""

from typing import Any, TypedDict

from django.http import Http404, HttpResponse
from drf_spectacular.types import OpenApiTypes
from rest_framework.fields import BooleanField
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from agentsite.api.fields import Query, Text
from agentsite.api.paging import Pages
from agentsite.api.parsing import read_at_most
from agentsite.api.schema import extend_schema, serializer_for
from agentsite.api.views.base import SessionResource
from agentsite.api.views.history import SnapshotQuery
from agentsite.conf import app_settings
from agentsite.http import downloads
from runs_app import access
from runs_app.actions import end_users, workspaces
from sessions_app import blobs, files, tree
from sessions_app.models import Snapshot


class FileShape(TypedDict):
    path: str
    size: int
    executable: bool


class WrittenFileShape(FileShape):
    snapshot: str


class RemovalShape(TypedDict):
    snapshot: str


class ListQuery(SnapshotQuery):
    cursor = Text(default="")


class PutQuery(Query):
    executable = BooleanField(required=False, help_text="By default a file stays as it was.")


def _file(item: tuple[str, files.File]) -> FileShape:
    return {"path": item[0], "size": item[1].size, "executable": item[1].executable}


def _written(item: tuple[str, files.File, str]) -> WrittenFileShape:
    return {**_file(item[:2]), "snapshot": item[2]}


def _removal(snapshot: Snapshot) -> RemovalShape:
    return {"snapshot": snapshot.id}


FileOut, WrittenFileOut, RemovalOut = serializer_for(_file), serializer_for(_written), serializer_for(_removal)


class Files(SessionResource):
    @extend_schema(operation_id="sessions_files_list", parameters=[SnapshotQuery], responses=FileOut(many=True))
    def listing(self, request: Request, pk: str) -> Response:
        """The files of a snapshot, by path."""
        query, limit = self.query(ListQuery), Pages().get_page_size(request)
        rest = [item for item in files.listing(self._file_set(query)).items() if item[0] > query["cursor"]]
        more = len(rest) > limit and replace_query_param(request.build_absolute_uri(), "cursor", rest[limit - 1][0])
        return Response({"results": [_file(item) for item in rest[:limit]], "next": more or None})

    @extend_schema(parameters=[SnapshotQuery], responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def content(self, request: Request, pk: str, path: str) -> HttpResponse:
        """A file's bytes."""
        file_set = self._file_set(self.query(SnapshotQuery))
        try:
            file = files.find(file_set, files.normalize(path))
        except ValueError:
            file = None
        if file is None:
            raise Http404
        return downloads.inert(HttpResponse(blobs.read(file.digest)), path)

    @extend_schema(
        parameters=[PutQuery],
        request={"application/octet-stream": OpenApiTypes.BINARY},
        responses={201: WrittenFileOut},
    )
    def put_content(self, request: Request, pk: str, path: str) -> Response:
        """Write a file in a new snapshot. While a run waits it joins the open turn; while one is running, 409."""
        session, query = self.session(access.may_write), self.query(PutQuery)
        if isinstance(self.caller, access.EndUser):
            end_users.require_writable([path])
        data = read_at_most(request._request, app_settings.AGENTSITE_MAX_FILE_BYTES)
        snapshot = workspaces.put_files(session.id, {path: files.Content(data, query.get("executable"))})
        if isinstance(self.caller, access.EndUser):
            end_users.record_upload(session.id, path, data)
        path = files.normalize(path)
        return Response(_written((path, files.listing(snapshot.files_id, [path])[path], snapshot.id)), 201)

    @extend_schema(responses={200: RemovalOut})
    def delete_content(self, request: Request, pk: str, path: str) -> Response:
        """Remove a file or a folder in a new snapshot, under the rules for writing one. Earlier snapshots keep it."""
        try:
            return Response(_removal(workspaces.delete_files(self.session(access.may_write).id, [path])))
        except workspaces.NoSuchFile:
            raise Http404 from None

    def _file_set(self, query: dict[str, Any]) -> str | None:
        session = self.session()
        return (
            tree.find(session, query["snapshot"]) if "snapshot" in query else session.draft or session.head
        ).files_id
