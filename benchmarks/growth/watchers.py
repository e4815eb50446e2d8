"""WebSockets: many on one session, some that do not read, and a long answer."""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from aiohttp import ClientWebSocketResponse

from benchmarks.growth.browser import Browser
from benchmarks.growth.workload import FLAT, TWICE, Figure, idle_percent, many, until
from benchmarks.meters import median_ms, p99_ms
from benchmarks.model import STAMP, Play
from benchmarks.site import Agentsite
from benchmarks.target import Bench, Spoiled


class Audience:
    """Watchers that note how late each stamped word first reaches them."""

    def __init__(self, target: Agentsite, url: str, headers: dict[str, str]) -> None:
        self.lags: list[float] = []
        self.characters = 0
        self._target, self._url, self._headers = target, url, headers
        self._latest: dict[ClientWebSocketResponse, str] = {}
        self._readers: list[asyncio.Task[None]] = []

    async def join(self) -> None:
        """Returns after the first message, which a page and a replay of the events both start with."""
        socket = await self._target.http.ws_connect(self._url, headers=self._headers, max_msg_size=0)
        await socket.receive_str()
        self._latest[socket] = ""
        self._readers.append(asyncio.create_task(self._read(socket)))

    async def watch(self, session: str, play: Play) -> None:
        """Make a run, and wait until everyone has its last word and the pages have come to rest."""
        last = "".join([piece async for piece in self._target.ask(session, str(play))]).split()[-1]

        async def all_have_it() -> bool:
            if any(reader.done() for reader in self._readers):
                raise Spoiled("A watcher lost its connection.")
            before = self.characters
            await asyncio.sleep(0.3)
            return min(self._latest.values()) == last and before == self.characters

        await until(all_have_it)

    async def leave(self) -> None:
        for reader in self._readers:
            reader.cancel()
        await asyncio.gather(*self._readers, return_exceptions=True)
        await asyncio.gather(*(socket.close() for socket in self._latest))

    async def _read(self, socket: ClientWebSocketResponse) -> None:
        async for message in socket:
            self.characters += len(message.data)
            # In JSON a line ends with a letter, which would hide the start of the stamp after it.
            if new := [
                stamp for stamp in STAMP.findall(message.data.replace("\\n", " ")) if stamp > self._latest[socket]
            ]:
                self._latest[socket], now = max(new), time.time()
                self.lags += [now - float(stamp) for stamp in new]


@asynccontextmanager
async def _audience(target: Agentsite, session: str, browser: Browser | None) -> AsyncIterator[Audience]:
    """Of pages, or without a browser of the API's clients."""
    if browser:
        audience = Audience(target, await browser.feed_url(session), browser.headers)
    else:
        audience = Audience(target, f"{target.url}/ws/v1/sessions/{session}/", target.authorization)
    try:
        yield audience
    finally:
        await audience.leave()


async def pages(bench: Bench, sizes: Sequence[int]) -> AsyncIterator[list[Figure]]:
    target = Agentsite(bench)
    browser = await Browser(target).sign_in()
    for size in sizes:
        yield await _crowd(target, browser, size)


async def sockets(bench: Bench, sizes: Sequence[int]) -> AsyncIterator[list[Figure]]:
    target = Agentsite(bench)
    for size in sizes:
        yield await _crowd(target, None, size)


async def _crowd(target: Agentsite, browser: Browser | None, size: int) -> list[Figure]:
    """They all watch one run: three tool calls, then 90 words at 30 a second."""
    await target.exchange(await target.new_session(), Play(words=1))
    session, meter = await target.new_session(), target.meter
    async with _audience(target, session, browser) as audience:
        cpu = meter.cpu_seconds()
        await many(size, audience.join)
        joining = meter.cpu_seconds() - cpu
        idle, cpu = await idle_percent(meter, 4), meter.cpu_seconds()
        await audience.watch(session, Play(calls=3, words=90, rate=30, stamped=True, paragraph=30))
        return [
            Figure("CPU ms a watcher, to connect", 1000 * joining / size, TWICE),
            Figure("CPU ms a watcher, for a run", 1000 * (meter.cpu_seconds() - cpu) / size, TWICE),
            Figure("word lag p50 ms", median_ms(audience.lags)),
            Figure("word lag p99 ms", p99_ms(audience.lags)),
            Figure("idle CPU, % of a core", idle),
            Figure("MB resident", meter.megabytes()),
        ]


async def stalled(bench: Bench, sizes: Sequence[int]) -> AsyncIterator[list[Figure]]:
    """A page and an API client stop reading, and a third client reads on. Rewinds keep the history short."""
    target = Agentsite(bench)
    browser = await Browser(target).sign_in()

    async def answers(session: str, count: int) -> float:
        root, seconds = (await target.get(f"sessions/{session}/"))["head"], []
        for _ in range(count):
            seconds.append(await target.exchange(session, Play(words=50, width=9_999)))
            await target.post(f"sessions/{session}/rewind/", snapshot=root)
        return median_ms(seconds)

    await answers(await target.new_session(), 10)
    for size in sizes:
        session = await target.new_session()
        page = await bench.http.ws_connect(await browser.feed_url(session), headers=browser.headers, max_msg_size=0)
        url = f"{target.url}/ws/v1/sessions/{session}/"
        client = await bench.http.ws_connect(url, headers=target.authorization, max_msg_size=0)
        yield [
            Figure("ms an answer, for the client that reads", await answers(session, size), TWICE),
            Figure("MB resident", target.meter.megabytes(), FLAT),
        ]
        await asyncio.gather(page.close(), client.close())


async def answer(bench: Bench, sizes: Sequence[int]) -> AsyncIterator[list[Figure]]:
    """1,000 words a second, in paragraphs of 50."""
    target = Agentsite(bench)
    browser = await Browser(target).sign_in()

    async def stream(words: int) -> list[Figure]:
        session = await target.new_session()
        async with _audience(target, session, browser) as audience:
            await audience.join()
            cpu = target.meter.cpu_seconds()
            await audience.watch(session, Play(words=words, rate=1000, stamped=True, paragraph=50))
            return [
                Figure("CPU µs a word", 1e6 * (target.meter.cpu_seconds() - cpu) / words, TWICE),
                Figure("characters sent a word", audience.characters / words, FLAT),
                Figure("word lag p50 ms", median_ms(audience.lags), TWICE),
            ]

    await stream(100)
    for size in sizes:
        yield await stream(size)
