import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from django.db import connection

from sessions_app import scrubbing
from tests.support.waiting import wait_until

REFUSED = (1, -1, -1)  # SQLite's answer while another connection is in a checkpoint.


def connect():
    return closing(sqlite3.connect(connection.settings_dict["NAME"], timeout=30, check_same_thread=False))


def checkpoint(mode):
    with connect() as database:
        return database.execute(f"PRAGMA wal_checkpoint({mode})").fetchone()


def test_the_log_is_emptied_once_another_checkpoint_has_ended(transactional_db, django_user_model):
    django_user_model.objects.create(username="ada")
    if connection.vendor != "sqlite":
        assert scrubbing.empty_log()
        return
    with ThreadPoolExecutor() as pool, connect() as writer:
        writer.execute("BEGIN IMMEDIATE")  # The other checkpoint lasts until this ends.
        pool.submit(wait_until, lambda: checkpoint("FULL") != REFUSED)
        wait_until(lambda: checkpoint("PASSIVE") == REFUSED)
        (release := threading.Timer(0.3, writer.rollback)).start()
        emptied = scrubbing.empty_log()
        release.join()
    assert emptied
    assert Path(f"{connection.settings_dict['NAME']}-wal").stat().st_size == 0
