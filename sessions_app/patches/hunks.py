"""The body of one file's patch: unified hunks, or git's binary form."""

import base64
import io
import string
import zlib
from collections.abc import Iterable, Iterator, Sequence

from sessions_app.patches.lines import matching_blocks

CONTEXT = 3

_ROW = 52  # Bytes in a line of a binary patch, which starts with a letter for their number.
_LENGTHS = f" {string.ascii_uppercase}{string.ascii_lowercase}".encode()

Edit = tuple[int, int, int, int]  # The lines from and to in the old text, then in the new one.


def unified(before: bytes, after: bytes) -> Iterator[bytes]:
    """Yield the hunks. As in git, only a line feed ends a line."""
    old, new = io.BytesIO(before).readlines(), io.BytesIO(after).readlines()
    for edits in _groups(old, new):
        lead, trail = min(CONTEXT, edits[0][0]), min(CONTEXT, len(old) - edits[-1][1])
        at, end = edits[0][0] - lead, edits[-1][1] + trail
        yield b"@@ -%b +%b @@\n" % (_range(at, end), _range(edits[0][2] - lead, edits[-1][3] + trail))
        for old_start, old_end, new_start, new_end in edits:
            yield _marked(b" ", old[at:old_start])
            yield _marked(b"-", old[old_start:old_end])
            yield _marked(b"+", new[new_start:new_end])
            at = old_end
        yield _marked(b" ", old[at:end])


def literal(size: int, pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Yield a whole content as a hunk of a binary patch."""
    yield b"literal %d\n" % size
    packer, rest = zlib.compressobj(1), b""
    for piece in pieces:
        for at in range(0, len(piece), 2**17):
            rest += packer.compress(piece[at : at + 2**17])
            whole = len(rest) - len(rest) % _ROW
            yield _rows(rest[:whole])
            rest = rest[whole:]
    yield _rows(rest + packer.flush()) + b"\n"


def _groups(old: Sequence[bytes], new: Sequence[bytes]) -> Iterator[list[Edit]]:
    """Yield the edits of each hunk: those whose contexts touch."""
    group: list[Edit] = []
    i = j = 0
    for next_i, next_j, size in matching_blocks(old, new):
        if (i, j) != (next_i, next_j):
            if group and i - group[-1][1] > 2 * CONTEXT:
                yield group
                group = []
            group.append((i, next_i, j, next_j))
        i, j = next_i + size, next_j + size
    if group:
        yield group


def _range(start: int, end: int) -> bytes:
    return b"%d" % end if end - start == 1 else b"%d,%d" % (start + (end > start), end - start)


def _marked(mark: bytes, lines: list[bytes]) -> bytes:
    if not lines:
        return b""
    return mark + mark.join(lines) + (b"" if lines[-1].endswith(b"\n") else b"\n\\ No newline at end of file\n")


def _rows(data: bytes) -> bytes:
    text = base64.b85encode(data, pad=True)
    return b"".join(
        b"%c%b\n" % (_LENGTHS[min(_ROW, len(data) - at)], text[at * 5 // 4 : (at + _ROW) * 5 // 4])
        for at in range(0, len(data), _ROW)
    )
