from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.db.models.functions import Length
from django.http import HttpRequest

from agentsite.admin.base import RecordAdmin, link
from sessions_app import blobs
from sessions_app.models import Blob, FileChange, FileSet, Hold, Piece, Session
from sessions_app.text import clean, clip

LARGE = 2**20


class SizeFilter(admin.SimpleListFilter):
    title = parameter_name = "size"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("small", "Under 1 MB"), ("large", "1 MB or more")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        conditions = {"small": {"size__lt": LARGE}, "large": {"size__gte": LARGE}}
        return queryset.filter(**conditions.get(self.value() or "", {}))


@admin.register(Blob)
class BlobAdmin(RecordAdmin[Blob]):
    list_display = ["digest", "size"]
    list_filter = [SizeFilter]
    search_fields = ["digest__startswith"]
    fields = readonly_fields = ("digest", "size", "content")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Blob]:
        return super().get_queryset(request).defer("data").annotate(size=Length("data"))

    @admin.display(description="bytes", ordering="size")
    def size(self, blob: Any) -> int:
        return int(blob.size)

    def content(self, blob: Blob) -> str:
        return clean(clip(next(blobs.stream(blob.digest)).decode(errors="replace"), 10_000))


@admin.register(FileSet)
class FileSetAdmin(RecordAdmin[FileSet]):
    list_display = ["id", link("parent_id", FileSet), "depth", "count", "size"]
    list_filter = [SizeFilter]
    search_fields = ["id__exact", "changes__path"]
    exclude = ["manifest"]


@admin.register(FileChange)
class FileChangeAdmin(RecordAdmin[FileChange]):
    list_display = ["path", link("file_set_id", FileSet), "size", "executable", "link"]
    list_filter = [SizeFilter, "executable", "link"]
    search_fields = ["path", "file_set__id__exact", "blob__digest__exact"]
    exclude = ["blob"]
    readonly_fields = ["blob_link"]
    blob_link = staticmethod(link("blob_id", Blob))


@admin.register(Hold)
class HoldAdmin(RecordAdmin[Hold]):
    list_display = ["id", link("session_id", Session), link("blob_id", Blob), "expires_at"]
    list_filter = ["expires_at"]
    search_fields = ["session_id__exact", "blob__digest__exact"]
    exclude = ["blob"]


@admin.register(Piece)
class PieceAdmin(RecordAdmin[Piece]):
    list_display = ["id", link("whole_id", Blob), "index", link("part_id", Blob)]
    list_filter = ["index"]
    search_fields = ["whole__digest__exact", "part__digest__exact"]
    exclude = ["whole", "part"]
