"""A session's birth and its deletion."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from django.db.models import QuerySet

from sessions_app import blobs, ids, index, live, tree
from sessions_app.changes import Change, tell, tell_owner, writing
from sessions_app.models import FileChange, FileSet, Message, Session, Snapshot, Summary

T = TypeVar("T")


@contextmanager
def creating(forked_from: Snapshot | None = None, files_id: str | None = None, /, **fields: Any) -> Iterator[Change]:
    """Like `changing`, for a new session. It shares another's snapshot, or starts at a root with just these files."""
    with writing():
        session_id = ids.new_id()
        head = forked_from or Snapshot(session_id=session_id, files_id=files_id).insert()
        change = Change(Session(id=session_id, head=head, forked_from=forked_from, **fields).insert())
        yield change
        change.flush()


def delete(change: Change) -> None:
    """Delete the session, and all of its history that no other session reaches."""
    session = change.session
    doomed = _unshared_snapshots(session)
    tell(live.session_group(session.id), {"type": "deleted"})
    tell_owner(session)
    index.set_title(session.id, "")
    Session.objects.filter(id=session.id).delete()
    _delete_snapshots(doomed)


def loose_snapshots() -> QuerySet[Snapshot]:
    """The tips of history that no session reaches, as when the two forks that shared it were deleted at once."""
    return Snapshot.objects.filter(session=None, children=None, forks=None)


def free_snapshots(candidates: Sequence[str]) -> int:
    """Delete those that are loose, then likewise their parents. Returns how many went."""
    count = 0
    while loose := dict(loose_snapshots().filter(id__in=candidates).values_list("id", "parent")):
        _delete_snapshots(list(loose))
        count, candidates = count + len(loose), list(filter(None, loose.values()))
    return count


def loose_file_sets() -> QuerySet[FileSet]:
    return FileSet.objects.filter(snapshots=None, children=None)


def free_file_sets(candidates: Iterable[str], digests: Iterable[str] = ()) -> int:
    """Delete those that are loose, then likewise their parents, and their contents and these. Returns how many went."""
    count, candidates, digests = 0, set(candidates), set(digests)
    while candidates:
        level, candidates = batches(list(candidates)), set()
        for batch in level:
            loose = dict(loose_file_sets().filter(id__in=batch).values_list("id", "parent"))
            digests.update(filter(None, FileChange.objects.filter(file_set__in=loose).values_list("blob", flat=True)))
            FileSet.objects.filter(id__in=loose).delete()
            candidates.update(filter(None, loose.values()))
            count += len(loose)
    for batch in batches(list(digests)):
        blobs.free(batch)
    return count


def batches(items: Sequence[T], size: int = 500) -> list[Sequence[T]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def _unshared_snapshots(session: Session) -> list[str]:
    """The session's own snapshots, and those it inherited from deleted sessions, that nothing else hangs on."""
    parents = dict(session.snapshots.values_list("id", "parent"))
    if session.forked_from_id:
        parents |= dict(tree.branch(session.forked_from_id).filter(session=None).values_list("id", "parent"))
    pinned: set[str | None] = set()
    for batch in batches(list(parents)):
        forks = Session.objects.filter(forked_from__in=batch).exclude(id=session.id)
        pinned.update(forks.values_list("forked_from", flat=True))
        children = Snapshot.objects.filter(parent__in=batch).values_list("id", "parent")
        pinned.update(parent for child, parent in children if child not in parents)
    for kept in pinned:
        while kept in parents:
            kept = parents.pop(kept)
    return list(parents)


def _delete_snapshots(doomed: Sequence[str]) -> None:
    file_sets: set[str] = set()
    digests: set[str] = set()
    for batch in batches(doomed):
        _pass_on_summaries(batch)
        snapshots = Snapshot.objects.filter(id__in=batch)
        file_sets.update(filter(None, snapshots.values_list("files", flat=True)))
        digests.update(filter(None, snapshots.values_list("state", flat=True)))
        digests.update(filter(None, snapshots.values_list("turn__preamble", flat=True)))
        index.remove(Message.objects.filter(snapshot__in=batch).values_list("id", "text"))
        snapshots.delete()
    free_file_sets(file_sets, digests)


def _pass_on_summaries(doomed: Sequence[str]) -> None:
    """A retried turn uses the summary of the turn that broke off, which lies beside it and not on its branch."""
    for summary, parent in Summary.objects.filter(made_in__in=doomed).values_list("id", "made_in__parent"):
        if heir := Snapshot.objects.filter(parent=parent, summary=summary).exclude(id__in=doomed).first():
            Summary.objects.filter(id=summary).update(made_in=heir)
