"""Tools with the ordinary mistakes that must not hold up a site, and the faults that its database can be given."""

import asyncio
import os
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated

from django.contrib.auth.models import Group
from django.db import Error, connection, transaction
from django.db.backends.signals import connection_created
from django.dispatch import receiver
from pydantic import AfterValidator

from runs_app.hooks import hook, observing
from runs_app.tools import ToolContext, tool
from runs_app.worker.process import WorkerProcess
from sessions_app.db import threads
from sessions_app.models import Session
from tests.support.probes import Probe, unique

_own_threads = ThreadPoolExecutor(8)
_getaddrinfo = socket.getaddrinfo


def look_up(host, *arguments, **options):
    """A name under .invalid is never sent to a resolver. It fails once the gate of SLOW_DNS_PROBE opens."""
    if not str(host).endswith(".invalid"):
        return _getaddrinfo(host, *arguments, **options)
    (gate := Probe(os.environ["SLOW_DNS_PROBE"])).record()
    gate.pass_gate()
    raise socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution")


if "SLOW_DNS_PROBE" in os.environ:
    socket.getaddrinfo = look_up

if "HUNG_HOOK_PROBE" in os.environ:
    observing.TIMEOUT = 1

    @hook("session_end")
    def hang_after_a_write(event):
        gate = Probe(os.environ["HUNG_HOOK_PROBE"])
        with transaction.atomic():
            Session.objects.filter(id=event.session_id).update(title="Written")
            gate.record()
            gate.pass_gate()


@receiver(connection_created)
def limit_sqlite(connection, **_):
    """SQLite then reports a full disk at this size."""
    if connection.vendor == "sqlite" and (megabytes := os.environ.get("SQLITE_MEGABYTES")):
        connection.connection.execute(f"PRAGMA max_page_count = {int(megabytes) * 256}")


@tool(effect="repeatable")
def query_and_hang(probe: str) -> int:
    """Query, wait at the gate, and query again."""
    Group.objects.count()
    Probe(probe).record()
    Probe(probe).pass_gate()
    return Group.objects.filter(name=probe).count()


@tool(effect="repeatable")
def hang_on_a_cursor(probe: str) -> int:
    """Use one cursor on both sides of the gate."""
    with connection.cursor() as cursor:
        Probe(probe).record()
        Probe(probe).pass_gate()
        cursor.execute("SELECT 7")
        return cursor.fetchone()[0]


@tool(effect="transactional", timeout=1)
def hang_in_a_transaction(probe: str) -> str:
    """Write a row, outstay the timeout, and try to write another."""
    Group.objects.create(name=unique(f"{probe}:"))
    Probe(probe).pass_gate()
    try:
        Group.objects.create(name=unique(f"{probe}:"))
    except Error:
        Probe(probe).record("refused")
    return "too late"


@tool(effect="transactional", timeout=1)
def endless_query(probe: str) -> str:
    """Write a row, and then run a statement that never ends."""
    Group.objects.create(name=unique(f"{probe}:"))
    with connection.cursor() as cursor:
        cursor.execute("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT count(*) FROM n")
    return "never"


@tool(effect="repeatable", timeout=2)
async def block_the_loop(ctx: ToolContext, probe: str) -> str:
    """Wait without awaiting."""
    Probe(probe).record()
    Probe(probe).pass_gate()
    return "too late"


@tool(effect="repeatable")
async def stop_the_loop(how: str) -> str:
    """Do what would end the event loop that it runs on."""

    async def leave():
        raise KeyboardInterrupt if how == "interrupt" else SystemExit(3)

    loop = asyncio.get_running_loop()
    if how in ("exit", "interrupt"):
        await asyncio.create_task(leave())
    loop.call_soon({"callback": sys.exit, "stop": loop.stop}[how])
    await asyncio.sleep(0.05)
    return "went on"


@tool(effect="repeatable")
async def count_async() -> int:
    """Query through Django's async interface."""
    return await Group.objects.filter(name="").acount()


@tool(effect="repeatable")
def stall_the_worker(part: str, probe: str) -> int:
    """The first time, occupy the engine's own event loop or database readers until the gate opens."""
    gate, loop = Probe(probe), WorkerProcess.current.loop
    gate.record(str(os.getpid()))
    if len(gate.trace) == 1:
        if part == "event loop":
            loop.call_soon_threadsafe(gate.pass_gate)
        else:
            for _ in range(8):
                asyncio.run_coroutine_threadsafe(threads.read(gate.pass_gate), loop)
        gate.pass_gate()
    return os.getpid()


@tool()
def write_noise(ctx: ToolContext, probe: str, kilobytes: int) -> str:
    """Write a file that cannot be compressed."""
    Probe(probe).record()
    ctx.files["noise"] = os.urandom(kilobytes * 1024)
    return "written"


@tool(effect="repeatable")
def query_from_threads() -> int:
    """Query from more threads of its own than a pool has connections."""
    return sum(_own_threads.map(lambda _: Group.objects.filter(name="").count(), range(16)))


def validate_carelessly(how):
    if how == "exit":
        sys.exit("Bad input")
    if how == "query":
        return str(Group.objects.filter(name="").count())
    return Probe(how).pass_gate()


@tool(effect="repeatable", timeout=2)
def validated(how: Annotated[str, AfterValidator(validate_carelessly)]) -> str:
    """Return what its validator made of the argument."""
    return how
