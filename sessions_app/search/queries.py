"""Finding sessions and messages by their words."""

from collections.abc import Sequence

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.expressions import RawSQL

from sessions_app import tree
from sessions_app.models import Message, Session, Snapshot, Title
from sessions_app.search import index

LATEST_FIRST = ("-created_at", "-id")
HITS_A_LOOK = 300  # Following so many hits to their sessions costs as much as the queries of one look at the latest.
FIRST_LOOK = 1_500  # Sessions, among which whoever has a fiftieth of the site's finds a page of them.
LAST_LOOK = 20_000  # Whoever has too few among so many has few enough to sort.
WIDEST = 5_000  # Sessions in a look, whose ids are its parameters.


def sessions(
    among: QuerySet[Session],
    query: str,
    newest: int | None = None,
    order: Sequence[str] = LATEST_FIRST,
    scattered: bool = False,
) -> QuerySet[Session]:
    """Those with all the words in their title or in one message, which may be inherited.

    A caller that needs only so many of the `newest` by `order` may get no others, and does not wait for every hit.
    `among` is `scattered` if no one index has it in that order.
    """
    if newest and (latest := _among_latest(among, order, scattered, query, newest)) is not None:
        return Session.objects.filter(id__in=latest)
    hits = Snapshot.objects.filter(id__in=messages(query).values("snapshot"))
    # Only where a fork hangs on a session, or the remains of a deleted one, is its tree worth walking.
    forks = Exists(Session.objects.filter(forked_from=OuterRef("id")))
    forked = Q(session__in=Snapshot.objects.filter(forks, session__in=hits.values("session")).values("session"))
    bereft = Q(session=None) | Q(session__in=Snapshot.objects.filter(session=None).values("parent__session"))
    heirs = Session.objects.filter(forked_from__in=tree.offspring(hits.filter(forked | bereft)))
    titled = Title.objects.filter(id__in=index.matching(query, titles=True))
    holders = hits.values("session").union(titled.values("session"), heirs.values("id"), all=True)
    # Given a filter on `among` itself, SQLite would start from all of a user's sessions and not from the hits.
    found = Session.objects.filter(Exists(among.filter(id=OuterRef("id"))), id__in=holders)
    return Session.objects.filter(id__in=found.order_by(*order).values("id")[:newest]) if newest else found


def latest_scattered(among: QuerySet[Session], order: Sequence[str], wanted: int) -> list[str]:
    """Return the ids of the latest of these sessions, where no one index has them in that order.

    The database would sort them all, or else walk the whole site's for a few. So this looks only as far back as so many
    of the site's latest, and further if that was not enough.
    """
    time, latest = order[0].removeprefix("-"), among.order_by(*order).values_list("id", flat=True)
    times = Session.with_imports.order_by(order[0]).values_list(time, flat=True)
    width = max(FIRST_LOOK, 2 * wanted)
    while width <= LAST_LOOK and (floor := next(iter(times[width : width + 1]), None)):
        if len(found := list(latest.filter(**{f"{time}__gte": floor})[:wanted])) == wanted:
            return found
        width = max(2 * width, 2 * wanted * width // (len(found) + 1))
    return list(latest[:wanted])


def messages(query: str, among: QuerySet[Message] | None = None) -> QuerySet[Message]:
    """Without `among` they are everyone's: narrow them before they are shown."""
    return Message.objects.filter(id__in=index.matching(query, among=among))


def in_session(session: Session, query: str) -> QuerySet[Message]:
    """On all its branches, the latest first."""
    return messages(query, Message.objects.filter(snapshot__in=tree.snapshots(session, with_open=True))).order_by("-id")


def _among_latest(
    among: QuerySet[Session], order: Sequence[str], scattered: bool, query: str, wanted: int
) -> set[str] | None:
    """Look through ever older sessions until enough match. None once it is cheaper to start from the hits."""
    latest = among.order_by(*order).values_list("id", flat=True)
    width = 2 * wanted
    while width <= WIDEST and index.count(query, most := HITS_A_LOOK + width) >= most:
        ids = latest_scattered(among, order, width) if scattered else list(latest[:width])
        found = _found_among(ids, query) if ids else set()
        if len(found) >= wanted or len(ids) < width:
            return found
        width = 2 * wanted * width // (len(found) + 1)
    return None


def _found_among(ids: list[str], query: str) -> set[str]:
    own = messages(query, Message.objects.filter(snapshot__session__in=ids))
    titles = index.matching(query, titles=True, among=Title.objects.filter(session__in=ids))
    inherited = messages(query, Message.objects.filter(snapshot__in=_ancestry(Session.objects.filter(id__in=ids))))
    heirs = tree.offspring(Snapshot.objects.filter(id__in=inherited.values("snapshot")))
    found = own.values_list("snapshot__session", flat=True).union(
        Title.objects.filter(id__in=titles).values_list("session"),
        Session.objects.filter(forked_from__in=heirs).values_list("id"),
    )
    return set(found).intersection(ids)


def _ancestry(forks: QuerySet[Session]) -> RawSQL:
    """The ids of the snapshots that these sessions inherited."""
    start, parameters = forks.values("forked_from").query.sql_with_params()
    return RawSQL(
        f"""WITH RECURSIVE above(id) AS (
                {start}
                UNION
                SELECT below.parent_id FROM above JOIN {Snapshot._meta.db_table} below ON below.id = above.id
            ) SELECT id FROM above""",
        parameters,
    )
