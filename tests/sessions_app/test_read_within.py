"""A read with a time limit, for code that blocks an event loop while it waits."""

import threading

import pytest

from sessions_app.db import threads

pytestmark = pytest.mark.django_db


def test_a_read_gives_up_on_readers_that_hang_and_one_that_never_began_is_dropped():
    release, began = threading.Event(), []
    try:
        for _ in range(10):
            with pytest.raises(threads.Unavailable):
                threads.read_within(0.05, release.wait)
        with pytest.raises(threads.Unavailable):
            threads.read_within(0.05, lambda: began.append(True))
    finally:
        release.set()
    assert threads.read_within(60, lambda: "read") == "read"
    assert began == []
