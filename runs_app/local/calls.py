"""Find `<tool_call>{"name": ..., "arguments": ...}</tool_call>` in streamed text, or a list of such calls.

mistralrs has a parser of its own, but it loses parallel calls, and lets a tag that spans tokens leak into the text.
"""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

_OPEN, _CLOSE = "<tool_call>", "</tool_call>"
_BEGINNING = re.compile(r'\s*\[?\s*\{\s*"name"\s*:\s*"([^"]+)"\s*,?\s*(?:"arguments"\s*:\s*)?')


class ParsedCall(NamedTuple):
    name: str
    arguments: str


class CallReader:
    def __init__(self) -> None:
        self._held = ""

    def feed(self, text: str, *, last: bool) -> Iterator[str | ParsedCall]:
        """Text that may be part of a call is held back until it is known to be one or not."""
        self._held += text
        while (start := self._held.find(_OPEN)) >= 0:
            before, self._held = self._held[:start], self._held[start:]
            if before:
                yield before
            body = self._held.removeprefix(_OPEN)
            end = _end(body)
            if end < 0 and not last:
                return
            body, self._held = (body, "") if end < 0 else (body[:end], body[end + len(_CLOSE) :])
            if calls := _parse(body):
                yield from calls
            else:
                yield _OPEN + body + (_CLOSE if end >= 0 else "")
        kept = 0 if last else max(size for size in range(len(_OPEN)) if self._held.endswith(_OPEN[:size]))
        cut = len(self._held) - kept
        ready, self._held = self._held[:cut], self._held[cut:]
        if ready:
            yield ready


def _end(body: str) -> int:
    """Where the closing tag is. One inside a JSON string belongs to an argument."""
    tokens = re.finditer(rf'"(?:[^"\\]|\\.)*+"?|{_CLOSE}', body, re.DOTALL)
    return next((token.start() for token in tokens if token[0] == _CLOSE), -1)


def _parse(body: str) -> list[ParsedCall]:
    """A broken call that names its tool is still a call, so that the model is told what was wrong with it."""
    try:
        parsed = json.loads(body, strict=False)
    except (ValueError, RecursionError):
        beginning = _BEGINNING.match(body)
        return [ParsedCall(beginning[1], body[beginning.end() :].strip())] if beginning else []
    calls = parsed if isinstance(parsed, list) else [parsed]
    if not all(isinstance(call, dict) and isinstance(call.get("name"), str) for call in calls):
        return []
    return [ParsedCall(call["name"], _as_text(call.get("arguments", {}))) for call in calls]


def _as_text(arguments: object) -> str:
    return arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
