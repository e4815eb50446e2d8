"""Hiding an environment's secrets in what commands print."""

import base64
import json
from collections.abc import Iterable
from urllib.parse import quote

from runs_app.tools.redaction import HIDDEN
from sessions_app.text import ESCAPES, plain

SHORTEST_PART = 8  # A shorter line of a secret, such as a brace, or a shorter encoding, would be found in any text.
BASE64_LINE = 76  # Where the base64 program breaks its lines.


class Secrets:
    """Finds each value as it is, line by line, and as URLs, JSON and base64 spell it."""

    def __init__(self, values: Iterable[str] = ()) -> None:
        self._forms = {form for value in values for form in _forms(value) if form.strip()}

    def mask(self, text: str, *, cut: bool = False) -> str:
        """With `cut`, the text was broken off, so an end that may have been the start of a secret is masked too."""
        spans = self._spans(text)
        if cut and (start := self._unfinished(text)) < len(text) and text[start:].strip():
            spans.append((start, len(text)))
        pieces, done = [], 0
        for start, end in sorted(spans):
            if start >= done:
                pieces += [text[done:start], HIDDEN]
            done = max(done, end)
        return "".join(pieces) + text[done:]

    def mask_so_far(self, text: str) -> tuple[str, str]:
        """For a stream: return what can be shown, and the rest, which is to go in front of the next piece."""
        safe = self._unfinished(text)
        for start, end in sorted(self._spans(text), reverse=True):
            if start < safe < end:
                safe = start
        return self.mask(text[:safe]), text[safe:]

    def mask_name(self, name: str) -> str:
        """Like `mask`, for a host's name, whose case is lost."""
        lowered = Secrets()
        lowered._forms = {form.lower() for form in self._forms}
        return lowered.mask(name)

    def _spans(self, text: str) -> list[tuple[int, int]]:
        """Where secrets are. They may overlap."""
        spans: list[tuple[int, int]] = []
        for form in self._forms:
            start, first = text.find(form), len(spans)
            while start >= 0:
                overlaps = len(spans) > first and start < spans[-1][1]
                spans.append((spans.pop()[0] if overlaps else start, start + len(form)))
                start = text.find(form, start + 1)
        return spans

    def _unfinished(self, text: str) -> int:
        """Where the longest end of the text begins that more text could make a secret."""
        earliest = len(text)
        for form in self._forms:
            start = text.find(form[0], max(len(text) - len(form) + 1, 0))
            while 0 <= start < earliest and not form.startswith(text[start:]):
                start = text.find(form[0], start + 1)
            if start >= 0:
                earliest = min(earliest, start)
        return earliest


def _forms(value: str) -> set[str]:
    parts = {*map(str.strip, value.splitlines()), quote(value, safe=""), json.dumps(value)[1:-1], *_base64(value)}
    whole = {value.strip(), ESCAPES.sub("", value).strip(), plain(value).strip()}
    return whole | {part for part in parts if len(part) >= SHORTEST_PART}


def _base64(value: str) -> list[str]:
    """The characters that do not depend on what is around it, such as a user's name before it or a newline after."""
    forms = []
    for before in range(3):
        data = bytes(before) + value.encode()
        forms.append(base64.b64encode(data).decode()[-(-before * 4 // 3) : len(data) * 4 // 3])
    return forms + [forms[0][start : start + BASE64_LINE] for start in range(0, len(forms[0]), BASE64_LINE)]
