"""A workspace as a zip file that is made while it is sent."""

import io
import stat
import zipfile
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from sessions_app import blobs, files

UNIX = 3


def zipped(listing: Mapping[str, files.File], when: datetime) -> Iterator[bytes]:
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w") as archive:
        for batch in files.batches(listing):
            contents = blobs.read_many({file.digest for file in batch.values()})
            for path, file in batch.items():
                entry = zipfile.ZipInfo(path, when.timetuple()[:6])
                entry.create_system = UNIX
                entry.external_attr = (stat.S_IFREG | (0o755 if file.executable else 0o644)) << 16
                archive.writestr(entry, contents[file.digest], zipfile.ZIP_DEFLATED)
            yield pipe.drain()
    yield pipe.drain()


class _Pipe(io.RawIOBase):
    """A buffer for zipfile's output. It cannot seek, so zipfile never goes back to what has been sent."""

    def __init__(self) -> None:
        self._written = bytearray()

    def write(self, data: Any) -> int:
        self._written += data
        return len(data)

    def drain(self) -> bytes:
        written, self._written = self._written, bytearray()
        return bytes(written)
