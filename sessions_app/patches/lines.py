"""Matching the lines of two texts, in time and memory that grow about as their lengths do."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence

MAX_BYTES = 16 * 2**20  # Longer contents are not compared by line.
MAX_LINES = 500_000
MAX_EDITS = 5000

Block = tuple[int, int, int]


def is_text(data: bytes) -> bool:
    """Whether a content can be compared by line."""
    return b"\0" not in data and max(data.count(b"\n"), data.count(b"\r")) <= MAX_LINES


def matching_blocks(old: Sequence[bytes], new: Sequence[bytes]) -> list[Block]:
    """Return the runs of equal lines as (start in old, start in new, length), and last an empty one, as difflib does.

    Lines that occur once in each text are matched first, as in patience diff, and then the stretches between them.
    """
    blocks: list[Block] = []

    def add(i: int, j: int, size: int) -> None:
        if blocks and (last := blocks[-1])[0] + last[2] == i and last[1] + last[2] == j:
            blocks[-1] = (last[0], last[1], last[2] + size)
        elif size:
            blocks.append((i, j, size))

    i = j = 0
    for next_i, next_j in [*_anchors(old, new), (len(old), len(new))]:
        if i < next_i and j < next_j:
            for at_old, at_new, size in _between(old[i:next_i], new[j:next_j]):
                add(i + at_old, j + at_new, size)
        add(next_i, next_j, int(next_i < len(old)))
        i, j = next_i + 1, next_j + 1
    return [*blocks, (len(old), len(new), 0)]


def _anchors(old: Sequence[bytes], new: Sequence[bytes]) -> list[tuple[int, int]]:
    """Return the places of the most lines that occur once in each text, and in the same order in both."""
    in_old, in_new = Counter(old), Counter(new)
    places = {line: j for j, line in enumerate(new) if in_new[line] == 1 and in_old.get(line) == 1}
    ends: list[int] = []  # For each length, the earliest place in `new` at which a run that long ends.
    found: list[tuple[int, int, int]] = []
    for i, line in enumerate(old):
        if (j := places.get(line)) is not None:
            rank = bisect_left(ends, j)
            ends[rank : rank + 1] = [j]
            found.append((rank, i, j))
    chosen: list[tuple[int, int]] = []
    for rank, i, j in reversed(found):
        if rank == len(ends) - len(chosen) - 1:
            chosen.append((i, j))
    return chosen[::-1]


def _between(old: Sequence[bytes], new: Sequence[bytes]) -> Iterator[Block]:
    """Match a stretch by edit distance. Past MAX_EDITS, all but its equal start and end counts as replaced."""
    shorter = min(len(old), len(new))
    start = next((n for n in range(shorter) if old[n] != new[n]), shorter)
    end = next((n for n in range(shorter - start) if old[-1 - n] != new[-1 - n]), shorter - start)
    yield 0, 0, start
    if start + end < shorter:
        from rapidfuzz.distance import Levenshtein  # noqa: PLC0415 - 3 MB that most processes never need.

        numbers: dict[bytes, int] = {}
        a, b = (
            [numbers.setdefault(line, len(numbers)) for line in side[start : len(side) - end]] for side in (old, new)
        )
        distance = Levenshtein.distance(a, b, score_cutoff=None if shorter <= MAX_EDITS else MAX_EDITS)
        if shorter <= MAX_EDITS or distance <= MAX_EDITS:
            for block in Levenshtein.editops(a, b, score_hint=distance).as_matching_blocks():
                yield start + block.a, start + block.b, block.size
    yield len(old) - end, len(new) - end, end
