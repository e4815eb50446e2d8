"""A watcher that does not read holds a bounded amount of text, and then reads the database instead."""

import asyncio
from contextlib import aclosing

import pytest

from runs_app.streams import watch
from sessions_app.pubsub import hub

DATA = {"role": "user", "nested": [{"text": "x" * (watch.BACKLOG_CHARACTERS // 4)}]}


def reads_for_a_backlog_of(count, monkeypatch):
    """How often the watcher reads the database, if so many long messages arrive while its client does not read."""
    stored, reads = [], []

    def read(self):
        reads.append(self._seq)
        return watch._Reading(stored[self._seq :], len(stored), "", "")

    async def follow():
        async with aclosing(watch.watch("session")) as batches:
            assert await anext(batches) == []
            for seq in range(1, count + 1):
                stored.append({"type": "message.created", "seq": seq, "data": DATA})
                hub.publish(hub.session_group("session"), {"type": "events", "frames": stored[-1:]})
            assert await anext(batches) == stored

    monkeypatch.setattr(watch._Watcher, "_read", read)
    monkeypatch.setattr(hub, "_hub", None)
    asyncio.run(follow())
    return len(reads)


@pytest.mark.django_db
@pytest.mark.parametrize(("count", "reads"), [(watch.UNMEASURED + 3, 1), (watch.UNMEASURED + 5, 2)])
def test_a_short_backlog_is_kept_and_a_long_one_is_read_again(count, reads, monkeypatch):
    assert reads_for_a_backlog_of(count, monkeypatch) == reads
