"""Merging the two sides' versions of one file."""

import codecs
from collections.abc import Callable

from sessions_app import blobs
from sessions_app.manifests import File
from sessions_app.merging import texts
from sessions_app.patches import lines

MAX_TOTAL_BYTES = 128 * 2**20  # What one merge may compare by line.

_WIDE = {codecs.BOM_UTF16_LE: "utf_16_le", codecs.BOM_UTF16_BE: "utf_16_be"}
_TOO_LARGE = "Both sides changed it, and it is too large to merge by line."

# Stands in a base for a file on which earlier merges disagree. It equals no real file.
DISPUTED = File("", 0, executable=False)


class Unmergeable(Exception):
    """The message says why, to a person or a model."""


class Contents:
    """Reads stored contents, and keeps those that a merge `made`, by digest."""

    def __init__(self, read: Callable[[str], bytes] = blobs.read) -> None:
        self.made: dict[str, bytes] = {}
        self._read = read
        self._room = MAX_TOTAL_BYTES

    def read(self, digest: str) -> bytes:
        return self.made[digest] if digest in self.made else self._read(digest) if digest else b""

    def add(self, data: bytes, executable: bool = False) -> File:
        self.made[digest := blobs.digest(data)] = data
        return File(digest, len(data), executable)

    def merge(self, base: File | None, ours: File | None, theirs: File | None) -> File:
        """Merge a path that the two sides changed in different ways. Raises Unmergeable."""
        if ours is None or theirs is None:
            raise Unmergeable("One side deleted it, and the other changed it.")
        if ours.link or theirs.link:
            raise Unmergeable("Both sides changed it, and it is a symbolic link on at least one.")
        executable = theirs.executable if ours.executable == bool(base and base.executable) else ours.executable
        if ours.digest == theirs.digest:
            return ours._replace(executable=executable)
        if base is None or base.link:
            raise Unmergeable("Both sides added it, with different contents.")
        if base == DISPUTED:
            raise Unmergeable("The two sides merged earlier changes to it in different ways.")
        if base.digest in (ours.digest, theirs.digest):
            return (theirs if base.digest == ours.digest else ours)._replace(executable=executable)
        sizes = (base.size, ours.size, theirs.size)
        if max(sizes) > lines.MAX_BYTES or sum(sizes) > self._room:
            raise Unmergeable(_TOO_LARGE)
        self._room -= sum(sizes)
        return self.add(_merge_texts([self.read(file.digest) for file in (base, ours, theirs)]), executable)


def _merge_texts(versions: list[bytes]) -> bytes:
    if (encoding := _WIDE.get(versions[0][:2])) and len({data[:2] for data in versions}) == 1:
        try:
            return _merge_texts([data.decode(encoding).encode() for data in versions]).decode().encode(encoding)
        except UnicodeError:
            pass
    if any(b"\0" in data or data.startswith(b"%PDF-") for data in versions):
        raise Unmergeable("Both sides changed it, and it is not text.")
    if not all(map(lines.is_text, versions)):
        raise Unmergeable(_TOO_LARGE)
    if (merged := texts.merge(*(data.splitlines(keepends=True) for data in versions))) is None:
        raise Unmergeable("Both sides changed the same or neighbouring lines.")
    return b"".join(merged)
