"""Pins the private parts of Kombu that the in-process broker overrides and calls."""

import threading

import kombu

from runs_app.memory_broker import Transport


def test_a_consumer_that_would_wait_for_a_day_is_woken_by_a_message():
    received = []
    with kombu.Connection("memory://", transport=Transport) as connection:
        queue = kombu.Queue("woken", routing_key="woken")
        with connection.Consumer(queue, callbacks=[lambda body, message: received.append(body)], no_ack=True):
            sender = threading.Timer(0.1, connection.Producer().publish, ["hello"], {"routing_key": "woken"})
            sender.start()
            connection.drain_events(timeout=86_400)
            sender.join()
    assert received == ["hello"]
