"""A long session, a site with many sessions, and starting."""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from functools import partial
from typing import Any

from benchmarks.growth import copies
from benchmarks.growth.browser import Browser
from benchmarks.growth.workload import FLAT, TWICE, Figure, idle_percent, many, seconds_of, timed
from benchmarks.meters import Meter, median_ms
from benchmarks.model import Play
from benchmarks.site import Agentsite, new_site
from benchmarks.target import Bench, expect

ORIGINALS = 50
WAITING = 60


async def start(bench: Bench, sizes: Sequence[int]) -> AsyncIterator[list[Figure]]:
    """From the command to the sign-in page: once with the schema to make, and once more."""
    site, seconds = new_site(bench), []
    for _ in range(2):
        if site.server:
            site.server.terminate()
        began = time.perf_counter()
        meter = Meter(site.serve().pid)
        (await bench.http.get(site.url)).release()
        seconds.append(time.perf_counter() - began)
    await asyncio.sleep(2)
    yield [
        Figure("seconds from the first start to a page", seconds[0]),
        Figure("seconds from a later start to a page", seconds[1]),
        Figure("idle CPU, % of a core", await idle_percent(meter)),
        Figure("MB resident", meter.megabytes()),
    ]


async def exchanges(bench: Bench, sizes: Sequence[int]) -> AsyncIterator[list[Figure]]:
    """The model's window holds about a hundred exchanges, so the session is compacted as it goes."""
    target = Agentsite(bench, context_window=32_000)
    browser, session = await Browser(target).sign_in(), await target.new_session()
    path, stored, done = f"sessions/{session}/", 0, 0
    for size in sizes:
        before = target.stored_bytes()
        seconds = await target.converse(session, range(done, size - size // 2))
        middle = (await target.get(path))["head"]
        seconds += await target.converse(session, range(done + len(seconds), size))
        stored, done = stored + target.stored_bytes() - before, size
        head = (await target.get(path))["head"]

        async def rewind(there: str = middle, back: str = head) -> None:
            for snapshot in (there, back):
                await target.post(f"{path}rewind/", snapshot=snapshot)

        fork = (await target.post(f"{path}fork/"))["id"]
        last = f"{size - 1:04}"
        yield [
            Figure("bytes stored a byte said", stored / (1000 * size), FLAT),
            Figure("ms, an exchange of the last 200", median_ms(seconds[-200:]), TWICE),
            await timed("opening the page", partial(browser.open, f"/{path}", last)),
            await timed("opening a fork's page", partial(browser.open, f"/sessions/{fork}/", last)),
            await timed("fork from the middle", partial(target.post, f"{path}fork/", snapshot=middle)),
            await timed("rewind to the middle and back", rewind),
        ]


async def sessions(bench: Bench, sizes: Sequence[int]) -> AsyncIterator[list[Figure]]:
    """Each of the 90 days gets ten times as busy. As many calls wait at both sizes."""
    target = Agentsite(bench)
    await make_originals(target)
    staff, member = await Browser(target).sign_in(), await Browser(target).sign_in("bob")
    originals = copies.keep_originals(target.database)
    for size in sizes:
        target.site.server.terminate()
        copies.fill(target.database, originals, max(1, size // ORIGINALS), days=90)
        began = time.perf_counter()
        target.serve()
        await staff.open("/", "/sessions/")
        started = time.perf_counter() - began
        await many(WAITING, target.start_waiting)
        await target.until_waiting(WAITING)
        first_sums = await seconds_of(staff.open("/overview/period/?days=90", "charted"))
        rare, found = f"{copies.MARK}0", "<mark>"
        pages = {
            "list": (staff, "/", "bench"),
            "list, everyone's": (staff, "/?all=1", "bench"),
            "list, filtered by a word in every session": (staff, "/?q=parcel", "Order"),
            "list of one end user": (staff, f"/?end_user={rare}", "Order"),
            "overview of one end user": (staff, f"/overview/?end_user={rare}", rare),
            "overview": (staff, "/overview/", "charted"),
            "overview, a member's": (member, "/overview/", "charted"),
            "overview of 90 days": (staff, "/overview/?days=90", "charted"),
            "inbox": (staff, "/inbox/?all=1", "pay"),
            "search for a word in 50 sessions": (staff, f"/search/?q={rare}", found),
            "search for a word in 2% of sessions": (staff, "/search/?q=customs", found),
            "search for a word in every session": (staff, "/search/?q=parcel", found),
            "the same by a member with a fifth of them": (member, "/search/?q=parcel", found),
        }
        filters: dict[str, dict[str, Any]] = {
            "one end user": {"end_user": rare},
            "one end user, by activity": {"end_user": rare, "order": "activity"},
            "one end user, among everyone's": {"end_user": rare, "all": "true"},
            "metadata that 50 sessions have": {"metadata.case": rare},
            "metadata that all have": {"metadata.shop": "main"},
        }
        yield [
            *[await timed(name, partial(who.open, path, text)) for name, (who, path, text) in pages.items()],
            Figure("ms, summing 90 days for the first time", 1000 * first_sums),
            await timed("API list", partial(target.get, "sessions/", limit=30)),
            *[
                await timed(f"API list of {name}", partial(target.get, "sessions/", limit=20, **query))
                for name, query in filters.items()
            ],
            await timed(
                "API search for a word in every session", partial(target.get, "sessions/", limit=30, q="parcel")
            ),
            Figure("seconds from start to the list", started, TWICE),
            Figure("idle CPU, % of a core", await idle_percent(target.meter), TWICE),
            Figure("MB stored", target.stored_bytes() / 1e6),
        ]


async def make_originals(target: Agentsite) -> None:
    """A fifth are a member's, a fifth call a tool, one fails and one is a fork."""
    ada, bob = target.site.api, target.site.user("bob")
    for number in range(ORIGINALS - 1):
        api = bob if number % 5 == 0 else ada
        served = {"end_user": copies.MARK if number % 2 else None, "metadata": {"shop": "main", "case": copies.MARK}}
        session = api.new_session(agent="bench", title=f"Order {number}", **served)
        play = Play(words=30, calls=int(number % 5 == 1))
        text = f"{play} Where is the parcel of {copies.MARK}? {'Is it held at customs?' * (number == 2)}"
        expect("run", "completed", api.ask(session, text)["status"])
        if number == 3:
            stuck = api.ask(session, str(Play(calls=20, tool="missing")))
            expect("run", "failed", stuck["status"])
    ada.fork(session)
