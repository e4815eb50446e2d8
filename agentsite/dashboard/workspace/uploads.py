"""The page posts any number of files as one, with a manifest of their paths and sizes.

As parts of their own they would lose their folders, and each would hold a temporary file open.
"""

from dataclasses import dataclass
from typing import IO, cast

import pydantic
from django.core.exceptions import ValidationError
from django.http import HttpRequest

from agentsite.conf import app_settings
from runs_app.actions import workspaces
from runs_app.engine.uploads import Upload
from sessions_app import ignoring
from sessions_app.errors import TooLarge
from sessions_app.files import File

_MANIFEST = pydantic.TypeAdapter(list[tuple[str, pydantic.NonNegativeInt]])


@dataclass(slots=True)
class Part:
    """One file of a post: `size` bytes of `data`, from `start`. A path that ends with a slash is an empty folder's."""

    path: str
    size: int
    data: IO[bytes]
    start: int
    taken: int = 0

    def read(self, size: int, /) -> bytes:
        self.data.seek(self.start + self.taken)
        self.taken += len(piece := self.data.read(min(size, self.size - self.taken)))
        return piece

    def whole(self) -> bytes:
        self.data.seek(self.start)
        return self.data.read(self.size)


def attached(request: HttpRequest) -> list[Upload]:
    """The new files that came with a message."""
    return [Upload(part.path, part.whole()) for part in _parts(request)] if "manifest" in request.POST else []


def store(request: HttpRequest, session_id: str) -> str:
    """Put the posted files in the workspace, or with `unpack` those in the one posted archive. Says what it did."""
    parts, skip = _parts(request), bool(request.POST.get("skip_ignored"))
    if request.POST.get("unpack"):
        if len(parts) > 1:
            raise ValidationError("Unpack one archive at a time.")
        unpacked = workspaces.unpack(session_id, parts[0].data, unwrap=True, skip_ignored=skip)
        return _report("Unpacked", unpacked.count, unpacked.skipped)
    if not (kept := _without_ignored(parts) if skip else parts):
        raise ValidationError("All of those files are ignored, so nothing was added.")
    workspaces.put_streams(session_id, [(part.path, part, part.size) for part in kept])
    return _report("Added", sum(not part.path.endswith("/") for part in kept), len(parts) - len(kept))


def _parts(request: HttpRequest) -> list[Part]:
    data = request.FILES.get("data")
    try:
        entries = _MANIFEST.validate_json(request.POST.get("manifest", ""))
    except pydantic.ValidationError:
        raise ValidationError("The upload has no readable list of its files.") from None
    if not entries:
        raise ValidationError("There is no file to upload. To add an empty folder, drop it on the page.")
    size = sum(size for _, size in entries)
    if data is None or data.size != size:
        raise ValidationError("The upload is incomplete, and nothing was stored. Try again.")
    if size > (limit := app_settings.AGENTSITE_MAX_WORKSPACE_BYTES):
        raise TooLarge("workspace_too_large", f"The upload has {size:,} bytes; a workspace may hold {limit:,}.")
    parts, start = [], 0
    for path, size in entries:
        parts.append(Part(path, size, cast(IO[bytes], data.file), start))
        start += size
    return parts


def _without_ignored(parts: list[Part]) -> list[Part]:
    """Apply the upload's own .gitignore files. A path stands in for each digest."""
    by_path = {part.path: part for part in parts}
    listing = {part.path: File(part.path, part.size, executable=False) for part in parts}
    ignored = ignoring.of(listing, lambda path: by_path[path].whole())
    return [part for part in parts if not ignored.is_ignored(part.path)]


def _report(verb: str, count: int, skipped: int) -> str:
    done = f"{verb} {count:,} file{'s' * (count != 1)}"
    return f"{done}, and skipped {skipped:,}." if skipped else f"{done}."
