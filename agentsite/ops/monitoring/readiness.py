"""Whether this process can do its job. The answers say nothing of addresses or causes, since anyone may ask."""

import asyncio

from kombu.exceptions import OperationalError

from agentsite.conf import app_settings
from agentsite.ops.monitoring.cached_probe import CachedProbe
from runs_app.celery import app
from runs_app.engine import claims
from runs_app.worker.process import WorkerProcess

OK, UNREACHABLE, STALLED = "ok", "unreachable", "stalled"
TIMEOUT_SECONDS = 2


async def report() -> dict[str, str]:
    """Without Redis a site is slower but whole. Calling that unready would take every process out at once."""
    database, redis = await asyncio.gather(_database.result(), _redis_answers())
    parts = database or {"database": UNREACHABLE}
    if is_stalled():
        parts = parts | {"worker": STALLED}
    status = "unavailable" if set(parts.values()) != {OK} else "degraded" if redis is False else OK
    return {"status": status} | parts | ({} if redis is None else {"redis": OK if redis else UNREACHABLE})


def is_stalled() -> bool:
    """Whether this process has a worker that makes no progress."""
    return bool(WorkerProcess.current and WorkerProcess.current.stalled)


async def _redis_answers() -> bool | None:
    """None on a site without Redis."""
    return bool(await _redis.result()) if app_settings.REDIS_URL else None


def _check_database() -> dict[str, str]:
    leased = set(claims.live_workers().values_list("id", flat=True))
    parts = {"database": OK}
    if worker := WorkerProcess.current:
        parts["worker"] = "stopping" if worker.draining else OK if worker.id in leased else "no lease"
    return parts


def _check_redis() -> bool:
    try:
        with app.connection_for_write() as broker:
            broker.ensure_connection(max_retries=0)
    except OperationalError:
        return False
    return True


_database = CachedProbe(_check_database, TIMEOUT_SECONDS)
_redis = CachedProbe(_check_redis, TIMEOUT_SECONDS)
