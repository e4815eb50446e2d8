"""Deciding from an archive's headers what it puts where, so that a bad one is refused before anything is stored."""

import gzip
import io
import struct
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import IO, NamedTuple, cast

from sessions_app import blobs, files, ignoring
from sessions_app.archives.members import CUT_OFF, Member, Reader, require_few, require_small
from sessions_app.archives.tars import TarReader
from sessions_app.archives.zips import ZipReader
from sessions_app.db import pacing
from sessions_app.files.paths import MAX_TARGET_BYTES
from sessions_app.workspace import require_file_size, require_room

APPLE_DOUBLE = b"\0\5\x16\7"

_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, struct.error, EOFError)
_BAD_HEADER = (IndexError, OverflowError, RecursionError, NotImplementedError, UnicodeError)


class Plan(NamedTuple):
    """What to store by its path in the workspace, in the archive's order, and how many files are left out."""

    sources: dict[str, files.Source]
    skipped: int


def is_archive(file: IO[bytes]) -> bool:
    """Whether a seekable file starts as a zip or a tar does. It is left at its start."""
    try:
        with opened(file):
            return True
    except ValueError:
        return False
    finally:
        file.seek(0)


@contextmanager
def opened(file: IO[bytes]) -> Iterator[Reader]:
    """Open a seekable file. Whatever damage the block meets in it is raised as ValueError."""
    try:
        if (start := _start(file)).startswith((b"PK\3\4", b"PK\5\6")) and not _is_tar(start):
            yield ZipReader(file)
            return
        if start.startswith(b"\x1f\x8b"):
            start = _start(file := cast(IO[bytes], gzip.GzipFile(fileobj=file, mode="rb")))
        if not _is_tar(start):
            raise ValueError("That is not a zip, a tar or a gzipped tar." if start else "The archive is empty.")
        yield TarReader(file)
    except (*_DAMAGE, *_BAD_HEADER):
        raise ValueError(CUT_OFF) from None


def plan(
    reader: Reader, strip: int = 0, unwrap: bool = False, ignoring_with: Mapping[str, files.File] | None = None
) -> Plan:
    """Drop `strip` leading folders as tar does, and with `unwrap` a single top folder. Raises ValueError or TooLarge.

    Given the listing that the archive is laid over, `ignoring_with` leaves out what git would then ignore.
    """
    with tempfile.TemporaryFile() as spool:
        rules = None if ignoring_with is None else _Rules(spool)
        found, skipped = _survey(reader, strip, rules)
        if unwrap:
            found = _unwrapped(found)
        found = _with_empty_folders(found)
        if rules and ignoring_with is not None:
            ignored = rules.of(found, ignoring_with)
            kept = {path: member for path, member in found.items() if not ignored.is_ignored(path)}
            found, skipped = kept, skipped + len(found) - len(kept)
    if not found:
        raise ValueError(
            f"All {skipped:,} files of the archive would be skipped." if skipped else "The archive is empty."
        )
    ordered = sorted(found.items(), key=lambda item: item[1].position)
    return Plan({path: _as_source(member) for path, member in ordered}, skipped)


def _as_source(member: Member) -> files.Source:
    if member.kind == "folder":
        return files.Source(io.BytesIO, 0, executable=False)
    return files.Source(member.open, member.size, member.executable, member.kind == "link")


class _Rules:
    """Copies of the members that say what is ignored. To go back to them in a gzipped tar would be slow."""

    def __init__(self, spool: IO[bytes]) -> None:
        self._spool = spool
        self._places: dict[Member, int] = {}

    def note(self, member: Member) -> None:
        name = f"/{member.name}"
        wanted = name.endswith(("/.gitignore", "/.git/info/exclude", "/.git/index")) or "/.git/sharedindex." in name
        if wanted and member.size <= ignoring.MAX_INDEX_BYTES:
            self._places[member] = self._spool.tell()
            self._spool.write(member.open().read(member.size).ljust(member.size, b"\n"))

    def of(self, found: Mapping[str, Member], below: Mapping[str, files.File]) -> ignoring.Ignored:
        # A path stands in for the digest. No digest starts with a slash.
        own = {path: files.File(f"/{path}", each.size, False) for path, each in found.items() if each in self._places}

        def read(key: str) -> bytes:
            if not key.startswith("/"):
                return blobs.read(key)
            self._spool.seek(self._places[member := found[key[1:]]])
            return self._spool.read(member.size)

        return ignoring.of({path: file for path, file in below.items() if path not in found} | own, read)


