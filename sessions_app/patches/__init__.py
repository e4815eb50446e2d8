"""What changed between two workspaces, and the same as a patch for `git apply`."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from sessions_app import blobs, files, ignoring
from sessions_app.manifests import File
from sessions_app.patches import hunks, lines

Pair = tuple[File | None, File | None]
Source = Callable[[str], Iterable[bytes]]  # Gives a content in pieces, by its digest.

CHUNK_BYTES = 2**17

# Names that mean .git on some file system. For one of them git would refuse the whole patch.
_RESERVED = re.compile(r"(?:^|/)(?:\.git|git~1)[. ]*(?:[:/]|$)", re.IGNORECASE | re.ASCII)


class Changed(NamedTuple):
    """Each changed path with its file before and after. `left_out` counts those in `.git` or ignored."""

    files: dict[str, Pair]
    left_out: int


def changed(before_id: str | None, after_id: str | None, hidden: bool = False) -> Changed:
    """Compare two file sets. With `hidden`, nothing is left out.

    A path is left out only if each side that has it ignores it, so ignoring a file does not hide an edit to it.
    """
    if before_id == after_id:
        return Changed({}, 0)
    before, after = files.listing(before_id), files.listing(after_id)
    rules_before, rules_after = ignoring.of(before), ignoring.of(after)
    differences = files.differences(before, after)

    def is_shown(path: str) -> bool:
        sides = ((after, rules_after), (before, rules_before))
        return not _RESERVED.search(path) and any(path in side and not rules.is_ignored(path) for side, rules in sides)

    shown = {path: (before.get(path), file) for path, file in differences.items() if hidden or is_shown(path)}
    return Changed(shown, len(differences) - len(shown))


def stream(pairs: Mapping[str, Pair]) -> Iterator[bytes]:
    """Yield the patch in chunks. It holds no cursor in between, and no large file whole."""
    chunk = bytearray()
    for batch in blobs.batches(pairs.items(), lambda item: sum(file.size for file in item[1] if file)):
        small = {file.digest for _, pair in batch for file in pair if file and file.size <= blobs.PIECE_BYTES}
        source = _source(blobs.read_many(small))
        for path, (old, new) in batch:
            for part in of_file(path, old, new, source):
                chunk += part
                if len(chunk) >= CHUNK_BYTES:
                    yield bytes(chunk)
                    chunk.clear()
    yield bytes(chunk)


def of_file(path: str, old: File | None, new: File | None, source: Source) -> Iterator[bytes]:
    """Yield the patch for one path."""
    if old and new and old.link != new.link:
        yield from of_file(path, old, None, source)
        yield from of_file(path, None, new, source)
        return
    names = _quoted(f"a/{path}"), _quoted(f"b/{path}")
    yield b"diff --git %b %b\n" % names
    mode = b""
    if not (old and new):
        yield b"deleted file mode %b\n" % _mode(old) if old else b"new file mode %b\n" % _mode(new)
    elif old.executable != new.executable:
        yield b"old mode %b\nnew mode %b\n" % (_mode(old), _mode(new))
    else:
        mode = b" " + _mode(new)
    if old and new and old.digest == new.digest:
        return
    yield b"index %b..%b%b\n" % (_object_id(old, source), _object_id(new, source), mode)
    small = all(file.size <= lines.MAX_BYTES for file in (old, new) if file)
    before, after = (b"".join(source(file.digest)) if file and small else b"" for file in (old, new))
    if not (small and lines.is_text(before) and lines.is_text(after)):
        yield b"GIT binary patch\n"
        for file in (new, old) if small else (new,):  # The second hunk serves only `git apply --reverse`.
            yield from hunks.literal(file.size, source(file.digest)) if file else hunks.literal(0, ())
    elif before or after:
        yield b"--- %b\n+++ %b\n" % (names[0] if old else b"/dev/null", names[1] if new else b"/dev/null")
        yield from hunks.unified(before, after)


def _source(fetched: Mapping[str, bytes]) -> Source:
    return lambda digest: [fetched[digest]] if digest in fetched else blobs.stream(digest)


def _quoted(name: str) -> bytes:
    """A workspace's paths hold no backslash and no control character."""
    return ('"{}"'.format(name.replace('"', '\\"')) if '"' in name or " " in name else name).encode()


def _mode(file: File | None) -> bytes:
    assert file
    return b"120000" if file.link else b"100755" if file.executable else b"100644"


def _object_id(file: File | None, source: Source) -> bytes:
    if file is None:
        return b"0" * 40
    whole = hashlib.sha1(b"blob %d\0" % file.size, usedforsecurity=False)
    for piece in source(file.digest):
        whole.update(piece)
    return whole.hexdigest().encode()
