"""Archives that are made while they are sent. Their generators hold no cursor while they yield."""

import io
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any

from sessions_app import blobs, files
from sessions_app.archives.zips import UNIX

GZIP = 31
CHUNK_BYTES = 2**18
DOS_FOLDER = 0x10


def tarred(entries: Mapping[str, files.File], when: datetime) -> Iterator[bytes]:
    """Yield a gzipped tar of what `files.entries` gave."""
    compressor, pipe = zlib.compressobj(3, wbits=GZIP), _Pipe()
    for data in _tar_blocks(entries, when):
        pipe.write(compressor.compress(data))
        yield from pipe.drain(after=len(data))
    pipe.write(compressor.flush())
    yield from pipe.drain()


def zipped(entries: Mapping[str, files.File], when: datetime) -> Iterator[bytes]:
    """Yield a zip of what `files.entries` gave."""
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w") as archive:
        for path, file, pieces in _contents(entries):
            entry = zipfile.ZipInfo(path, max(when.timetuple()[:6], (1980, 1, 1, 0, 0, 0)))
            entry.create_system, entry.file_size = UNIX, file.size
            entry.external_attr = _mode(path, file) << 16 | DOS_FOLDER * entry.is_dir()
            entry.compress_type = zipfile.ZIP_STORED if entry.is_dir() else zipfile.ZIP_DEFLATED
            with archive.open(entry, "w") as member:
                for data in pieces:
                    member.write(data)
                    yield from pipe.drain(after=len(data))
    yield from pipe.drain()


def _tar_blocks(entries: Mapping[str, files.File], when: datetime) -> Iterator[bytes]:
    for path, file, pieces in _contents(entries):
        info = tarfile.TarInfo(path)
        info.mtime, info.mode = int(when.timestamp()), stat.S_IMODE(_mode(path, file))
        if file.link:
            info.type, info.linkname = tarfile.SYMTYPE, b"".join(pieces).decode(errors="surrogateescape")
        elif path.endswith("/"):
            info.type = tarfile.DIRTYPE
        else:
            info.size = file.size
        yield info.tobuf(tarfile.PAX_FORMAT, "utf-8", "surrogateescape")
        if info.size:
            yield from pieces
            yield bytes(-info.size % tarfile.BLOCKSIZE)
    yield bytes(2 * tarfile.BLOCKSIZE)


def _contents(entries: Mapping[str, files.File]) -> Iterator[tuple[str, files.File, Iterable[bytes]]]:
    for batch in files.batches(entries):
        small = blobs.read_many({file.digest for file in batch.values() if file.size <= blobs.PIECE_BYTES})
        for path, file in batch.items():
            yield path, file, [small[file.digest]] if file.digest in small else blobs.stream(file.digest)


def _mode(path: str, file: files.File) -> int:
    if file.link:
        return stat.S_IFLNK | 0o777
    return stat.S_IFDIR | 0o755 if path.endswith("/") else stat.S_IFREG | (0o755 if file.executable else 0o644)


class _Pipe(io.RawIOBase):
    """A buffer for compressed output. It cannot seek, so zipfile never goes back to what has been sent."""

    def __init__(self) -> None:
        self._written = bytearray()
        self._taken_in = 0

    def write(self, data: Any) -> int:
        self._written += data
        return len(data)

    def drain(self, after: int = CHUNK_BYTES) -> Iterator[bytes]:
        """Yield what is written, unless too little input has gone into it for a chunk of its own."""
        self._taken_in += after
        if self._written and self._taken_in >= CHUNK_BYTES:
            written, self._written, self._taken_in = bytes(self._written), bytearray(), 0
            yield written
