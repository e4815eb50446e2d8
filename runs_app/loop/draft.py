"""An answer while it streams."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from runs_app.loop.endpoints import ModelEndpoint
from sessions_app.text import clean

Kind = Literal["text", "thinking", "arguments"]
KINDS: tuple[Kind, Kind] = ("thinking", "text")  # Those that the stored message completes.


@dataclass(frozen=True)
class Delta:
    """With arguments, `index` is the call's place in the answer, and `name` its tool."""

    kind: Kind
    attempt: int
    offset: int
    text: str
    index: int = 0
    name: str = ""


@dataclass
class Spend:
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0.0

    def add(self, other: "Spend") -> None:
        self.input_tokens += other.input_tokens
        self.output_tokens += other.output_tokens
        self.cost = None if self.cost is None or other.cost is None else self.cost + other.cost


@dataclass
class Charge(Spend):
    """What one request to one model cost. `cached_tokens` are those of the input that were read from a cache."""

    cached_tokens: int = 0
    model: str = ""
    purpose: str = "turn"


@dataclass
class _Text:
    name: str = ""
    pieces: list[str] = field(default_factory=list)
    length: int = 0


class Draft:
    """What was shown and spent so far. It outlives a cancel or a failure, which store it as it stands."""

    def __init__(self, show: Callable[[Delta], None], attempt: int = 0) -> None:
        self.charges: list[Charge] = []
        self.endpoint: ModelEndpoint | None = None
        self.attempt = attempt
        self.spoke = False
        self.preamble: dict[str, Any] = {}  # What the request held besides the history, for the turn inspector.
        self.finish_reason = ""
        self.first_token_ms: int | None = None
        self.model_ms: int | None = None
        self.retry_ms = 0
        self._show = show
        self._texts: dict[tuple[Kind, int], _Text] = {}

    def restart(self, endpoint: ModelEndpoint) -> None:
        """What the last attempt showed stays, as it does for the watchers, until this one has something to show."""
        self.endpoint, self.first_token_ms, self.spoke = endpoint, None, False
        self._halves: dict[tuple[Kind, int], str] = {}

    def add(self, kind: Kind, piece: str, index: int = 0, name: str = "") -> None:
        """Show the next piece. A call begins with its tool's `name`, which is shown even before any arguments."""
        key = (kind, index)
        piece = self._halves.pop(key, "") + piece
        if piece and "\ud800" <= piece[-1] <= "\udbff":  # The emoji's other half may open the next piece.
            piece, self._halves[key] = piece[:-1], piece[-1]
        if (piece := clean(piece)) or name:
            if not self.spoke:
                self.attempt, self.spoke, self._texts = self.attempt + 1, True, {}
            text = self._texts.get(key) or self._texts.setdefault(key, _Text(clean(name)[:200]))
            self._show(Delta(kind, self.attempt, text.length, piece, index, text.name))
            text.pieces.append(piece)
            text.length += len(piece)

    def so_far(self, *kinds: Kind) -> str:
        return "".join("".join(text.pieces) for (kind, _), text in self._texts.items() if kind in kinds)

    def show_again(self) -> None:
        for (kind, index), text in self._texts.items():
            self._show(Delta(kind, self.attempt, 0, "".join(text.pieces), index, text.name))
