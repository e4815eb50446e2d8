"""Measure a light user's time to the first word, alone and beside each kind of heavy user."""

import asyncio
import time
from argparse import ArgumentParser, Namespace
from typing import Any, NamedTuple

from benchmarks import options, report
from benchmarks.growth.workload import TWICE
from benchmarks.meters import median_ms
from benchmarks.model import Play
from benchmarks.neighbours.loads import LOADS
from benchmarks.scripted import PATIENCE, Scripted
from benchmarks.target import Bench, new_bench
from tests.support.servers import Postgres

PAUSE = 0.1
LONGEST_WRITE_MS = 1000
HEADER = ["beside", "first word ms, alone", "median", "worst", "ratio", f"at most {TWICE:g}"]
HEADER += ["slowest write ms", f"at most {LONGEST_WRITE_MS:,}", "seconds", "MB resident, at most"]


class Visit(NamedTuple):
    """The seconds that it took to make a session, which is one small write, and from sending to the first word."""

    write: float
    first_word: float


def add_arguments(parser: ArgumentParser) -> None:
    options.add_choice(parser, "--loads", LOADS)
    options.add_scale(parser)
    parser.add_argument("--postgres", action="store_true", help="in place of SQLite")


def run(chosen: Namespace) -> bool:
    """Each load gets a site of its own."""
    report.heading(chosen.scale, "On PostgreSQL." if chosen.postgres else "On SQLite.")
    rows = []
    for name in chosen.loads:
        try:
            rows.append(asyncio.run(_measure(name, chosen)))
            report.progress(f"{name}: done")
        except Exception as error:
            report.progress(f"{name}: failed with {error!r}")
    report.table(HEADER, rows)
    return len(rows) == len(chosen.loads)


async def _measure(name: str, chosen: Namespace) -> list[str | float]:
    prepare, label = LOADS[name]
    async with new_bench() as bench, asyncio.timeout(2 * PATIENCE):
        target = _site(bench, chosen.postgres)
        light = target.site.user("bob")
        target.finish(target.api.send(target.session(), "Hello"))
        alone = median_ms([visit(light).first_word for _ in range(20)][5:])
        work = await asyncio.to_thread(prepare, target, chosen.scale)
        heavy, began = asyncio.create_task(asyncio.to_thread(work)), time.perf_counter()
        visits, megabytes = [], []
        while not heavy.done():
            visits.append(await asyncio.to_thread(visit, light))
            megabytes.append(target.meter.megabytes())
        heavy.result()
        beside, write = median_ms([each.first_word for each in visits]), 1000 * max(each.write for each in visits)
        words: list[str | float] = [alone, beside, 1000 * max(each.first_word for each in visits), beside / alone]
        verdicts = report.verdict(beside / alone, TWICE), report.verdict(write, LONGEST_WRITE_MS)
        return [label, *words, verdicts[0], write, verdicts[1], time.perf_counter() - began, max(megabytes)]


def _site(bench: Bench, on_postgres: bool) -> Scripted:
    database = {"DATABASE_URL": bench.cleanup.enter_context(Postgres()).url()} if on_postgres else {}
    return Scripted(bench, AGENTSITE_ALLOWED_PRIVATE_HOSTS="127.0.0.1", **database)


def visit(api: Any) -> Visit:
    time.sleep(PAUSE)
    began = time.perf_counter()
    session = api.new_session(agent="bench", title="bench")
    sent = time.perf_counter()
    with api.stream(f"sessions/{session['id']}/runs/", {"input": str(Play(words=3)), "stream": True}) as events:
        events.until("text.delta")
        return Visit(sent - began, time.perf_counter() - sent)
