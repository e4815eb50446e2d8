"""Single pieces of work whose CPU time may grow with their size, and not with the history behind them."""

import asyncio
import statistics
from collections.abc import AsyncIterator, Callable, Sequence
from functools import partial

from benchmarks.growth.workload import FLAT, LINEAR, Figure
from benchmarks.scripted import Scripted, export_of, file_steps
from benchmarks.target import Bench, expect
from tests.support.scripts import invocation

FILES = 5_000
REPEATS = 5


async def calls(bench: Bench, sizes: Sequence[int]) -> AsyncIterator[list[Figure]]:
    target = Scripted(bench)
    for size in sizes:
        yield [await _cost(target, "the run", LINEAR, partial(_write, target, size))]


async def transfers(bench: Bench, sizes: Sequence[int]) -> AsyncIterator[list[Figure]]:
    target = Scripted(bench)
    for size in sizes:
        session = target.restore(export := file_steps(size))
        yield [
            await _cost(target, "import", LINEAR, partial(target.restore, export)),
            await _cost(target, "export", LINEAR, partial(_export, target, session, size)),
        ]


async def versions(bench: Bench, sizes: Sequence[int]) -> AsyncIterator[list[Figure]]:
    target = Scripted(bench)
    for size in sizes:
        steps = ({f"src/{n}.py": b"%d %d" % (version, n % 50) for n in range(FILES)} for version in range(size))
        session = target.restore(export_of(steps))
        yield [await _cost(target, "a run with one write_file", FLAT, partial(_write, target, 1, session))]


def _write(target: Scripted, count: int, session: str = "") -> None:
    content = (target.session() + " ") * 235  # 4,000 bytes that no earlier call wrote.
    writes = [invocation("write_file", {"path": f"f{number}", "content": content}) for number in range(count)]
    target.turn(session or target.session(), writes)


def _export(target: Scripted, session: str, steps: int) -> None:
    expect("lines", 2 * steps + 2, len(target.api.request("GET", f"sessions/{session}/export/").content.splitlines()))


async def _cost(target: Scripted, name: str, most: float, work: Callable[[], object]) -> Figure:
    """The median, after one go that loads what it needs."""
    seconds = []
    for _ in range(1 + REPEATS):
        before = target.meter.cpu_seconds()
        await asyncio.to_thread(work)
        seconds.append(target.meter.cpu_seconds() - before)
    return Figure(f"CPU ms, {name}", 1000 * statistics.median(seconds[1:]), most)
