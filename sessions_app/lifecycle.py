"""Creating and deleting sessions."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from django.db.models import Exists, OuterRef, Q, QuerySet

from sessions_app import blobs, ids, tree
from sessions_app.changes import Change, in_slices, notify_owner, publish_on_commit, writing
from sessions_app.models import FileChange, FileSet, Hold, Message, Session, Snapshot, Summary
from sessions_app.pubsub import hub
from sessions_app.search import index

T = TypeVar("T")

MOST_CHANGES = 2000  # To delete in one statement.


@contextmanager
def creating(forked_from: Snapshot | None = None, files_id: str | None = None, /, **fields: Any) -> Iterator[Change]:
    """Like `changing`, for a new session. It shares another's snapshot, or starts at a root with just these files."""
    with writing():
        session_id = ids.new_id()
        head = forked_from or Snapshot(session_id=session_id, files_id=files_id).insert()
        change = Change(Session(id=session_id, head=head, forked_from=forked_from, **fields).insert())
        yield change
        change.flush()


@dataclass(frozen=True)
class Orphans:
    """What deleted sessions leave: snapshots that nothing reaches (deepest first) or that forks do, blobs, and
    file sets that no snapshot may have taken.
    """

    unshared: list[str]
    shared: list[str]
    held: list[str]
    prepared: list[str]


def orphans_of(sessions: Sequence[Session]) -> Orphans:
    """Sort the sessions' own snapshots, and those that they inherited from deleted sessions. Lock them first."""
    doomed = {session.id for session in sessions}
    rows: set[tuple[int, str, str | None]] = set()
    held: list[str] = []
    prepared: list[str] = []
    for some in batches(list(doomed)):
        rows.update(Snapshot.objects.filter(session__in=some).values_list("depth", "id", "parent"))
        held += Hold.objects.filter(session_id__in=some).values_list("blob", flat=True)
        prepared += FileSet.objects.filter(prepared_for__in=some).values_list("id", flat=True)
    for start in filter(None, (session.forked_from_id for session in sessions)):
        rows.update(tree.branch(start).filter(session=None).values_list("depth", "id", "parent"))
    parents = {child: parent for _, child, parent in sorted(rows, reverse=True)}
    pinned: set[str | None] = set()
    for batch in batches(list(parents)):
        forks = Session.objects.filter(forked_from__in=batch).values_list("id", "forked_from")
        pinned.update(start for fork, start in forks if fork not in doomed)
        children = Snapshot.objects.filter(parent__in=batch).values_list("id", "parent")
        pinned.update(parent for child, parent in children if child not in parents)
    shared = []
    for kept in pinned:
        while kept in parents:
            shared.append(kept)
            kept = parents.pop(kept)
    return Orphans(list(parents), shared, held, prepared)


def delete(sessions: Sequence[Session]) -> None:
    """Delete the locked sessions, but not yet their history: `free` does that, after the commit."""
    for session in sessions:
        publish_on_commit(hub.session_group(session.id), {"type": "deleted"})
    notify_owner(sessions[0])
    for some in batches([session.id for session in sessions]):
        index.remove_titles(some)
        Hold.objects.filter(session_id__in=some).delete()
        Session.with_imports.filter(id__in=some).only("id").delete()


def free(remains: Orphans) -> None:
    """Delete what deleted sessions left, in short transactions. If the process dies meanwhile, prune finds the rest."""
    in_slices(_freeing(remains.unshared, remains.held, remains.prepared))


def loose_snapshots() -> QuerySet[Snapshot]:
    """The tips of history that no session reaches, as when the two forks that shared it were deleted at once."""
    return Snapshot.objects.filter(session=None, children=None, forks=None)


def free_snapshots(candidates: Sequence[str]) -> int:
    """Delete those that are loose, then likewise their parents. Returns how many went."""
    freed: list[str] = []

    def steps(level: Sequence[str]) -> Iterator[None]:
        while loose := dict(loose_snapshots().filter(id__in=level).values_list("id", "parent")):
            freed.extend(loose)
            yield from _freeing(list(loose))
            level = list(filter(None, loose.values()))

    in_slices(steps(candidates))
    return len(freed)


def loose_file_sets() -> QuerySet[FileSet]:
    return FileSet.objects.filter(snapshots=None, children=None)


def abandoned_file_sets() -> QuerySet[FileSet]:
    """The loose ones, but for those that a session may be about to take."""
    awaited = Exists(Session.with_imports.filter(id=OuterRef("prepared_for")))
    return loose_file_sets().filter(~awaited | Q(id__lt=ids.first_at(time.time() - blobs.HOLD_FOR.total_seconds())))


def free_file_sets(candidates: Iterable[str]) -> int:
    """Delete those that are loose, then likewise their parents, and their contents. Returns how many went."""
    freed: list[str] = []
    in_slices(_freeing_file_sets(set(candidates), set(), freed))
    return len(freed)


def batches(items: Sequence[T], size: int = 500) -> list[Sequence[T]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def _freeing(doomed: Sequence[str], held: Iterable[str] = (), prepared: Iterable[str] = ()) -> Iterator[None]:
    """Delete snapshots, which come children first, and what only they named."""
    file_sets = set(prepared)
    digests = set(held)
    for batch in batches(doomed, 25):
        _pass_on_summaries(batch)
        snapshots = Snapshot.objects.filter(id__in=batch)
        for file_set, *named in snapshots.values_list("files", "state", "turn__preamble"):
            file_sets.update(filter(None, [file_set]))
            digests.update(filter(None, named))
        index.remove_messages(Message.objects.filter(snapshot__in=batch))
        snapshots.delete()
        yield
    yield from _freeing_file_sets(file_sets, digests, [])


def _freeing_file_sets(candidates: set[str], digests: set[str], freed: list[str]) -> Iterator[None]:
    while candidates:
        level, candidates = batches(list(candidates)), set()
        for batch in level:
            loose = []
            for key, parent, manifest in loose_file_sets().filter(id__in=batch).values_list("id", "parent", "manifest"):
                loose.append(key)
                candidates.update(filter(None, [parent]))
                digests.update(filter(None, [manifest]))
            changes = FileChange.objects.filter(file_set__in=loose).values_list("id", "blob")
            while rows := dict(changes[:MOST_CHANGES]):
                digests.update(filter(None, rows.values()))
                if len(rows) < MOST_CHANGES:
                    break  # They go with their file sets.
                FileChange.objects.filter(id__in=list(rows)).delete()
                yield
            FileSet.objects.filter(id__in=loose).delete()
            freed += loose
            yield
    yield from blobs.freeing(digests)


def _pass_on_summaries(doomed: Sequence[str]) -> None:
    """A retried turn uses the summary of the turn that broke off, which lies beside it and not on its branch."""
    for summary, parent in Summary.objects.filter(made_in__in=doomed).values_list("id", "made_in__parent"):
        if heir := Snapshot.objects.filter(parent=parent, summary=summary).exclude(id__in=doomed).first():
            Summary.objects.filter(id=summary).update(made_in=heir)
