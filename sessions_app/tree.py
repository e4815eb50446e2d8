"""Reading the snapshot tree."""

from django.core.exceptions import ValidationError
from django.db.models import Model, Q, QuerySet
from django.db.models.expressions import RawSQL

from sessions_app.models import Message, Session, Snapshot


def lineage(table: type[Model], row_id: str, min_depth: int = 0) -> RawSQL:
    """The ids of a row and of its ancestors down to `min_depth`, for a table with `parent` and `depth`."""
    name = table._meta.db_table
    return RawSQL(
        f"""WITH RECURSIVE line(id, parent_id, depth) AS (
                SELECT id, parent_id, depth FROM {name} WHERE id = %s
                UNION ALL
                SELECT up.id, up.parent_id, up.depth FROM line JOIN {name} up ON up.id = line.parent_id
                WHERE line.depth > %s
            ) SELECT id FROM line""",
        (row_id, min_depth),
    )


def branch(snapshot_id: str, min_depth: int = 0) -> QuerySet[Snapshot]:
    """The snapshots from the root, or from `min_depth`, to this one."""
    return Snapshot.objects.filter(id__in=lineage(Snapshot, snapshot_id, min_depth)).order_by("depth")


def messages(snapshot_id: str, min_depth: int = 0) -> QuerySet[Message]:
    """The messages of that branch, oldest first."""
    return Message.objects.filter(snapshot__in=lineage(Snapshot, snapshot_id, min_depth)).order_by("position")


def snapshots(session: Session, *, with_open: bool = False) -> QuerySet[Snapshot]:
    """The closed snapshots of all the session's branches, with those that it inherited."""
    reached = Q(session=session)
    if session.forked_from_id:
        reached |= Q(id__in=lineage(Snapshot, session.forked_from_id))
    return Snapshot.objects.filter(reached if with_open else reached & ~Q(status=Snapshot.Status.OPEN))


def find(session: Session, snapshot_id: str) -> Snapshot:
    """One of `snapshots(session)`, without walking further up the tree than it lies."""
    found = Snapshot.objects.filter(id=snapshot_id).first()
    if found and found.session_id == session.id:
        if found.status == Snapshot.Status.OPEN:
            raise ValidationError({"snapshot": "That snapshot's turn has not ended yet."})
        return found
    if found and session.forked_from_id and branch(session.forked_from_id, found.depth).filter(id=found.id).exists():
        return found
    raise ValidationError({"snapshot": "The session has no such snapshot."})


def lies_before(snapshot: Snapshot, other: Snapshot) -> bool:
    """Whether the other snapshot grew out of this one."""
    return snapshot.depth < other.depth and branch(other.id, snapshot.depth).filter(id=snapshot.id).exists()


def branch_end(session: Session) -> Snapshot:
    """The last snapshot of the branch that the session is on: the head, unless it has gone back and not on since."""
    end = session.rewound_from
    return end if end and lies_before(session.head, end) else session.head


def latest_below(session: Session, snapshot_id: str) -> str:
    """Where going on from a snapshot leads: to the end of the session's own branch, or else to the newest below it."""
    start, end = find(session, snapshot_id), branch_end(session)
    if lies_before(start, end):
        return end.id
    reached = {start.id: start.created_at}
    deeper = snapshots(session).filter(depth__gt=start.depth).order_by("depth")
    for child, parent, created_at in deeper.values_list("id", "parent", "created_at"):
        if parent in reached:
            reached[child] = created_at
    return max(reversed(reached), key=reached.__getitem__)


def find_among(sessions: QuerySet[Session], snapshot_id: str) -> Snapshot:
    """A closed snapshot that one of the sessions made or inherited. Raises Snapshot.DoesNotExist."""
    found = Snapshot.objects.exclude(status=Snapshot.Status.OPEN).get(id=snapshot_id)
    if found.session_id and sessions.filter(id=found.session_id).exists():
        return found
    if sessions.filter(forked_from__in=offspring(Snapshot.objects.filter(id=snapshot_id))).exists():
        return found
    raise Snapshot.DoesNotExist


def offspring(of: QuerySet[Snapshot]) -> RawSQL:
    """The ids of these snapshots and of all that descend from them."""
    start, parameters = of.values("id").query.sql_with_params()
    return RawSQL(
        f"""WITH RECURSIVE below(id) AS (
                {start}
                UNION
                SELECT child.id FROM below JOIN {Snapshot._meta.db_table} child ON child.parent_id = below.id
            ) SELECT id FROM below""",
        parameters,
    )
