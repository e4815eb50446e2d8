"""Where a snapshot's files were cloned from, and what has been pushed since."""

from dataclasses import dataclass

from runs_app.models import Commit, Repository
from sessions_app import merging, tree
from sessions_app.models import Snapshot

NOT_CLONED = "No repository has been cloned into this session, so there is nowhere to push to."
DELETED = "The repository that this session cloned has been deleted."


@dataclass(frozen=True)
class Origin:
    """`pushes` are those since the clone, oldest first."""

    clone: Commit
    pushes: list[Commit]

    @property
    def repository(self) -> Repository | None:
        return self.clone.repository


def at(snapshot_id: str) -> Origin | None:
    """Return the latest clone on the branch that ends with this snapshot, if there is one."""
    rows = Commit.objects.filter(snapshot__in=tree.lineage(Snapshot, snapshot_id))
    pushes: list[Commit] = []
    for commit in rows.select_related("snapshot", "repository").order_by("-snapshot__depth", "-id"):
        if commit.kind == Commit.Kind.CLONED:
            return Origin(commit, pushes[::-1])
        pushes.append(commit)
    return None


def last_push(origin: Origin, snapshot_id: str, branch: str) -> Commit | None:
    """Return the latest push to a branch whose changes the snapshot has: one of its own, or one that it has merged."""
    own = next((push for push in reversed(origin.pushes) if push.ref == branch), None)
    pushes = Commit.objects.filter(kind=Commit.Kind.PUSHED, repository=origin.repository, ref=branch)
    if later := list(pushes.filter(created_at__gt=(own or origin.clone).created_at).order_by("-created_at")):
        history = merging.History(snapshot_id, snapshot_id)
        return next((push for push in later if push.snapshot_id in history), own)
    return own
