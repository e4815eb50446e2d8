"""Reading a tar file, perhaps gzipped."""

import io
import re
import tarfile
from collections.abc import Iterator
from functools import partial
from typing import IO, Any

from sessions_app.archives.members import CUT_OFF, Kind, Member, require_small

LONGEST_HEADER = 2**18  # macOS puts extended attributes there.
USUAL_HEADER = 2**13
MOST_GLOBAL_FIELDS = 50
HUGE_HEADER = "The archive has a header that is too large to be read."

_MANY_DIGITS = re.compile(rb"(?<!\d)\d{256}")  # Some versions of tarfile take quadratic time over them.


class TarReader:
    def __init__(self, file: IO[bytes]) -> None:
        self._stream = _BoundedStream(file)

    def members(self) -> Iterator[Member]:
        stream: Any = self._stream
        spare = 4 * LONGEST_HEADER
        stream.header_room = room = LONGEST_HEADER
        archive = tarfile.TarFile(fileobj=stream, encoding="utf-8", errors="surrogateescape")
        while info := archive.next():
            spare += USUAL_HEADER - (room - stream.header_room)
            stream.header_room, info.pax_headers = None, {}
            if len(archive.pax_headers) > MOST_GLOBAL_FIELDS:
                raise ValueError(HUGE_HEADER)
            if info.size < 0 or archive.offset < info.offset_data:
                raise ValueError(CUT_OFF)
            yield _member(archive, info)
            stream.header_room = room = min(LONGEST_HEADER, spare)
        # tarfile takes any header that it cannot read for the end.
        if stream.last_header != bytes(tarfile.BLOCKSIZE):
            raise ValueError(CUT_OFF)
        stream.header_room = None
        stream.read(2**20)  # At its end, gzip checks its sum.


class _BoundedStream:
    """The file that tarfile reads. While `header_room` is set, only so many bytes may be read."""

    def __init__(self, file: IO[bytes]) -> None:
        self.header_room: int | None = None
        self.last_header = b""
        self._file = file
        self._position = 0

    def tell(self) -> int:
        return self._position

    def seekable(self) -> bool:
        return True

    def seek(self, position: int) -> None:
        if position != self._position:
            require_small(position)
            self._position = self._file.seek(position)

    def read(self, size: int) -> bytes:
        if self.header_room is None:
            data = self._file.read(size)
        else:
            self.header_room -= size
            if size < 0 or self.header_room < 0:
                raise ValueError(HUGE_HEADER)
            data = self.last_header = self._file.read(size)
            if _MANY_DIGITS.search(data):
                raise ValueError(HUGE_HEADER)
        self._position += len(data)
        return data


def _member(archive: tarfile.TarFile, info: tarfile.TarInfo) -> Member:
    if info.isreg():
        return Member(info.name, "file", info.size, bool(info.mode & 0o100), info.offset, partial(_open, archive, info))
    if info.issym():
        target = info.linkname.encode(errors="surrogateescape")
        return Member(info.name, "link", len(target), False, info.offset, partial(io.BytesIO, target))
    kind: Kind = "folder" if info.isdir() else "hard link" if info.islnk() else "special"
    return Member(info.name, kind, 0, False, info.offset, io.BytesIO, info.linkname)


def _open(archive: tarfile.TarFile, info: tarfile.TarInfo) -> IO[bytes]:
    file = archive.extractfile(info)
    assert file
    return file
