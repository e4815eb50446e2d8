"""Starting work at most once for a key."""

from collections.abc import Callable
from hashlib import sha256

from runs_app.models import IdempotencyKey, Run
from sessions_app.changes import writing


def start_once(session_id: str, key: str, start: Callable[[], Run]) -> str:
    """Call `start` unless this key has started a run from this session already, and return that run's id."""
    digest = sha256(key.encode()).hexdigest()
    with writing():
        used, is_new = IdempotencyKey.objects.get_or_create(session_id=session_id, key=digest, digest=digest)
        if is_new:
            used.run_id = start().id
            used.save(update_fields=["run_id"])
        return used.run_id
