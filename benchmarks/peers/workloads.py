"""The work that every target gets. CPU time and memory are the server's alone, without the model and the client."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from benchmarks.meters import median_ms, p99_ms
from benchmarks.model import Play, lags
from benchmarks.options import scaled
from benchmarks.report import Figures
from benchmarks.target import Target, expect

TEN_TURNS = Play(calls=9, words=20)
CANCEL_PATIENCE = 5


async def ten_turns(target: Target) -> float:
    return await target.exchange(await target.new_session(), TEN_TURNS)


async def turns(target: Target, scale: float) -> Figures:
    """Runs of ten turns with a model that answers at once: ten in a row, then three each from 32 clients."""
    alone = [await ten_turns(target) / 10 for _ in range(scaled(10, scale))]
    clients, runs_each = scaled(32, scale), 3

    async def client() -> None:
        for _ in range(runs_each):
            await ten_turns(target)

    cpu, began = target.meter.cpu_seconds(), time.perf_counter()
    await asyncio.gather(*(client() for _ in range(clients)))
    seconds, done = time.perf_counter() - began, clients * runs_each * 10
    return {
        "CPU ms a turn": 1000 * (target.meter.cpu_seconds() - cpu) / done,
        "ms a turn, alone": median_ms(alone),
        "turns/s, 32 at once": done / seconds,
    }


async def fleet(target: Target, scale: float) -> Figures:
    """100 runs start within two seconds, and each streams 300 words to its client at 30 a second."""
    sessions = [await target.new_session() for _ in range(scaled(100, scale))]
    play = Play(words=max(2, scaled(300, min(scale, 1))), rate=30, stamped=True)
    late: list[float] = []

    async def client(session: str, pause: float) -> None:
        await asyncio.sleep(pause)
        async for piece in target.ask(session, str(play)):
            late.extend(lags(piece))

    cpu, began = target.meter.cpu_seconds(), time.perf_counter()
    await asyncio.gather(*(client(session, 2 * place / len(sessions)) for place, session in enumerate(sessions)))
    seconds = time.perf_counter() - began
    expect("words", len(sessions) * play.words, len(late))
    return {
        "CPU µs a streamed word": 1e6 * (target.meter.cpu_seconds() - cpu) / len(late),
        "word lag p50 ms, 100 streams": median_ms(late),
        "word lag p99 ms, 100 streams": p99_ms(late),
        "seconds for 100 streams (at least 12)": seconds,
        "MB resident": target.meter.megabytes(),
    }


async def long(target: Target, scale: float) -> Figures:
    """200 exchanges in one session. Each time is the median of ten."""
    session = await target.new_session()
    empty = target.stored_bytes()
    seconds = await target.converse(session, range(scaled(200, scale)))
    return {
        "ms, exchange 1": median_ms(seconds[:10]),
        "ms, exchange 200": median_ms(seconds[-10:]),
        "bytes stored a byte said": (target.stored_bytes() - empty) / (1000 * len(seconds)),
    }


async def cancel(target: Target, scale: float) -> Figures:
    """From asking for a cancel until the model, silent in mid-answer, sees its connection close."""
    seconds = [await _cancel_once(target, f"stalled-{number}") for number in range(scaled(5, scale))]
    return {"cancel of a stalled model, ms (5,000: never)": median_ms(seconds)}


async def _cancel_once(target: Target, gate: str) -> float:
    session, speaking = await target.new_session(), asyncio.Event()

    async def client() -> None:
        async for _ in target.ask(session, str(Play(words=2, gate=gate))):
            speaking.set()

    listening = asyncio.create_task(client())
    try:
        await asyncio.wait_for(speaking.wait(), 20)
        await asyncio.sleep(0.3)
        asked_at = time.time()
        await target.cancel(session)
        with suppress(TimeoutError):
            async with asyncio.timeout(CANCEL_PATIENCE):
                while True:
                    await asyncio.sleep(0.05)
                    if left_at := (await target.bench.gate(gate))["left_at"]:
                        return float(left_at - asked_at)
        return CANCEL_PATIENCE
    finally:
        listening.cancel()
        await asyncio.gather(listening, return_exceptions=True)


WORKLOADS: dict[str, Callable[[Target, float], Awaitable[Figures]]] = {
    "turns": turns,
    "fleet": fleet,
    "long": long,
    "cancel": cancel,
}
