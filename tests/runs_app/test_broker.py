import threading

import pytest

from runs_app import broker


@pytest.mark.django_db
def test_no_backlog_is_kept_for_a_silent_broker(monkeypatch, django_capture_on_commit_callbacks):
    sent, answered = [], threading.Event()
    monkeypatch.setattr(broker, "send", lambda row_id, task: sent.append(row_id))

    def announce(row_id):
        with django_capture_on_commit_callbacks(execute=True):
            broker.send_on_commit(row_id)

    broker._sender.submit(answered.wait)
    with monkeypatch.context() as meanwhile:
        announce("stale")
        meanwhile.setattr(broker, "STALE_SECONDS", 0)
        answered.set()
        broker._sender.submit(int).result()
    announce("fresh")
    broker._sender.submit(int).result()
    assert sent == ["fresh"]
