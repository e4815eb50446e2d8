"""The files of a snapshot. A change stores the changed files and nothing about the others.

An empty folder is an entry whose path ends with a slash, and whose file is FOLDER. Only `entries` gives those.
"""

from sessions_app.files.editing import (
    INLINE_CHANGES,
    Content,
    Edits,
    as_edits,
    as_file,
    edit,
    keep,
    link,
    prepare,
    staged,
)
from sessions_app.files.listings import FOLDER, KEPT, batches, changes, differences, entries, find, listing
from sessions_app.files.paths import normalize, normalize_entry, require_target
from sessions_app.files.streams import Source, staged_from
from sessions_app.manifests import File

__all__ = [
    "FOLDER",
    "INLINE_CHANGES",
    "KEPT",
    "Content",
    "Edits",
    "File",
    "Source",
    "as_edits",
    "as_file",
    "batches",
    "changes",
    "differences",
    "edit",
    "entries",
    "find",
    "keep",
    "link",
    "listing",
    "normalize",
    "normalize_entry",
    "prepare",
    "require_target",
    "staged",
    "staged_from",
]
