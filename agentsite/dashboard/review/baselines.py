"""The snapshots that a session's files can be compared with."""

from typing import NamedTuple

from runs_app.models import ToolCall
from runs_app.repositories.origins import Origin
from sessions_app import patches, tree
from sessions_app.models import Session, Snapshot

CLONE = "clone"


class Baseline(NamedTuple):
    label: str
    snapshot: Snapshot


def of(session: Session, last_id: str, origin: Origin | None) -> dict[str, Baseline]:
    """Return those of the branch that ends with this snapshot, by name. The first is the default."""
    branch, found = tree.branch(last_id), {}
    if origin:
        found[CLONE] = Baseline("the clone", origin.clone.snapshot)
        if origin.pushes and _is_as_pushed(origin.pushes[-1].snapshot):
            found["push"] = Baseline("the last push", origin.pushes[-1].snapshot)
    if session.forked_from_id and (forked := branch.filter(id=session.forked_from_id).first()):
        found["fork"] = Baseline("the fork", forked)
    first = branch.exclude(files=None).select_related("turn").first()
    if first and not origin and not hasattr(first, "turn"):
        found["upload"] = Baseline("the first upload", first)
    return found | {"start": Baseline("the start", branch[0])}


def _is_as_pushed(snapshot: Snapshot) -> bool:
    """Whether a push's snapshot has the files that were pushed. A later call of the same turn may have changed them."""
    if snapshot.status == Snapshot.Status.OPEN:
        return False
    asked = ToolCall.objects.filter(turn__snapshot=snapshot, files_id__isnull=False).values_list("files_id", flat=True)
    return not any(patches.changed(files_id, snapshot.files_id).files for files_id in asked)
