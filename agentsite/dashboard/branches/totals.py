from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from agentsite.dashboard.branches.family import Node
from sessions_app.models import Turn


@dataclass(frozen=True)
class Totals:
    """What some turns spent. The cost is unknown if that of any one is."""

    turns: int
    models: list[str]
    input_tokens: int
    output_tokens: int
    cost: float | None

    @classmethod
    def of(cls, turns: Sequence[Turn | Node]) -> Self:
        costs = [turn.cost for turn in turns if turn.cost is not None]
        return cls(
            len(turns),
            list(dict.fromkeys(turn.model for turn in turns if turn.model)),
            sum(turn.input_tokens or 0 for turn in turns),
            sum(turn.output_tokens or 0 for turn in turns),
            sum(costs) if len(costs) == len(turns) else None,
        )
