"""What the workloads have in common."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from typing import NamedTuple

from benchmarks.meters import Meter, median_ms
from benchmarks.target import Bench

# The most that a figure may grow at ten times the size: a time, and an amount that noise does not touch.
TWICE = 2.0
FLAT = 1.25
LINEAR = 12.0  # For work that is itself ten times as much.

IDLE_SECONDS = 8
REPEATS = 15


class Figure(NamedTuple):
    name: str
    value: float
    most: float | None = None


class Workload(NamedTuple):
    """`measure` yields its figures for each size in turn. `subject` says what a size counts."""

    measure: Callable[[Bench, Sequence[int]], AsyncIterator[list[Figure]]]
    sizes: tuple[int, ...]
    subject: str


async def timed(name: str, action: Callable[[], Awaitable[object]], most: float | None = TWICE) -> Figure:
    return Figure(f"ms, {name}", median_ms([await seconds_of(action()) for _ in range(REPEATS)]), most)


async def seconds_of(work: Awaitable[object]) -> float:
    began = time.perf_counter()
    await work
    return time.perf_counter() - began


async def idle_percent(meter: Meter, seconds: float = IDLE_SECONDS) -> float:
    """Of one core."""
    cpu = meter.cpu_seconds()
    await asyncio.sleep(seconds)
    return 100 * (meter.cpu_seconds() - cpu) / seconds


async def until(holds: Callable[[], Awaitable[bool]]) -> None:
    while not await holds():  # noqa: ASYNC110
        await asyncio.sleep(0.1)


async def many(count: int, action: Callable[[], Awaitable[object]]) -> None:
    """Eight at a time."""
    remaining = iter(range(count))

    async def client() -> None:
        for _ in remaining:
            await action()

    await asyncio.gather(*(client() for _ in range(8)))
