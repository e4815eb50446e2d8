"""Taking in files from streams, so that no large one is whole in memory."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import groupby
from typing import NamedTuple

from sessions_app import blobs
from sessions_app.files import listings
from sessions_app.files.editing import INLINE_BYTES, INLINE_CONTENTS, Content, Edits
from sessions_app.manifests import File
from sessions_app.models import Hold


class Source(NamedTuple):
    """A content that is the next `size` bytes of what `open` returns."""

    open: Callable[[], blobs.Readable]
    size: int
    executable: bool | None = None
    link: bool = False


@contextmanager
def staged_from(session_id: str, base_id: str | None, sources: Mapping[str, Source]) -> Iterator[Edits]:
    """Like `staged`, for contents that are yet to be read. Each source is read once, in order.

    What would not fit the file set is refused as by `edit`, before any is stored.
    Raises ValueError for one that ends early.
    """
    distinct = list(dict.fromkeys(sources.values()))
    holds: list[Hold] = []
    try:
        if len(sources) <= INLINE_CONTENTS and sum(each.size for each in distinct) <= INLINE_BYTES:
            read = {each: Content(_Exactly(each).read(each.size), each.executable, link=each.link) for each in distinct}
        else:
            unread = {path: File("", each.size, executable=False) for path, each in sources.items()}
            listings.workspace_of(base_id).copy().apply(unread)
            for is_large, group in groupby(distinct, lambda each: each.size > blobs.PIECE_BYTES):
                if is_large:
                    for each in group:
                        holds += blobs.hold_stream(session_id, _Exactly(each)).holds
                else:
                    holds += blobs.add_holds(session_id, (_Exactly(each).read(each.size) for each in group))
            read = {
                each: Content(b"", each.executable, hold.blob_id, each.size, each.link)
                for each, hold in zip(distinct, holds, strict=True)
            }
        yield {path: read[source] for path, source in sources.items()}
    except Exception:
        blobs.drop_holds(holds)
        raise


class _Exactly:
    """Reads a source's content, and nothing after it."""

    def __init__(self, source: Source) -> None:
        self._file, self._left = source.open(), source.size

    def read(self, size: int) -> bytes:
        size = min(size, self._left)
        if len(data := self._file.read(size)) != size:
            raise ValueError("The upload is cut off: a file in it is shorter than it says.")
        self._left -= size
        return data
