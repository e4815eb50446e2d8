"""Following one run."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress

from runs_app.models import Run
from runs_app.streams.watch import StartPosition, watch
from sessions_app.payloads import Frame


async def watch_run(
    run: Run, after: int = 0, *, since: StartPosition | None = None, allowed: Callable[[], bool] = lambda: True
) -> AsyncGenerator[list[Frame]]:
    """Like `watch`, with this run's frames only, up to and with its end."""
    if run.end_seq is not None and after >= run.end_seq:
        return
    frames = watch(run.session_id, max(after, run.seq - 1), since=since, allowed=allowed)
    async with aclosing(frames):
        async for batch in frames:
            own = [frame for frame in batch if frame["run"] == run.id]
            yield own
            if any(frame["type"] == "run.ended" for frame in own):
                return


async def wait_until_settled(run: Run, after: int, seconds: float) -> None:
    """Return once the run waits or ends after event `after`, or when the time is up."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds), aclosing(watch_run(run, after)) as frames:
            async for batch in frames:
                if any(frame["type"] == "run.waiting" for frame in batch):
                    return
