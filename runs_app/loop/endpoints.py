"""A model as the loop sees it."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, Any, Literal, Self, TypedDict
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field

OLLAMA_PORT = 11434


class ModelSettings(BaseModel):
    """What a model or an agent may set. The agent's values win."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    max_tokens: Annotated[int, Field(gt=0, le=10**9)] | None = Field(None, description="Output tokens of one turn.")
    thinking: bool | Literal["minimal", "low", "medium", "high", "xhigh", "max"] | None = None
    top_p: Annotated[float, Field(ge=0, le=1)] | None = None
    top_k: Annotated[int, Field(gt=0, le=10**9)] | None = None
    seed: Annotated[int, Field(ge=-(2**63), lt=2**63)] | None = None
    presence_penalty: Annotated[float, Field(ge=-2, le=2)] | None = None
    frequency_penalty: Annotated[float, Field(ge=-2, le=2)] | None = None
    stop_sequences: list[str] | None = None
    parallel_tool_calls: bool | None = None
    cache: bool | None = Field(None, description="Ask the provider to cache the prompt.")
    extra_body: dict[str, Any] | None = Field(None, description="Joins the request's JSON as it is.")


@dataclass(frozen=True)
class Prices:
    """USD a million tokens."""

    input: float
    output: float
    cached_input: float
    cache_write: float | None = None  # None: it was not entered.


class ServerReport(TypedDict):
    """What a server says of one of its models. None where it does not say."""

    context_window: int | None
    capabilities: list[str] | None


@dataclass(frozen=True)
class ModelEndpoint:
    name: str
    provider: str
    model_id: str
    base_url: str
    api_key: str = field(repr=False)
    context_window: int | None = None
    prices: Prices | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    revision: int | None = None
    key_refused: bool = False
    failures: int = 0
    protocol: str = ""  # "responses" or "chat" where the provider has both; empty for its usual one.
    supports_tools: bool = True  # These two are false only where the server has said so.
    supports_images: bool = True
    supports_thinking: bool | None = None  # None: the server has not said.
    entered_window: int | None = None
    healthy: bool = True  # It has answered, and no failure is recorded since.

    @cached_property
    def origin(self) -> str:
        """Names the one model to which this model's signed reasoning may be sent back."""
        name = f"{self.provider}{self.protocol} {self.base_url} {self.model_id}"
        return hashlib.blake2b(name.encode(), digest_size=4).hexdigest()

    @property
    def is_ollama(self) -> bool:
        return self.provider == "ollama" or urlsplit(self.base_url).port == OLLAMA_PORT

    @property
    def silent_while_working(self) -> bool:
        """Whether its server sends nothing while it reads the prompt or writes a call."""
        return self.is_ollama or self.provider == "local"

    def with_report(self, report: ServerReport | None) -> Self:
        """A copy that follows the server's report. A window that was entered holds if it is the smaller."""
        if report is None:
            return self
        window = min(filter(None, (report["context_window"], self.entered_window)), default=self.context_window)
        if (able := report["capabilities"]) is None:
            return replace(self, context_window=window)
        return replace(
            self,
            context_window=window,
            supports_tools="tools" in able,
            supports_images="vision" in able,
            supports_thinking="thinking" in able,
        )

    def redact(self, text: str) -> str:
        """Providers quote keys in their errors. A placeholder such as "none" is too short to be one."""
        return text.replace(self.api_key, "[key]") if len(self.api_key) >= 8 else text
