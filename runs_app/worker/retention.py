"""The periodic job that applies projects' `retention_days`."""

import logging
import random
import time

from runs_app.actions import retention

logger = logging.getLogger(__name__)

BATCH = 50
WORK_SECONDS = 0.5  # The other periodic jobs wait meanwhile.
REST_SECONDS = 60


class RetentionJob:
    """Deletes for a moment at each poll while sessions are due, and otherwise looks once a minute."""

    def __init__(self) -> None:
        self.due_at = 0.0

    def __call__(self) -> None:
        began = time.monotonic()
        self.due_at = began + REST_SECONDS
        found = retention.due(BATCH)
        random.shuffle(found)  # Workers then seldom wait for the same lock.
        for session_id in found:
            try:
                if retention.expire(session_id):
                    self.due_at = began
            except Exception:
                logger.exception("Session %s is past its retention and could not be deleted", session_id)
            if time.monotonic() - began > WORK_SECONDS:
                return
