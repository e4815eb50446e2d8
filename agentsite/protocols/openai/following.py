"""Following the part of a run that answers one exchange. Waiting holds no thread and no database connection."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass

from django.db import InterfaceError, OperationalError

from agentsite.auth.credentials import Viewer
from agentsite.models import Exchange
from agentsite.protocols import waiting
from agentsite.protocols.openai import matching
from runs_app.models import Run, ToolCall
from runs_app.streams.watch import StartPosition
from sessions_app.db import threads
from sessions_app.models import Event
from sessions_app.payloads import Frame

_WORKS_AFTER = {"run.started": True, "run.resumed": True, "run.waiting": False, "run.ended": False}


@dataclass(frozen=True)
class Stop:
    """Where an exchange's answer ends: at the event `seq`.

    Either the run has `ended`, or it has calls `for_client` to run, or `for_people` to decide, or both.
    """

    seq: int
    ended: Run | None = None
    for_client: Sequence[ToolCall] = ()
    for_people: Sequence[waiting.Wait] = ()


def find_stop(exchange: Exchange) -> Stop | None:
    """Return where the answer ends as things stand, or None while the run is at work. Raises Run.DoesNotExist."""
    waits = waiting.in_session(exchange.session_id)
    run = Run.objects.select_related("answer").get(id=exchange.run_id)
    if later := matching.successor(exchange):
        asked = run.calls.filter(turn__snapshot=later.resumed_in, waiting_for=ToolCall.Wait.CLIENT)
        return Stop(later.after_seq, for_client=list(asked.select_related("message").order_by("index")))
    if run.end_seq:
        return Stop(run.end_seq, run)
    if not waits or run.status not in (Run.Status.WAITING, Run.Status.QUEUED):
        return None
    events = Event.objects.filter(session=run.session_id, seq__gt=exchange.after_seq, run_id=run.id, type="run.waiting")
    seq = events.order_by("-seq").values_list("seq", flat=True).first() or exchange.after_seq
    calls = run.calls.filter(id__in=[wait.call_id for wait in waits if wait.waiting_for == ToolCall.Wait.CLIENT])
    own = {call.id: call for call in calls.select_related("message").order_by("index")}
    return Stop(seq, None, list(own.values()), [wait for wait in waits if wait.call_id not in own])


async def follow(viewer: Viewer, exchange: Exchange) -> AsyncGenerator[list[Frame] | Stop]:
    """Yield the answer's frames in batches, with deltas, and then its `Stop`.

    There is no `Stop` if the session is deleted, or if the viewer may no longer read it.
    """
    reached, is_working = exchange.after_seq, exchange.run.status == Run.Status.RUNNING
    stop = await _look(viewer, exchange)
    if not (stop and stop.seq <= reached):
        async with aclosing(viewer.watch_run(exchange.run, reached, StartPosition())) as batches:
            async for batch in batches:
                for frame in batch:
                    is_working = _WORKS_AFTER.get(frame["type"], is_working)
                    reached = frame.get("seq", reached)
                if stop or not is_working:  # A subagent that waits adds no event here, so each pulse looks again.
                    stop = await _look(viewer, exchange)
                yield _until(batch, stop.seq) if stop else batch
                if stop and stop.seq <= reached:
                    break
            else:
                return
    assert stop
    yield stop


async def _look(viewer: Viewer, exchange: Exchange) -> Stop | None:
    while True:
        try:
            return await threads.read(find_stop, exchange)
        except Run.DoesNotExist:
            return None
        except (OperationalError, InterfaceError):
            await asyncio.sleep(1)


def _until(batch: list[Frame], seq: int) -> list[Frame]:
    """Cut off what follows the event `seq`, with the deltas that lead up to it."""
    if all(frame.get("seq", 0) <= seq for frame in batch):
        return batch
    kept = [place for place, frame in enumerate(batch) if frame.get("seq", seq + 1) <= seq]
    return batch[: kept[-1] + 1] if kept else []
