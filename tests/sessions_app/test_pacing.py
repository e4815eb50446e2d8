"""Long work gives way to short transactions, and a queue of writers that moves refuses nobody."""

import math
import time
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from types import SimpleNamespace

import pytest

from sessions_app.db import pacing, threads


class Clock:
    """Time passes only by working or by sleeping."""

    def __init__(self):
        self.worked = self.slept = 0.0

    def monotonic(self):
        return self.worked + self.slept

    def thread_time(self):
        return self.worked

    def sleep(self, seconds):
        self.slept += seconds

    def work_in_steps(self, count, seconds):
        for _ in pacing.paced(range(count)):
            self.worked += seconds


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(pacing, "time", clock := Clock())
    monkeypatch.setattr(pacing, "_quiet_at", 0.0)
    monkeypatch.setattr(pacing, "_short", set())
    return clock


def test_long_work_does_not_pause_in_a_quiet_process_or_for_its_like(clock):
    with pacing.long_work(), pacing.transaction():
        clock.work_in_steps(100, 0.01)
    assert clock.slept == 0


def test_long_work_pauses_until_the_process_has_been_quiet_for_a_moment(clock):
    with pacing.transaction():
        pass
    clock.work_in_steps(100, 0.005)
    assert clock.slept == pytest.approx(pacing.QUIET_SECONDS - 0.005, abs=pacing.SHORTEST_WORK)


@pytest.mark.parametrize("step", [0.0001, 0.01, 0.04])
def test_long_work_keeps_about_a_fifth_of_the_time_in_a_process_that_is_never_quiet(clock, step):
    with pacing.transaction():
        clock.work_in_steps(1000, step)
    assert clock.worked / clock.monotonic() == pytest.approx(0.2, abs=0.04)


def test_a_transaction_that_fails_stops_counting(clock):
    with pytest.raises(ZeroDivisionError), pacing.transaction():
        _ = 1 / 0
    clock.sleep(pacing.QUIET_SECONDS)
    assert not pacing.is_busy()


def test_earlier_work_on_the_thread_does_not_count(clock):
    clock.worked = 60
    with pacing.transaction():
        clock.work_in_steps(1, 0.001)
    assert clock.slept == 0


def write_after_queueing(seconds=60):
    threads.queued_seconds.set(seconds)
    with threads.write_lock():
        return "written"


@pytest.fixture
def sqlite(monkeypatch):
    monkeypatch.setattr(threads, "connection", SimpleNamespace(vendor="sqlite", in_atomic_block=False))


def test_a_request_that_has_queued_long_waits_on_while_other_writes_succeed(sqlite, monkeypatch):
    monkeypatch.setattr(threads, "LOCK_SECONDS", 50)
    monkeypatch.setattr(threads, "BUSY_SECONDS", 100)
    with threads.write_lock():
        pass
    with ThreadPoolExecutor() as pool:
        with threads.write_lock():
            request = pool.submit(copy_context().run, write_after_queueing)
            time.sleep(0.5)
        assert request.result() == "written"


def test_it_is_refused_once_no_write_has_succeeded_for_long(sqlite, monkeypatch):
    monkeypatch.setattr(threads, "LOCK_SECONDS", 0.3)
    with ThreadPoolExecutor() as pool, threads.write_lock(), pytest.raises(threads.Unavailable):
        pool.submit(copy_context().run, write_after_queueing, 1).result(10)


@pytest.mark.parametrize("queued", [0, 60], ids=["the engine", "a request past the limit"])
def test_other_writes_success_does_not_prolong_the_wait_of(queued, sqlite, monkeypatch):
    monkeypatch.setattr(threads, "LOCK_SECONDS", 0.3)
    monkeypatch.setattr(threads, "_written_at", math.inf)
    with ThreadPoolExecutor() as pool, threads.write_lock(), pytest.raises(threads.Unavailable):
        pool.submit(copy_context().run, write_after_queueing, queued).result(10)
