"""Where two branches diverge, and how they differ from there on."""

from dataclasses import dataclass
from itertools import islice, takewhile

from agentsite.dashboard import diffs, transcript
from agentsite.dashboard.branches.totals import Totals
from agentsite.dashboard.branches.tree_nodes import Node
from agentsite.dashboard.steps import Step
from sessions_app import blobs, patches, state, tree
from sessions_app.models import Snapshot, Turn

MOST_STEPS = 12
MOST_FILES = 100
MOST_DIFFS = 15


@dataclass(frozen=True)
class Branch:
    """What one branch has after the last shared snapshot: its first steps, and how many `more`."""

    node: Node
    steps: list[Step]
    more: int
    totals: Totals


@dataclass(frozen=True)
class ChangedFile:
    path: str
    change: str
    diff: diffs.Diff


@dataclass(frozen=True)
class FilesDiff:
    files: list[ChangedFile]
    file_count: int
    left_out: int


@dataclass(frozen=True)
class BranchDiff(FilesDiff):
    at: Node
    sides: list[Branch]
    state: diffs.Diff | None


def between(a: Node, b: Node, hidden: bool = False) -> BranchDiff:
    """With `hidden`, the files include `.git` and ignored paths."""
    shared = set(a.lineage())
    at = next(node for node in b.lineage() if node in shared)
    owns = [list(takewhile(lambda node: node is not at, end.lineage()))[::-1] for end in (a, b)]
    rows = Snapshot.objects.select_related("state").in_bulk(
        [a.id, b.id, *(own[:MOST_STEPS][-1].id for own in owns if own)]
    )
    sides = []
    for end, own in zip((a, b), owns, strict=True):
        steps = transcript.steps(end.home, rows[own[:MOST_STEPS][-1].id], at.depth + 1) if own else []
        sides.append(Branch(end, steps, len(own) - len(steps), _totals(end, at)))
    old, new = rows[a.id], rows[b.id]
    changed_state = diffs.of_json(state.of(old), state.of(new)) if old.state_id != new.state_id else None
    changed = of_files(old.files_id, new.files_id, hidden, ("A", "B"))
    return BranchDiff(**vars(changed), at=at, sides=sides, state=changed_state)


def of_files(old: str | None, new: str | None, hidden: bool, names: tuple[str, str]) -> FilesDiff:
    """Compare two file sets, which the page calls by these names."""
    changed = patches.changed(old, new, hidden)
    return FilesDiff(_files(changed.files, names), len(changed.files), changed.left_out)


def _totals(end: Node, at: Node) -> Totals:
    """What was spent after `at` on the way to `end`."""
    if end is at:
        return Totals.of([])
    since = Turn.objects.filter(snapshot__in=tree.lineage(Snapshot, end.id, at.depth + 1))
    following = Turn.objects.filter(snapshot__parent=end.id, run_id=end.run_id).values_list("started_at", flat=True)
    return Totals.of(list(since.select_related("snapshot").order_by("snapshot__depth")), following.first())


def _files(pairs: dict[str, patches.Pair], names: tuple[str, str]) -> list[ChangedFile]:
    versions = dict(islice(pairs.items(), MOST_FILES))
    small = [path for path, pair in versions.items() if all(file.size <= diffs.MOST_BYTES for file in pair if file)]
    contents = blobs.read_many(file.digest for path in small[:MOST_DIFFS] for file in versions[path] if file)
    changed = []
    for path, (before, after) in versions.items():
        if before and after and before.digest == after.digest:
            what = "whether it is a link" if before.link != after.link else "its permission to be executed"
            diff = diffs.Diff(note=f"Only {what} differs.")
        elif path in small[:MOST_DIFFS]:
            diff = diffs.of_bytes(contents[before.digest] if before else b"", contents[after.digest] if after else b"")
        else:
            diff = (
                diffs.Diff(note=f"Only {MOST_DIFFS} files are compared by line.") if path in small else diffs.TOO_LARGE
            )
        changed.append(
            ChangedFile(path, "Changed" if before and after else f"Only in {names[0 if before else 1]}", diff)
        )
    return changed
