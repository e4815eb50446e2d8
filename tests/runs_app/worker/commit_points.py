"""Loaded into a worker, this kills or freezes it just before or after a chosen commit.

The test records an order such as "SIGKILL 5" at the probe that COMMIT_PROBE names. Every commit that writes has two
points, one on each side. At the chosen one the worker records its process id, and sends itself the signal.
"""

import os
import re
import signal
import threading
from collections import Counter

from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created

from tests.support.probes import Probe

orders, passed = Probe(os.environ["COMMIT_PROBE"]), Counter()
# These come at no fixed place in a run, and would shift the numbers of the points.
UNCOUNTED = re.compile(r'runs_app_worker|SET "worked_seconds" = %s WHERE')
plain_commit = BaseDatabaseWrapper.commit


def watch(connection, **_):
    connection.execute_wrappers[:] = [note_writes]


def note_writes(execute, sql, params, many, context):
    if sql.lstrip().startswith(("INSERT", "UPDATE", "DELETE")) and not UNCOUNTED.search(sql):
        context["connection"].wrote = True
    return execute(sql, params, many, context)


def commit(database):
    if not vars(database).pop("wrote", False):
        return plain_commit(database)
    pass_point()
    plain_commit(database)
    return pass_point()


def pass_point():
    trace = orders.trace
    if trace and trace[-1].startswith("SIG"):
        name, point = trace[-1].split()
        passed[len(trace)] += 1
        if passed[len(trace)] == int(point):
            orders.record(os.getpid())
            signal.pthread_kill(threading.get_ident(), signal.Signals[name])


connection_created.connect(watch)
BaseDatabaseWrapper.commit = commit
