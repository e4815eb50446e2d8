"""The same sessions on two sites: without projects, and divided among them."""

import asyncio
import shutil
import sqlite3
from collections.abc import AsyncIterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks.growth import copies, history
from benchmarks.growth.browser import Browser
from benchmarks.growth.workload import REPEATS, Figure, many, seconds_of, until
from benchmarks.meters import median_ms
from benchmarks.site import Agentsite, new_site
from benchmarks.target import Bench

GOAL = 1.5
SESSIONS = 1_000  # In each project.
FEW = 3
WAITING = 50  # For each person, which fills their inbox with and without projects.
PEOPLE = {"bob": f"a member of {FEW}", "cy": "a member of all", "ada": "staff"}
SESSION = "sessions_app_session"
PAGES = {
    "list of one's own": ("/?", "Order"),
    "list of one project": ("/?{one}", "Order"),
    "list of all projects": ("/?all=1", "Order"),
    "search of one project for a word in every session": ("/search/?{one}&q=parcel", "<mark>"),
    "search of all for a word in every session": ("/search/?all=1&q=parcel", "<mark>"),
    "search of all for a word in 2% of sessions": ("/search/?all=1&q=customs", "<mark>"),
    "search of all for a word in 50 sessions": (f"/search/?all=1&q={copies.MARK}0", "<mark>"),
    "inbox": ("/inbox/?all=1", "pay"),
}


async def pages(bench: Bench, sizes: Sequence[int]) -> AsyncIterator[list[Figure]]:
    """Without projects, each page shows what there is in its place: a member's own sessions, or for staff all."""
    target, count = Agentsite(bench), sizes[-1]
    await history.make_originals(target)
    target.site.user("cy")
    browsers = {who: await Browser(target).sign_in(name) for name, who in PEOPLE.items()}
    originals = copies.keep_originals(target.database)
    target.site.server.terminate()
    copies.fill(target.database, originals, count * SESSIONS // history.ORIGINALS, days=90)
    await _serve(target)
    await many(WAITING * len(PEOPLE), target.start_waiting)
    await until(partial(_all_wait, target))
    target.site.server.terminate()
    _divide(target.database, count, into_projects=False)
    twin = new_site(replace(bench, folder=bench.folder / "twin"))
    shutil.copytree(target.site.home, twin.home)
    _divide(twin.home / target.database.name, count, into_projects=True)
    twin.serve()
    await _serve(target)
    without: list[Figure] = []
    divided: list[Figure] = []
    for name, (path, text) in PAGES.items():
        for who, browser in browsers.items():
            usual = partial(browser.open, path.format(one="all=1"), text)
            in_projects = partial(browser.at(twin.url).open, path.format(one="project=p0"), text)
            # In turns, since the machine's speed drifts by more than the goal allows.
            pairs = [(await seconds_of(usual()), await seconds_of(in_projects())) for _ in range(REPEATS)]
            for column, seconds in zip((without, divided), zip(*pairs, strict=True), strict=True):
                column.append(Figure(f"ms, {name}, {who}", median_ms(seconds), GOAL))
    yield without
    yield divided


async def _serve(target: Agentsite) -> None:
    target.serve()
    await asyncio.sleep(0.5)  # For the client to notice that its old connections are closed.


async def _all_wait(target: Agentsite) -> bool:
    return len((await target.get("tool-calls/", status="waiting", limit=500))["results"]) == WAITING * len(PEOPLE)


def _divide(path: Path, count: int, into_projects: bool) -> None:
    """Deal out the sessions, each copy of the originals to the next project. The owners are the same either way.

    The member of all owns a fifth of each project, and the member of a few the rest of those. The sessions that wait
    lie in the few, and are made old, so that the lists have to look past them.
    """
    with closing(sqlite3.connect(path)) as database, database:
        users = dict(database.execute("SELECT username, id FROM auth_user"))
        values = users | {"count": count, "few": min(FEW, count), "each": history.ORIGINALS}
        place = "iif(status = 'waiting', rowid % :few, (rowid - 1) / :each % :count)"
        waits = "CASE rowid % 3 WHEN 0 THEN :ada WHEN 1 THEN :bob ELSE :cy END"
        others = f"iif((rowid + rowid / :each / :count) % 5 = 3, :cy, iif({place} < :few, :bob, :ada))"
        if not into_projects:
            database.execute(f"UPDATE {SESSION} SET owner_id = iif(status = 'waiting', {waits}, {others})", values)
            then = "datetime('now', '-91 days')"
            database.execute(f"UPDATE {SESSION} SET created_at = {then}, updated_at = {then} WHERE status = 'waiting'")
            return
        for number in range(count):
            database.execute(
                "INSERT INTO sessions_app_project (id, name, created_at) VALUES (?, ?, datetime())",
                [number + 1, f"p{number}"],
            )
            database.executemany(
                "INSERT INTO sessions_app_membership (project_id, user_id, role, from_sso) VALUES (?, ?, ?, 0)",
                [(number + 1, users[name], "operator") for name in ("cy", "bob")[: 1 + (number < FEW)]],
            )
        database.execute(f"UPDATE {SESSION} SET project_id = 1 + {place}", values)
