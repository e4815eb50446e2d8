"""Merging two texts by line, given the text that both started from."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sessions_app.patches import lines

Lines = Sequence[bytes]


class _Edit(NamedTuple):
    """One side put `new` in the place of the base's lines from `start` up to `end`."""

    start: int
    end: int
    side: int
    new: Lines


def merge(base: Lines, ours: Lines, theirs: Lines) -> list[bytes] | None:
    """Return the base with both sides' edits, or None where they edit the same or neighbouring lines differently."""
    merged: list[bytes] = []
    done = 0
    for group in _touching(sorted([*_edits(base, ours, 0), *_edits(base, theirs, 1)])):
        start, end = group[0].start, max(edit.end for edit in group)
        by_side = ([edit for edit in group if edit.side == side] for side in (0, 1))
        first, *other = (_applied(base, start, end, edits) for edits in by_side if edits)
        if other and other[0] != first:
            return None
        merged += [*base[done:start], *first]
        done = end
    return [*merged, *base[done:]]


def _edits(base: Lines, text: Lines, side: int) -> Iterator[_Edit]:
    in_base = in_text = 0
    for at_base, at_text, size in lines.matching_blocks(base, text):
        if (at_base, at_text) != (in_base, in_text):
            yield _Edit(in_base, at_base, side, text[in_text:at_text])
        in_base, in_text = at_base + size, at_text + size


def _touching(edits: Sequence[_Edit]) -> list[list[_Edit]]:
    """Group sorted edits between which no line of the base stays."""
    groups: list[list[_Edit]] = []
    end = -1
    for edit in edits:
        if edit.start > end:
            groups.append([])
        groups[-1].append(edit)
        end = max(end, edit.end)
    return groups


def _applied(base: Lines, start: int, end: int, edits: Sequence[_Edit]) -> list[bytes]:
    text: list[bytes] = []
    for edit in edits:
        text += [*base[start : edit.start], *edit.new]
        start = edit.end
    return [*text, *base[start:end]]
