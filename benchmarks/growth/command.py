"""Measure Agentsite at the usual size and at ten times it, and compare the two."""

import asyncio
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from benchmarks import options, report
from benchmarks.growth import history, projects, runs, watchers, work
from benchmarks.growth.workload import Figure, Workload
from benchmarks.target import new_bench

PATIENCE = 300
WORKLOADS = {
    "start": Workload(history.start, (0,), "sessions, in an empty home"),
    "exchanges": Workload(history.exchanges, (200, 2_000), "exchanges in a session"),
    "sessions": Workload(history.sessions, (10_000, 100_000), "sessions within 90 days"),
    "projects": Workload(projects.pages, (0, 100), "projects, each with 1,000 of the same sessions"),
    "pages": Workload(watchers.pages, (100, 1_000), "open pages of one session"),
    "sockets": Workload(watchers.sockets, (100, 1_000), "API WebSockets on one session"),
    "stalled": Workload(watchers.stalled, (20, 200), "answers of 500 kB, past watchers that do not read"),
    "answer": Workload(watchers.answer, (1_000, 10_000), "words of one answer, streamed to a page"),
    "slow": Workload(runs.slow, (100, 1_000), "slow runs at once, on PostgreSQL and Redis"),
    "waiting": Workload(runs.waiting, (1_000, 10_000), "runs that wait for approval"),
    "calls": Workload(work.calls, (6, 60), "calls in one turn"),
    "transfers": Workload(work.transfers, (120, 1_200), "file steps in a session"),
    "versions": Workload(work.versions, (1, 10), "versions of each of 5,000 files"),
}


def add_arguments(parser: ArgumentParser) -> None:
    options.add_choice(parser, "--workloads", WORKLOADS)
    options.add_scale(parser)


def run(chosen: Namespace) -> bool:
    """Each table is printed as soon as it is known, with what was measured before a failure."""
    report.heading(chosen.scale)
    complete = True
    for name in chosen.workloads:
        workload, began = WORKLOADS[name], time.monotonic()
        sizes = [size and options.scaled(size, chosen.scale) for size in workload.sizes]
        columns: list[list[Figure]] = []
        try:
            asyncio.run(_measure(workload, sizes, columns, PATIENCE * max(chosen.scale, 1)))
            report.progress(f"{name}: {time.monotonic() - began:.0f} s")
        except Exception as error:
            complete = False
            report.progress(f"{name}: failed with {error!r}")
        _show(workload.subject, sizes, columns)
    return complete


async def _measure(workload: Workload, sizes: Sequence[int], columns: list[list[Figure]], seconds: float) -> None:
    async with new_bench() as bench, asyncio.timeout(seconds):
        async for figures in workload.measure(bench, sizes):
            columns.append(figures)


def _show(subject: str, sizes: Sequence[int], columns: list[list[Figure]]) -> None:
    header = [subject, *(f"{size:,}" for size in sizes[: len(columns)])]
    if len(columns) == 2:
        rows = [
            [usual.name, usual.value, large.value, *_judge(usual, large)] for usual, large in zip(*columns, strict=True)
        ]
        report.table([*header, "ratio", "goal, at most", ""], rows)
    elif columns:
        report.table(header, ([figure.name, figure.value] for figure in columns[0]))


def _judge(usual: Figure, large: Figure) -> list[str]:
    if usual.value <= 0:
        return ["", "", ""]
    ratio = large.value / usual.value
    return [f"{ratio:.2f}", *([f"{usual.most:g}", report.verdict(ratio, usual.most)] if usual.most else ["", ""])]
