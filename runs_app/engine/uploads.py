"""Files that arrive with an input. They enter the workspace only when that input joins the history."""

import itertools
import posixpath
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Q

from runs_app.engine import attachments
from sessions_app import blobs, files
from sessions_app.changes import Change
from sessions_app.errors import TooLarge
from sessions_app.models import Blob, Session, Snapshot


@dataclass(frozen=True, repr=False)
class Upload:
    """A file and the path that it asks for. If another file has that path, it gets a numbered one."""

    path: str
    data: bytes

    def __repr__(self) -> str:
        return f"Upload({self.path!r}, {blobs.digest(self.data)})"


def describe(session: Session, attached: Sequence[str | Upload]) -> list[dict[str, Any]]:
    """Make the parts of a user's message from workspace paths and uploads, and store the uploads' contents."""
    if not (uploads := [each for each in attached if isinstance(each, Upload)]):
        return attachments.describe(session, [str(path) for path in attached])
    listing = files.listing((session.draft or session.head).files_id)
    taken = _promised(session) | {path: file.digest for path, file in listing.items()}
    digests = iter(blobs.hold(session.id, [upload.data for upload in uploads], lasting=True))
    found = {}
    try:
        for each in attached:
            if isinstance(each, Upload):
                file = files.File(next(digests), len(each.data), executable=False)
                path = _free_path(files.normalize(each.path), file.digest, taken)
                found[path], taken[path] = file, file.digest
            elif (path := files.normalize(each)) in listing:
                found[path] = listing[path]
            else:
                raise ValueError(f"The workspace has no file {path!r}. Upload it first.")
    except ValueError as error:
        raise ValidationError({"attachments": str(error)}) from None
    return attachments.describe_files(found)


def add_to_workspace(change: Change, snapshot: Snapshot, parts: Sequence[Mapping[str, Any]]) -> None:
    """Write the attached files that the workspace lacks. A full workspace goes without; the message keeps them."""
    if not (attached := [part for part in parts if part["type"] == "file"]):
        return
    digests = [part["digest"] for part in attached]
    listing = files.listing(snapshot.files_id)
    stored = set(Blob.objects.filter(digest__in=digests).values_list("digest", flat=True))
    missing = {
        part["path"]: files.File(part["digest"], part["size"], executable=False)
        for part in attached
        if part["path"] not in listing and part["digest"] in stored
    }
    with suppress(TooLarge, ValueError):
        files.link(change, snapshot, missing)
    files.keep(snapshot, digests)


def _promised(session: Session) -> dict[str, str]:
    """The digests, by path, of what is attached to inputs that have yet to join the history."""
    pending = session.runs.filter(Q(started_at=None) | Q(ended_at=None)).values_list("attachments", "steering")
    groups = [parts for own, steering in pending for parts in (own, *(steer["parts"] for steer in steering))]
    return {part["path"]: part["digest"] for parts in groups for part in parts}


def _free_path(path: str, digest: str, taken: Mapping[str, str]) -> str:
    stem, extension = posixpath.splitext(path)
    candidates = itertools.chain([path], (f"{stem}-{number}{extension}" for number in itertools.count(2)))
    return files.normalize(next(each for each in candidates if taken.get(each, digest) == digest))
