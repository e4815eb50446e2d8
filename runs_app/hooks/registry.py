"""The hooks and observers that the site's modules registered, and what they are given."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeVar, get_args

from django.core.exceptions import ImproperlyConfigured

if TYPE_CHECKING:
    from django.contrib.auth.models import User

F = TypeVar("F", bound=Callable[..., Any])
Moment = Literal[
    "session_start", "session_end", "run_start", "run_end", "before_compaction", "before_tool", "after_tool"
]

TIMEOUT = 30
HOOKS: dict[Moment, list[Callable[..., Any]]] = {moment: [] for moment in get_args(Moment)}
OBSERVERS: list[Callable[..., Any]] = []


def hook(moment: Moment) -> Callable[[F], F]:
    """Call the function, sync or async, at this moment with the matching event."""
    if moment not in get_args(Moment):
        raise ImproperlyConfigured(f"There is no hook {moment!r}; choose from {', '.join(HOOKS)}.")

    def register(function: F) -> F:
        HOOKS[moment].append(function)
        return function

    return register


def observer(function: F) -> F:
    """Call the function, sync or async, with every stored event as the API sends it."""
    OBSERVERS.append(function)
    return function


@dataclass(frozen=True, kw_only=True)
class _Scoped:
    """What every event tells of whom its session serves, as a tool's context does."""

    end_user: str | None = None
    context: dict[str, Any] = field(default_factory=dict, hash=False)
    metadata: dict[str, Any] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class SessionEvent(_Scoped):
    session_id: str


@dataclass(frozen=True)
class RunEvent(_Scoped):
    """At a run's start, there is no reason and there are no counts."""

    session_id: str
    run_id: str
    reason: str = ""
    turns: int = 0
    tokens: int = 0
    seconds: float = 0


@dataclass(frozen=True)
class CompactionEvent(_Scoped):
    session_id: str
    run_id: str
    messages: int


@dataclass(frozen=True)
class ToolEvent(_Scoped):
    """`result` is None before the tool has run. `isolated` says that the run is a test, such as an evaluation's."""

    session_id: str
    run_id: str
    call_id: str
    user: "User"
    name: str
    arguments: dict[str, Any]
    result: str | None = None
    failed: bool = False
    isolated: bool = False


@dataclass(frozen=True)
class Allow:
    """Before a tool: run it without the approval that it would need, unless that is a second person's.

    Returning None leaves the rules as they are.
    """


@dataclass(frozen=True)
class Block:
    """The model gets the reason instead of a result."""

    reason: str


@dataclass(frozen=True)
class Ask:
    """A person decides: before a tool whether it runs, and after it whether the model sees its result."""
