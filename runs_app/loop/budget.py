"""What a run may spend."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field

from runs_app.loop.failures import BudgetExhausted

TEN_YEARS = 10 * 366 * 86400

Count = Annotated[int, Field(gt=0, le=10**15)]
Seconds = Annotated[float, Field(gt=0, le=TEN_YEARS)]


class Budget(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False)

    max_turns: Count = 50
    max_seconds: Seconds = Field(default=900, description="Of work; waiting is free.")
    max_tokens: Count | None = Field(default=None, description="Input and output together.")
    max_cost: Annotated[float, Field(gt=0)] | None = Field(default=None, description="USD.")
    turn_timeout: Seconds = Field(
        default=120, description="Seconds of a silent model; 600 for Ollama and local models."
    )
    retry_seconds: Annotated[float, Field(ge=0, le=TEN_YEARS)] = Field(default=120, description="For one model call.")
    soft_turns: Count | None = Field(default=None, description="Ask whether to go on, every so many turns.")
    wait_seconds: Seconds | None = Field(
        default=None, description="Deny an approval or a question that waits this long."
    )

    @classmethod
    def narrowed(cls, *layers: Mapping[str, Any]) -> Self:
        """Take the lowest value that any layer gives for each limit, and the default where none gives one."""
        limits: dict[str, Any] = {}
        for layer in layers:
            for name, value in layer.items():
                if value is not None:
                    limits[name] = min(value, limits.get(name, value))
        return cls(**limits)

    def check(self, *, turns: int, seconds: float, tokens: int, cost: float | None) -> None:
        """Raise if no further turn may start. A cost that is unknown cannot be held under a cap."""
        spent = {
            "max_turns": turns >= self.max_turns,
            "max_seconds": seconds >= self.max_seconds,
            "max_tokens": self.max_tokens is not None and tokens >= self.max_tokens,
            "max_cost": self.max_cost is not None and (cost is None or cost >= self.max_cost),
        }
        for name, reached in spent.items():
            if reached:
                raise BudgetExhausted(name)
