"""How two texts differ, line by line, within bounds on time and size. `parts/diff.html` draws it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from sessions_app.text import clean

MOST_BYTES = 500_000
MOST_MATCHED = 1_000
MOST_SHOWN = 400
LONGEST_LINE = 500
CONTEXT = 3


class Line(NamedTuple):
    """`kind` is same, removed, added or gap. The numbers are those in the old and in the new text."""

    kind: str
    old: int | None = None
    new: int | None = None
    text: str = ""


@dataclass(frozen=True)
class Diff:
    """`note` says why there are no lines, or not all of them."""

    lines: list[Line] = field(default_factory=list)
    added: int = 0
    removed: int = 0
    note: str = ""


TOO_LARGE = Diff(note="Too large to compare here.")


def of_bytes(before: bytes, after: bytes) -> Diff:
    """A missing file is empty. Check sizes against MOST_BYTES first to spare the reading."""
    if max(len(before), len(after)) > MOST_BYTES:
        return TOO_LARGE
    try:
        if b"\0" not in before + after:
            return of_text(before.decode(), after.decode())
    except UnicodeDecodeError:
        pass
    return Diff(note="Not text, so there are no lines to compare.")


def of_json(before: Any, after: Any) -> Diff:
    old, new = (json.dumps(value, indent=2, sort_keys=True, ensure_ascii=False) + "\n" for value in (before, after))
    return of_text(old, new)


def of_text(before: str, after: str) -> Diff:
    if max(len(before), len(after)) > MOST_BYTES:
        return TOO_LARGE
    lines = list(_lines(before.splitlines(keepends=True), after.splitlines(keepends=True))) if before != after else []
    added, removed = (sum(line.kind == kind for line in lines) for kind in ("added", "removed"))
    note = f"{len(lines) - MOST_SHOWN:,} more lines are not shown." if len(lines) > MOST_SHOWN else ""
    return Diff([line._replace(text=_shown(line.text)) for line in lines[:MOST_SHOWN]], added, removed, note)


def _lines(old: list[str], new: list[str]) -> Iterator[Line]:
    i = j = 0
    for next_i, next_j, size in _matches(old, new):
        yield from (Line("removed", n + 1, None, old[n]) for n in range(i, next_i))
        yield from (Line("added", None, n + 1, new[n]) for n in range(j, next_j))
        i, j = next_i + size, next_j + size
        head = CONTEXT if next_i or next_j else 0
        tail = CONTEXT if i < len(old) or j < len(new) else 0
        for n in range(size):
            if n < head or n >= size - tail:
                yield Line("same", next_i + n + 1, next_j + n + 1, old[next_i + n])
            elif n == head and head and tail:
                yield Line("gap")


def _matches(old: list[str], new: list[str]) -> list[tuple[int, int, int]]:
    """Runs of equal lines. Matching is quadratic or worse, so a long changed middle counts as replaced."""
    start = _shared(old, new)
    end = _shared(old[start:][::-1], new[start:][::-1])
    a, b = old[start : len(old) - end], new[start : len(new) - end]
    inner = SequenceMatcher(None, a, b).get_matching_blocks()[:-1] if len(a) * len(b) <= MOST_MATCHED**2 else []
    return [
        (0, 0, start),
        *((start + i, start + j, size) for i, j, size in inner),
        (start + len(a), start + len(b), end),
    ]


def _shared(old: list[str], new: list[str]) -> int:
    return next((n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))


def _shown(text: str) -> str:
    text = clean(text.rstrip("\r\n"))
    return text if len(text) <= LONGEST_LINE else f"{text[:LONGEST_LINE]}…"
