"""The hooks that a run waits for."""

import logging
from collections.abc import Callable
from functools import partial
from typing import Any

from runs_app.hooks.registry import HOOKS, TIMEOUT, Allow, Ask, Block, CompactionEvent, Moment, ToolEvent
from runs_app.user_code import isolation

logger = logging.getLogger(__name__)

Ruling = Allow | Ask | Block | None


async def rule(moment: Moment, event: ToolEvent) -> Ruling:
    """The strictest ruling of the moment's hooks. One that fails blocks the call, since it might have."""
    rulings: list[Ruling] = []
    for function in HOOKS[moment]:
        outcome = await _call(function, event)
        if isinstance(outcome, BaseException) or not isinstance(outcome[0], Ruling):
            return Block(f"the hook {getattr(function, '__name__', moment)} failed")
        if isinstance(outcome[0], Block):
            return outcome[0]
        rulings.append(outcome[0])
    return next((ruling for ruling in (Ask(), Allow()) if ruling in rulings), None)


async def before_compaction(event: CompactionEvent) -> None:
    for function in HOOKS["before_compaction"]:
        await _call(function, event)


async def _call(function: Callable[..., Any], event: object) -> tuple[Any] | BaseException:
    outcome = await isolation.attempt(partial(function, event), TIMEOUT)
    if isinstance(outcome, BaseException):
        logger.error("The hook %r failed", function, exc_info=outcome)
    return outcome
