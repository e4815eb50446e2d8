"""Loaded into a site, this records each statement of a transaction at the probe that STATEMENT_PROBE names."""

import os

from django.db.backends.signals import connection_created

from tests.support.probes import Probe

log = Probe(os.environ["STATEMENT_PROBE"])


def watch(connection, **_):
    connection.execute_wrappers[:] = [record]


def record(execute, sql, params, many, context):
    if context["connection"].in_atomic_block:
        log.record(" ".join(sql.split()))
    return execute(sql, params, many, context)


connection_created.connect(watch)
