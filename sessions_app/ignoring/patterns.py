"""The patterns of one .gitignore, matched at a bounded cost, since anybody may have written them."""

import codecs
import re
from collections import defaultdict

_STAR, _FOLDERS, _LEADING_FOLDERS = b"[^/]*", b"(?:[^/]+/)*", b"(?:.*/)??"  # As dulwich translates * and **.
_WILD = re.compile(rb"[*?\[\\]")
_COMPILING = 3000  # Steps for each byte of a pattern.


class TooCostly(Exception):
    """The patterns take more work than those of any real project."""


class Budget:
    """Counts steps, not seconds, so that a busy machine gives the same answers as an idle one."""

    def __init__(self, steps: int) -> None:
        self.steps = steps

    def spend(self, steps: int) -> None:
        if steps > self.steps:
            raise TooCostly
        self.steps -= steps


class Patterns:
    def __init__(self, data: bytes, budget: Budget) -> None:
        budget.spend(100_000 + 300 * len(data) + 1000 * data.count(b"\n"))
        self._budget = budget
        self._negated: set[int] = set()
        self._groups: dict[bool, dict[tuple[bool, bool], _Group]] = {False: {}, True: {}}
        for number, line in enumerate(data.removeprefix(codecs.BOM_UTF8).split(b"\n")):
            if not line.startswith(b"#") and (line := _trimmed(line.removesuffix(b"\r").partition(b"\0")[0])):
                self._add(number, line)

    def excludes(self, path: bytes, *, folder: bool) -> bool | None:
        """Return what the last matching pattern says about a path relative to the file, or None if none matches."""
        name, last = path.rpartition(b"/")[2], -1
        self._budget.spend(2000)
        for (anchored, _), group in self._groups[folder].items():
            last = max(last, group.last_match(path if anchored else name, self._budget))
        return None if last < 0 else last not in self._negated

    def _add(self, number: int, line: bytes) -> None:
        if line.startswith(b"!"):
            self._negated.add(number)
        pattern = line.removeprefix(b"!").removesuffix(b"/")
        key = (b"/" in pattern, line.endswith(b"/"))
        if key not in self._groups[True]:
            self._groups[True][key] = _Group()
            if not line.endswith(b"/"):
                self._groups[False][key] = self._groups[True][key]
        self._groups[True][key].add(number, pattern.removeprefix(b"/"))


class _Group:
    """Patterns that apply to the same subject. Those with wildcards are filed under the byte that they end with."""

    def __init__(self) -> None:
        self._literals: dict[bytes, int] = {}
        self._by_end: dict[bytes, _Alternatives] = defaultdict(_Alternatives)

    def add(self, number: int, pattern: bytes) -> None:
        if not _WILD.search(pattern):
            self._literals[pattern] = number
        elif not pattern.endswith(b"/") and (len(pattern) - len(pattern.rstrip(b"\\"))) % 2 == 0:
            self._by_end[b"" if pattern[-1] in b"*?]" else pattern[-1:]].add(number, pattern)

    def last_match(self, subject: bytes, budget: Budget) -> int:
        last = self._literals.get(subject, -1)
        for end in (b"", subject[-1:]):
            if end in self._by_end:
                last = max(last, self._by_end[end].last_match(subject, budget))
        return last


class _Alternatives:
    """Patterns as one regular expression, which is compiled when it is first needed."""

    def __init__(self) -> None:
        self._patterns: list[tuple[int, bytes]] = []
        self._size = self._weight = 0
        self._regex: re.Pattern[bytes] | None = None

    def add(self, number: int, pattern: bytes) -> None:
        self._patterns.append((number, pattern))
        self._size += len(pattern) + 10
        self._weight += len(pattern) - pattern.find(b"*") if b"*" in pattern else 1

    def last_match(self, subject: bytes, budget: Budget) -> int:
        budget.spend(self._weight * len(subject) + self._size)
        if self._regex is None:
            budget.spend(self._size * _COMPILING)
            choices = (_translate(pattern) + rb"\Z()" for _, pattern in reversed(self._patterns))
            self._regex = re.compile(b"|".join(choices), re.DOTALL)
        match = self._regex.match(subject)
        return self._patterns[-match.lastindex][0] if match and match.lastindex else -1


def _trimmed(line: bytes) -> bytes:
    """Drop the spaces at the end, but for one that a backslash protects."""
    kept = line.rstrip(b" ")
    return line[: len(kept) + (len(kept) - len(kept.rstrip(b"\\"))) % 2]


def _translate(pattern: bytes) -> bytes:
    from dulwich import wildmatch  # noqa: PLC0415 - most processes never need it.

    try:
        regex = wildmatch.translate(re.sub(rb"(?<![^/])\*{3,}(?![^/])", b"**", pattern))
    except wildmatch.MalformedPattern:
        return b"(?!)"
    runs = regex.replace(_LEADING_FOLDERS, _FOLDERS).split(_FOLDERS)
    return _atomic([_atomic(run.split(_STAR), _STAR) for run in runs], _FOLDERS)


def _atomic(pieces: list[bytes], gap: bytes) -> bytes:
    """Join pieces with a wildcard. All but the last keep the first place they fit, or *a*a*a*a*b would take years."""
    if len(pieces) == 1:
        return pieces[0]
    return pieces[0] + b"".join(b"(?>%b?%b)" % (gap, piece) for piece in pieces[1:-1]) + gap + pieces[-1]
