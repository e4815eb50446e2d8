"""Making API tokens, and noting when they are used."""

import logging
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

from django.core.cache import cache
from django.db import DatabaseError, InterfaceError, connection, transaction
from django.utils import timezone
from knox.models import AuthToken

from agentsite.models import TokenDetails
from sessions_app.changes import writing
from sessions_app.users import User

logger = logging.getLogger(__name__)

USE_PRECISION_SECONDS = 60

# On a thread of its own, so that a request that only reads never waits for SQLite's write lock.
_recorder = ThreadPoolExecutor(1, "token-use")


def create(user: User, name: str = "", expiry: timedelta | None = None) -> str:
    """Return a new token for the user. Only its digest is stored."""
    with writing():
        row, token = AuthToken.objects.create(user, expiry=expiry)
        TokenDetails.objects.create(token=row, name=name)
    return str(token)


def note_use(digest: str) -> None:
    """Record that the token was just used, at most once a minute in each process."""
    if cache.add(f"token-use:{digest}", True, USE_PRECISION_SECONDS):
        transaction.on_commit(lambda: _recorder.submit(_record_use, digest, timezone.now()))


def _record_use(digest: str, at: datetime) -> None:
    try:
        with writing():
            if AuthToken.objects.filter(digest=digest).exists():
                TokenDetails.objects.update_or_create(token_id=digest, defaults={"last_used_at": at})
    except (DatabaseError, InterfaceError) as error:
        logger.info("A token's use was not recorded: %s", error)
    finally:
        connection.close()
