"""A session's birth and its deletion."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from django.db.models import Exists, OuterRef

from sessions_app import ids, index, live, tree
from sessions_app.changes import Change, tell, tell_owner, writing
from sessions_app.models import Blob, FileChange, FileSet, Message, Session, Snapshot, Turn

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
    file_sets: set[str] = set()
    digests: set[str] = set()
    for batch in _batches(doomed):
        snapshots = Snapshot.objects.filter(id__in=batch)
        file_sets.update(filter(None, snapshots.values_list("files", flat=True)))
        digests.update(filter(None, snapshots.values_list("state", flat=True)))
        digests.update(filter(None, snapshots.values_list("turn__preamble", flat=True)))
        index.remove(Message.objects.filter(snapshot__in=batch).values_list("id", "text"))
        snapshots.delete()
    _free_blobs(digests | _free_file_sets(file_sets))


def _unshared_snapshots(session: Session) -> list[str]:
    """The session's own snapshots, and those it inherited from deleted sessions, that nothing else hangs on."""
    parents = dict(session.snapshots.values_list("id", "parent"))
    if session.forked_from_id:
        parents |= dict(tree.branch(session.forked_from_id).filter(session=None).values_list("id", "parent"))
    pinned: set[str | None] = set()
    for batch in _batches(list(parents)):
        forks = Session.objects.filter(forked_from__in=batch).exclude(id=session.id)
        pinned.update(forks.values_list("forked_from", flat=True))
        children = Snapshot.objects.filter(parent__in=batch).values_list("id", "parent")
        pinned.update(parent for child, parent in children if child not in parents)
    for kept in pinned:
        while kept in parents:
            kept = parents.pop(kept)
    return list(parents)


def _free_file_sets(candidates: set[str]) -> set[str]:
    """Delete those that nothing points at, then likewise their parents. Returns the digests that they held."""
    digests: set[str] = set()
    while candidates:
        batches, candidates = _batches(list(candidates)), set()
        for batch in batches:
            unused = dict(
                FileSet.objects.filter(id__in=batch, snapshots=None, children=None).values_list("id", "parent")
            )
            digests.update(filter(None, FileChange.objects.filter(file_set__in=unused).values_list("blob", flat=True)))
            FileSet.objects.filter(id__in=unused).delete()
            candidates.update(filter(None, unused.values()))
    return digests


def _free_blobs(digests: set[str]) -> None:
    as_file = Exists(FileChange.objects.filter(blob=OuterRef("pk")))
    as_state = Exists(Snapshot.objects.filter(state=OuterRef("pk")))
    as_preamble = Exists(Turn.objects.filter(preamble=OuterRef("pk")))
    for batch in _batches(list(digests)):
        Blob.objects.filter(~as_file, ~as_state, ~as_preamble, digest__in=batch).delete()


def _batches(items: Sequence[T]) -> list[Sequence[T]]:
    return [items[start : start + 500] for start in range(0, len(items), 500)]
