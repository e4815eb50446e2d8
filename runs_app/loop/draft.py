"""An answer while it streams."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from runs_app.loop.endpoints import Endpoint
from sessions_app.text import clean

Kind = Literal["text", "thinking"]
KINDS: tuple[Kind, Kind] = ("thinking", "text")


@dataclass(frozen=True)
class Delta:
    kind: Kind
    attempt: int
    offset: int
    text: str


@dataclass
class Spend:
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0.0

    def add(self, other: "Spend") -> None:
        self.input_tokens += other.input_tokens
        self.output_tokens += other.output_tokens
        self.cost = None if self.cost is None or other.cost is None else self.cost + other.cost


class Draft:
    """What was shown and spent so far. It outlives a cancel or a failure, which store it as it stands."""

    def __init__(self, show: Callable[[Delta], None], attempt: int = 0) -> None:
        self.spend = Spend()
        self.endpoint: Endpoint | None = None
        self.attempt = attempt
        self.spoke = False
        self.preamble = b""
        self.finish_reason = ""
        self.first_token_ms: int | None = None
        self.model_ms: int | None = None
        self.retry_ms = 0
        self._show = show
        self._clear()

    def restart(self, endpoint: Endpoint) -> None:
        """What the last attempt showed stays, as it does for the watchers, until this one has something to show."""
        self.endpoint, self.first_token_ms, self.spoke = endpoint, None, False
        self._halves: dict[Kind, str] = {}

    def add(self, kind: Kind, piece: str) -> None:
        piece = self._halves.pop(kind, "") + piece
        if piece and "\ud800" <= piece[-1] <= "\udbff":  # The emoji's other half may open the next piece.
            piece, self._halves[kind] = piece[:-1], piece[-1]
        if piece := clean(piece):
            if not self.spoke:
                self.attempt, self.spoke = self.attempt + 1, True
                self._clear()
            self._show(Delta(kind, self.attempt, self._lengths[kind], piece))
            self._pieces[kind].append(piece)
            self._lengths[kind] += len(piece)

    def so_far(self, kind: Kind) -> str:
        return "".join(self._pieces[kind])

    def show_again(self) -> None:
        for kind in KINDS:
            if self._lengths[kind]:
                self._show(Delta(kind, self.attempt, 0, self.so_far(kind)))

    def _clear(self) -> None:
        self._pieces: dict[Kind, list[str]] = {kind: [] for kind in KINDS}
        self._lengths = dict.fromkeys(KINDS, 0)
