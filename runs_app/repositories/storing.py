"""Storing a clone's contents ahead of the transaction that links them. None is held whole in memory if it is large."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, cast

from django.db import Error as DatabaseError

from runs_app.repositories import trees
from runs_app.repositories.git import Git, GitError, Job
from sessions_app import blobs
from sessions_app.db import threads
from sessions_app.models import Hold


class _Slice:
    """The next bytes of a stream, as a file of their own."""

    def __init__(self, source: IO[bytes], size: int, job: Job) -> None:
        self._source, self._left, self._job = source, size, job

    def read(self, size: int) -> bytes:
        data = self._source.read(wanted := min(size, self._left))
        self._job.check()
        if len(data) < wanted:
            raise GitError("The mirror gave only a part of a file.")
        self._left -= wanted
        return data


def store(git: Git, session_id: str, entries: Iterable[trees.Entry], own: Mapping[str, Path]) -> dict[str, str]:
    """Hold the contents of a tree and of its .git, and return their digests by git's id or by path."""
    sizes = {entry.sha: entry.size for entry in entries if entry.mode != trees.SUBMODULE}
    small = [sha for sha, size in sizes.items() if size <= blobs.PIECE_BYTES]
    large = [sha for sha, size in sizes.items() if size > blobs.PIECE_BYTES]
    holds: dict[str, list[Hold]] = {}
    try:
        with git.open("cat-file", "--batch", given="".join(f"{sha}\n" for sha in small + large).encode()) as output:
            for batch in blobs.batches(small, sizes.__getitem__):
                contents = []
                for sha in batch:
                    with _next_object(output, sizes[sha], git.job) as content:
                        contents.append(content.read(sizes[sha]))
                rows = threads.closing_connections(partial(blobs.add_holds, session_id, contents))
                holds |= {sha: [row] for sha, row in zip(batch, rows, strict=True)}
            for sha in large:
                with _next_object(output, sizes[sha], git.job) as content:
                    holds[sha] = _hold(session_id, content)
        for path, source in own.items():
            with source.open("rb") as stream:
                holds[path] = _hold(session_id, _Slice(stream, source.stat().st_size, git.job))
    except Exception:
        with suppress(DatabaseError):  # Then they expire.
            for some in blobs.batches([row for rows in holds.values() for row in rows], lambda row: 0):
                threads.closing_connections(partial(blobs.drop_holds, some))
        raise
    return {key: rows[0].blob_id for key, rows in holds.items()}


def _hold(session_id: str, content: _Slice) -> list[Hold]:
    return threads.closing_connections(partial(blobs.hold_stream, session_id, cast(IO[bytes], content))).holds


@contextmanager
def _next_object(output: IO[bytes], size: int, job: Job) -> Iterator[_Slice]:
    """Give the next content that `cat-file --batch` prints, which lies between a header and a line's end."""
    if b" blob " not in output.readline():
        job.check()
        raise GitError("The mirror lacks one of the commit's files.")
    yield _Slice(output, size, job)
    output.read(1)
