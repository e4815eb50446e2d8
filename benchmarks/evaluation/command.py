"""Measure an evaluation's CPU time and storage against the same runs sent by hand, and a person's wait beside it."""

import asyncio
from argparse import ArgumentParser, Namespace
from collections.abc import Awaitable, Callable, Iterable
from typing import Any, NamedTuple, TypeVar

from benchmarks import options, report
from benchmarks.growth.workload import TWICE
from benchmarks.meters import median_ms
from benchmarks.model import Play
from benchmarks.neighbours.command import visit
from benchmarks.site import Agentsite
from benchmarks.target import expect, new_bench

T = TypeVar("T")
R = TypeVar("R")

CASES, AT_ONCE = 1000, 8
MOST_CPU, MOST_STORAGE = 1.3, 1.25
INPUT = str(Play(calls=1, words=20))
HISTORY = [{"role": role, "text": "word " * 1000} for role in ("user", "assistant")]


class Cost(NamedTuple):
    cpu_ms: float
    stored: float


class Past(NamedTuple):
    session: str
    start: str  # The snapshot at which its run began.


def add_arguments(parser: ArgumentParser) -> None:
    options.add_scale(parser)


def run(chosen: Namespace) -> bool:
    report.heading(chosen.scale, "On SQLite.")
    asyncio.run(_measure(options.scaled(CASES, chosen.scale)))
    return True


async def _measure(cases: int) -> None:
    """Each case has 10 kB of history and a run of two turns. By hand, each is forked, sent and awaited."""
    async with new_bench() as bench:
        target = Agentsite(bench)
        past = await _each(lambda _: _converse(target), range(cases))
        await target.post("suites/", name="bench")
        expect("cases", cases, (await target.post("suites/bench/runs/", agent="bench"))["added"])
        by_hand = await _cost(target, cases, _each(lambda one: _repeat(target, one), past))
        evaluated = await _cost(target, cases, _evaluate(target, cases))
        alone, beside = await _first_words(target, cases)
    rows = [
        _row("CPU ms a case", by_hand.cpu_ms, evaluated.cpu_ms, MOST_CPU),
        _row("Bytes stored a case, with 10,000 of history", by_hand.stored, evaluated.stored, MOST_STORAGE),
        _row("ms to a person's first word, alone and meanwhile", alone, beside, TWICE),
    ]
    report.table([f"{cases:,} cases", "by hand", "evaluation", "ratio", "at most", ""], rows)


async def _converse(target: Agentsite) -> Past:
    session = await target.post("sessions/", agent="bench", title="bench", messages=HISTORY)
    await _send(target, session["id"])
    return Past(session["id"], session["head"])


async def _repeat(target: Agentsite, past: Past) -> None:
    await _send(target, (await target.post(f"sessions/{past.session}/fork/", snapshot=past.start))["id"])


async def _send(target: Agentsite, session: str) -> None:
    sent = await target.post(f"sessions/{session}/runs/", input=INPUT)
    expect("status", "completed", (await target.get(f"runs/{sent['id']}/", wait=60))["status"])


async def _evaluate(target: Agentsite, cases: int) -> None:
    evaluation = await target.post("suites/bench/evaluations/", agent="bench")
    while evaluation["status"] == "running":
        evaluation = await target.get(f"evaluations/{evaluation['id']}/", wait=60)
    expect("passes", cases, evaluation["passed"])


async def _first_words(target: Agentsite, cases: int) -> tuple[float, float]:
    """Return a person's median time to the first word, alone and during an evaluation, which is then cancelled."""
    person = target.site.user("bob")

    async def median(visits: int) -> float:
        return median_ms([(await asyncio.to_thread(visit, person)).first_word for _ in range(visits)][5:])

    alone = await median(30)
    started = await target.post("suites/bench/evaluations/", agent="bench", repeats=min(20, -(-CASES // cases)))
    beside = await median(100)
    stopped = await target.post(f"evaluations/{started['id']}/cancel/")
    expect("evaluation under way", True, 0 < stopped["passed"] < stopped["total"])
    return alone, beside


async def _cost(target: Agentsite, cases: int, work: Awaitable[Any]) -> Cost:
    seconds, stored = target.meter.cpu_seconds(), target.stored_bytes()
    await work
    return Cost(1000 * (target.meter.cpu_seconds() - seconds) / cases, (target.stored_bytes() - stored) / cases)


async def _each(work: Callable[[T], Awaitable[R]], items: Iterable[T]) -> list[R]:
    room = asyncio.Semaphore(AT_ONCE)

    async def one(item: T) -> R:
        async with room:
            return await work(item)

    return await asyncio.gather(*map(one, items))


def _row(label: str, usual: float, measured: float, most: float) -> list[str | float]:
    return [label, usual, measured, measured / usual, most, report.verdict(measured / usual, most)]
