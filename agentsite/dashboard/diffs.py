"""How two texts differ, line by line, within bounds on time and size. `agentsite/parts/diff.html` renders it."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sessions_app.text import clean, decode

MOST_BYTES = 500_000
MOST_PAIRS = 15_000**2
MOST_EDITS = 5_000
MOST_SHOWN = 400
LONGEST_LINE = 500
CONTEXT = 3

_LINE = re.compile(r".*\n|.+")
_REORDERING = re.compile(r"[\u202a-\u202e\u2066-\u2069]")


class Line(NamedTuple):
    """A line of a diff. `kind` is same, removed, added or gap. The numbers are those in the old and in the new text."""

    kind: str
    old: int | None = None
    new: int | None = None
    text: str = ""


@dataclass(frozen=True)
class Diff:
    """The difference between two texts. `note` says why there are no lines, or not all of them."""

    lines: list[Line] = field(default_factory=list)
    added: int = 0
    removed: int = 0
    note: str = ""


TOO_LARGE = Diff(note="Too large to compare here.")


def of_bytes(before: bytes, after: bytes) -> Diff:
    """Compare two files. A missing file is empty. Check sizes against MOST_BYTES first to spare the reading."""
    if max(len(before), len(after)) > MOST_BYTES:
        return TOO_LARGE
    if (old := decode(before)) and (new := decode(after)):
        return of_text(old.text, new.text)
    return Diff(note="Not text, so there are no lines to compare.")


def of_json(before: Any, after: Any) -> Diff:
    old, new = (json.dumps(value, indent=2, sort_keys=True, ensure_ascii=False) + "\n" for value in (before, after))
    return of_text(old, new)


def of_text(before: str, after: str) -> Diff:
    if max(len(before), len(after)) > MOST_BYTES:
        return TOO_LARGE
    old, new = _LINE.findall(before), _LINE.findall(after)
    if (matches := _matches(old, new)) is None:
        return TOO_LARGE
    lines = list(_lines(old, new, matches))
    added, removed = (sum(line.kind == kind for line in lines) for kind in ("added", "removed"))
    note = " ".join(_notes(before, after, lines))
    return Diff([line._replace(text=_shown(line.text)) for line in lines[:MOST_SHOWN]], added, removed, note)


def visible(text: str) -> str:
    """Spell out the control characters that would make a browser show the text in another order than it has."""
    return _REORDERING.sub(lambda found: f"<U+{ord(found[0]):X}>", text)


def _notes(before: str, after: str, lines: list[Line]) -> Iterator[str]:
    """Name the differences that the lines do not show."""
    if "\n" in before and "\n" in after and ("\r\n" in before) != ("\r\n" in after):
        yield "Line ends changed from CRLF to LF." if "\r\n" in before else "Line ends changed from LF to CRLF."
    if before and after and before.endswith("\n") != after.endswith("\n"):
        yield "The newline at the end was " + ("added." if after.endswith("\n") else "removed.")
    if any(line.kind != "same" and len(line.text.rstrip("\r\n")) > LONGEST_LINE for line in lines[:MOST_SHOWN]):
        yield f"Lines are cut after {LONGEST_LINE} characters."
    if len(lines) > MOST_SHOWN:
        yield f"{len(lines) - MOST_SHOWN:,} more lines are not shown."


def _lines(old: list[str], new: list[str], matches: list[tuple[int, int, int]]) -> Iterator[Line]:
    i = j = 0
    for next_i, next_j, size in matches:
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


def _matches(old: list[str], new: list[str]) -> list[tuple[int, int, int]] | None:
    """Find the runs of equal lines, and end with an empty one. None if that would take too long.

    Indel gives the shortest diff, but takes a bit of memory for each pair of lines. Levenshtein takes little.
    """
    from rapidfuzz.distance import Indel, Levenshtein  # noqa: PLC0415 - 3 MB that most processes never need.

    numbers = {line: number for number, line in enumerate({*old, *new})}
    a, b = [numbers[line] for line in old], [numbers[line] for line in new]
    if len(a) * len(b) <= MOST_PAIRS:
        edits = Indel.editops(a, b)
    elif (distance := Levenshtein.distance(a, b, score_cutoff=MOST_EDITS)) <= MOST_EDITS:
        edits = Levenshtein.editops(a, b, score_hint=distance)
    else:
        return None
    return [(block.a, block.b, block.size) for block in edits.as_matching_blocks()]


def _shown(text: str) -> str:
    text = clean(text.rstrip("\r\n"))
    return visible(text if len(text) <= LONGEST_LINE else f"{text[:LONGEST_LINE]}…")
