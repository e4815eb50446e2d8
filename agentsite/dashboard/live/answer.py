"""An answer as it streams. Words are appended as plain text, and each block is rendered once, when it is finished."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from django.template.loader import render_to_string
from django.utils.html import format_html

from agentsite.dashboard.live.swaps import append_text, swap
from agentsite.templatetags.agentsite import markdown
from sessions_app.payloads import Frame

_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
_ENDS_BLOCK = re.compile(r"\s*$|#{1,6} |\s*(?:[-*+]|\d{1,9}[.)]) ")


class Blocks:
    """Cuts growing Markdown into blocks. A cut in the wrong place is mended when the stored answer is shown."""

    def __init__(self) -> None:
        self.fence = ""
        self._lines: list[str] = []
        self._pieces: list[str] = []

    def feed(self, text: str) -> list[str]:
        """The blocks that this text finishes. An empty one stands for nothing before an opening fence."""
        finished = []
        *ends, rest = text.split("\n")
        for end in ends:
            line, self._pieces = "".join([*self._pieces, end, "\n"]), []
            marker = match[1] if (match := _FENCE.match(line)) else ""
            if marker and not self.fence:
                finished.append("".join(self._lines))
                self.fence, self._lines = marker, [line]
                continue
            self._lines.append(line)
            if marker.startswith(self.fence) and line.strip() == marker if self.fence else _ENDS_BLOCK.match(line):
                finished.append("".join(self._lines))
                self.fence, self._lines = "", []
        self._pieces.append(rest)
        return finished

    @property
    def unfinished(self) -> str:
        return "".join(self._lines[bool(self.fence) :] + self._pieces)


class Answer:
    def __init__(self, turn_id: str) -> None:
        self.turn_id = turn_id
        self._blocks = Blocks()
        self._calls: set[int] = set()

    def write_call(self, index: int, name: str, offset: int, text: str) -> str:
        """Show a call's arguments as the model writes them. Offset 0 starts it anew, and for the first call all."""
        holder, card = f"#writing-{self.turn_id}", f"writing-{self.turn_id}-{index}"
        if offset:
            return append_text(f"#{card} pre", text) if index in self._calls else ""
        html = render_to_string("agentsite/session/writing.html", {"id": card, "name": name, "text": text})
        if index == 0:
            self._calls = {0}
            return swap(holder, "innerHTML settle:0", html)
        if index in self._calls:
            return swap(f"#{card}", "outerHTML settle:0", html)
        self._calls.add(index)
        return swap(holder, "beforeend settle:0", html)

    def think(self, offset: int, text: str) -> str:
        return _plain(f"#thinking-{self.turn_id}", offset, text)

    def say(self, offset: int, text: str) -> str:
        """Offset 0 starts anew, and morphs: after a reconnect the page has most of it already."""
        tail = f"#tail-{self.turn_id}"
        if offset == 0:
            self._blocks = Blocks()
        finished = self._blocks.feed(text)
        if offset and not finished:
            return append_text(tail, text)
        look = "tail in-code" if self._blocks.fence else "tail"
        # One text, so that a flood of tiny blocks falls under the same limits as any other.
        html = markdown("".join(finished))
        html += format_html('<div id="{}" class="{}">{}</div>', tail[1:], look, self._blocks.unfinished)
        return swap(tail, "outerHTML settle:0", html) if offset else swap(f"#text-{self.turn_id}", "innerMorph", html)


def stream(frames: Iterable[Frame], answers: Mapping[str, Answer]) -> str:
    """Join the deltas for each place, since htmx finds all of a message's targets before it swaps any."""
    places: dict[tuple[str, str, int], list[dict[str, Any]]] = {}
    resumed: set[str] = set()
    for frame in frames:
        kind, delta = frame["type"], frame["data"]
        if kind == "model.waiting":
            resumed.clear()
        if "seq" in frame:
            continue
        source, index = delta.get("call") or delta["turn"], delta.get("index", 0)
        if delta["offset"] == 0:
            resumed.add(source)
            places = {
                place: kept
                for place, kept in places.items()
                if place[:2] != (kind, source) or index not in (0, place[2])
            }
        places.setdefault((kind, source, index), []).append(delta)
    swaps = "".join(swap(f"#delay-{turn}", "innerHTML settle:0") for turn in resumed & answers.keys())
    for (kind, source, index), deltas in places.items():
        offset, text, answer = deltas[0]["offset"], "".join(delta["text"] for delta in deltas), answers.get(source)
        if kind == "tool.delta":
            swaps += _plain(f"#output-{source}", offset, text)
        elif answer and kind == "text.delta":
            swaps += answer.say(offset, text)
        elif answer and kind == "thinking.delta":
            swaps += answer.think(offset, text)
        elif answer and kind == "arguments.delta":
            swaps += answer.write_call(index, deltas[0]["name"], offset, text)
    return swaps


def only_appends(frames: Iterable[Frame]) -> bool:
    """Whether `stream` has no Markdown to render for them, which could hold up an event loop."""
    return not any(frame["type"] == "text.delta" and "\n" in frame["data"]["text"] for frame in frames)


def _plain(target: str, offset: int, text: str) -> str:
    return append_text(target, text) if offset else swap(target, "innerMorph", format_html("<span>{}</span>", text))
