"""Where a snapshot's files were cloned from, and what has been pushed since."""

from dataclasses import dataclass

from runs_app.models import Commit, Repository
from sessions_app import tree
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

    def last_push(self, branch: str) -> Commit | None:
        return next((push for push in reversed(self.pushes) if push.ref == branch), None)


def at(snapshot_id: str) -> Origin | None:
    """Return the latest clone on the branch that ends with this snapshot, if there is one."""
    rows = Commit.objects.filter(snapshot__in=tree.lineage(Snapshot, snapshot_id))
    pushes: list[Commit] = []
    for commit in rows.select_related("snapshot", "repository").order_by("-snapshot__depth", "-id"):
        if commit.kind == Commit.Kind.CLONED:
            return Origin(commit, pushes[::-1])
        pushes.append(commit)
    return None
