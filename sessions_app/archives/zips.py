"""Reading a zip file."""

import io
import re
import stat
import struct
import zipfile
from collections.abc import Iterator
from functools import partial
from typing import IO, Any

from sessions_app.archives.members import CUT_OFF, Kind, Member, require_few

UNIX, MACOS = 3, 19
ENCRYPTED, UTF_8 = 0x1, 0x800
UNICODE_PATH = 0x7075
DIRECTORY_ENTRY = b"PK\1\2"
USUAL_DIRECTORY_ENTRY = 300
LONGEST_END = 2**17  # The last record, with a comment.


class ZipReader:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def members(self) -> Iterator[Member]:
        length = self._file.seek(0, io.SEEK_END)
        bounded: Any = _BoundedDirectory(self._file)
        archive = zipfile.ZipFile(bounded)
        bounded.read = self._file.read
        _require_whole(archive.infolist(), length)
        for info in archive.infolist():
            name = _name(info)
            if info.flag_bits & ENCRYPTED:
                raise ValueError("The archive is encrypted. Make it anew without a password.")
            # zipfile inflates bzip2 and LZMA without bounds, and knows no others.
            if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError(f"{name!r} is not compressed with Deflate. Make a plain zip or a tar.gz.")
            mode = info.external_attr >> 16 if info.create_system in (UNIX, MACOS) else 0
            kind = _kind(name, mode)
            size, executable = 0 if kind == "folder" else info.file_size, bool(mode & 0o100) if mode else None
            yield Member(name, kind, size, executable, info.header_offset, partial(archive.open, info))


class _BoundedDirectory:
    """The file that zipfile opens. It reads its directory in one call, and would make an object of every entry."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.seek, self.tell, self.seekable = file.seek, file.tell, file.seekable

    def read(self, size: int = -1) -> bytes:
        require_few(size // USUAL_DIRECTORY_ENTRY)
        data = self._file.read(size if size >= 0 else LONGEST_END)
        require_few(data.count(DIRECTORY_ENTRY))
        return data


def _require_whole(directory: list[zipfile.ZipInfo], length: int) -> None:
    """Refuse the damage that zipfile lets pass."""
    offsets = [info.header_offset for info in directory] or [0]
    # In a file that is cut off, zipfile may find the directory of a zip that is one of its members.
    misplaced = min(offsets) != 0 or max(offsets) > length
    overlapping = sum(info.compress_size for info in directory) > length
    # An empty member is never read, so its sum is not checked; and a wrong length makes a comment of later entries.
    lost = any((info.CRC and not info.file_size) or DIRECTORY_ENTRY in info.comment for info in directory)
    if misplaced or overlapping or lost:
        raise ValueError(CUT_OFF)


def _kind(name: str, mode: int) -> Kind:
    if name.endswith("/") or stat.S_ISDIR(mode):
        return "folder"
    return "link" if stat.S_ISLNK(mode) else "file"


def _name(info: zipfile.ZipInfo) -> str:
    """macOS writes UTF-8 without saying so, and PowerShell writes backslashes."""
    name = info.orig_filename
    if not info.flag_bits & UTF_8 and not name.isascii():
        try:
            name = (_unicode_path(info.extra) or name.encode("cp437")).decode()
        except UnicodeError:
            name = info.orig_filename
    if re.match(r"[A-Za-z]:[/\\]", name) and info.create_system not in (UNIX, MACOS):
        raise ValueError(f"The path {name!r} leaves the workspace: give a relative one without '..'.")
    return name.replace("\\", "/")


def _unicode_path(extra: bytes) -> bytes:
    """Return the name in UTF-8 that some programs on Windows add to one in a code page."""
    at = 0
    while at + 4 <= len(extra):
        field, size = struct.unpack_from("<HH", extra, at)
        if field == UNICODE_PATH:
            return extra[at + 9 : at + 4 + size]
        at += 4 + size
    return b""