def _survey(reader: Reader, strip: int, rules: _Rules | None) -> tuple[dict[str, Member], int]:
    """Return the members by path, of which the last one counts, and the number of files that are left out."""
    found: dict[str, Member] = {}
    earlier: dict[str, Member] = {}
    skipped = count = size = unpacked = 0
    for number, member in enumerate(pacing.paced(reader.members()), 1):
        require_few(number)
        require_small(unpacked := unpacked + member.size)
        names = _names(member.name)
        if _is_from_macos(member, names):
            continue
        if member.kind == "hard link":
            if (source := earlier.get(_joined(_names(member.source)))) is None or source.kind == "folder":
                raise ValueError(f"The hard link {member.name!r} names {member.source!r}, which is no earlier file.")
            member = source
        elif member.kind == "link":
            files.require_target(member.name, member.open().read(MAX_TARGET_BYTES + 1))
        elif rules and member.kind == "file":
            rules.note(member)
        earlier[_joined(names)] = member
        if member.kind == "special" or not (path := _joined(names[strip:])):
            skipped += member.kind != "folder"
        elif member.kind == "folder":
            found[f"{path}/"] = member
        else:
            old, found[path] = found.get(path), member
            count, size = count + (old is None), size + member.size - (old.size if old else 0)
            if not rules:  # Or else it is not yet known what stays.
                require_file_size(path, member.size)
                require_room(count, size)
    for folder in _folders(earlier):
        if folder in earlier and earlier[folder].kind == "link":
            raise ValueError(f"The archive has a path below its link {folder!r}, which could lead out of it.")
    return {files.normalize_entry(path): member for path, member in found.items()}, skipped


def _names(path: str) -> list[str]:
    if (path.startswith("/") and path != "/") or ".." in path.split("/"):
        raise ValueError(f"The path {path[:200]!r} leaves the workspace: give a relative one without '..'.")
    try:
        if len(path.encode()) > 4096:
            raise ValueError(f"The path that starts with {path[:100]!r} is too long.")
    except UnicodeError:
        raise ValueError(f"The name {path[:200]!a} is not in UTF-8. Rename it, or make a zip.") from None
    return [name for name in path.split("/") if name]


def _joined(names: list[str]) -> str:
    return "/".join(name for name in names if name != ".")


def _is_from_macos(member: Member, names: list[str]) -> bool:
    """Whether it only holds another file's attributes, or a folder's icon."""
    if "__MACOSX" in names or names[-1:] == ["Icon\r"]:
        return True
    return member.kind == "file" and bool(names) and names[-1][:2] == "._" and member.open().read(4) == APPLE_DOUBLE


def _unwrapped(found: dict[str, Member]) -> dict[str, Member]:
    inner = {path: member for path, member in found.items() if path != ".DS_Store"}
    tops = {path[: path.find("/") + 1] for path in inner}
    if len(tops) != 1 or (top := tops.pop()) in ("", ".git/") or inner.keys() == {top}:
        return found
    return {path.removeprefix(top): member for path, member in inner.items() if path != top}


def _with_empty_folders(found: dict[str, Member]) -> dict[str, Member]:
    """Drop the entries of the folders that hold something."""
    filled = {f"{folder}/" for folder in _folders(found)}
    return {path: member for path, member in found.items() if path not in filled}


def _folders(paths: Mapping[str, Member]) -> set[str]:
    folders: set[str] = set()
    for path in paths:
        folder = path.removesuffix("/")
        while (folder := folder.rpartition("/")[0]) and folder not in folders:
            folders.add(folder)
    return folders


def _start(file: IO[bytes]) -> bytes:
    file.seek(0)
    start = file.read(tarfile.BLOCKSIZE)
    file.seek(0)
    return start


def _is_tar(start: bytes) -> bool:
    with suppress(tarfile.HeaderError):
        return start == bytes(tarfile.BLOCKSIZE) or bool(tarfile.TarInfo.frombuf(start, "utf-8", "surrogateescape"))
    return start[257:262] == b"ustar"
