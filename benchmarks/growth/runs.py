"""Many runs at once: streaming slowly, or waiting for a person."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from functools import partial

from benchmarks.growth import copies
from benchmarks.growth.browser import Browser
from benchmarks.growth.workload import FLAT, TWICE, Figure, idle_percent, many, timed, until
from benchmarks.meters import Meter
from benchmarks.model import Play
from benchmarks.site import Agentsite
from benchmarks.target import Bench, Spoiled, expect
from tests.support.servers import Postgres, Redis, postgres_programs


async def slow(bench: Bench, sizes: Sequence[int]) -> AsyncIterator[list[Figure]]:
    """One web process and one worker. No answer gets past its first word before all have begun."""
    if postgres_programs() is None:
        raise Spoiled("PostgreSQL's server programs are not installed.")
    postgres, redis = bench.cleanup.enter_context(Postgres()), bench.cleanup.enter_context(Redis())
    target = Agentsite(bench, "--no-worker", DATABASE_URL=postgres.url(), REDIS_URL=redis.url)
    worker = target.site.worker("--concurrency", 2 * max(sizes))  # One user never gets all of the slots.
    meter, done = Meter(target.site.server.pid, worker.pid), 1
    await target.exchange(await target.new_session(), Play(words=1))

    async def count(rows: str) -> int:
        return int((await asyncio.to_thread(postgres.sql, f"SELECT count(*) FROM {rows}"))[0])

    connections = partial(count, "pg_stat_activity WHERE backend_type = 'client backend' AND pid != pg_backend_pid()")
    for size in sizes:
        gate, cpu = f"slow-{size}", meter.cpu_seconds()
        await many(size, partial(target.start, Play(words=10, rate=2, gate=gate)))
        await until(partial(_holds, bench, gate, size))
        held = [Figure("threads", meter.threads()), Figure("MB resident, both processes", meter.megabytes())]
        most = await connections()
        await bench.open_gate(gate)
        while await count("runs_app_run WHERE ended_at IS NULL"):
            most = max(most, await connections())
            await asyncio.sleep(0.3)
        done += size
        expect("completed runs", done, await count("runs_app_run WHERE status = 'completed' AND claim = 1"))
        yield [
            Figure("database connections, at most", most, FLAT),
            Figure("CPU ms a run", 1000 * (meter.cpu_seconds() - cpu) / size, TWICE),
            *held,
        ]


async def waiting(bench: Bench, sizes: Sequence[int]) -> AsyncIterator[list[Figure]]:
    target = Agentsite(bench)
    browser = await Browser(target).sign_in()
    await target.start_waiting()
    await target.until_waiting(1)
    originals = copies.keep_originals(target.database)
    for size in sizes:
        target.site.server.terminate()
        copies.fill(target.database, originals, size, days=7)
        target.serve()
        # That a copy goes on to its end shows that it is a real run.
        (call,) = target.site.api.get("tool-calls/", status="waiting", limit=1)["results"]
        target.site.api.decide(call, "approve")
        target.site.api.wait_for(call["run"], "completed")
        await asyncio.sleep(1)
        yield [
            Figure("idle CPU, % of a core", await idle_percent(target.meter), TWICE),
            Figure("threads", target.meter.threads(), FLAT),
            Figure("MB resident", target.meter.megabytes(), FLAT),
            await timed("inbox, which counts them", partial(browser.open, "/inbox/"), None),
            await timed("overview, which counts them", partial(browser.open, "/overview/"), None),
        ]


async def _holds(bench: Bench, gate: str, answers: int) -> bool:
    return bool((await bench.gate(gate))["held"] == answers)
