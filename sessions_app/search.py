"""Finding sessions and messages by their words."""

from django.db.models import Q, QuerySet

from sessions_app import index, tree
from sessions_app.models import Message, Session, Snapshot, Title


def sessions(among: QuerySet[Session], query: str) -> QuerySet[Session]:
    """Those with all the words in their title or in one message, which may be inherited."""
    hits = Snapshot.objects.filter(id__in=messages(query).values("snapshot"))
    # Only where a fork hangs on a session, or the remains of a deleted one, is its tree worth walking.
    forked = Q(session__in=Session.objects.values("forked_from__session").filter(forked_from__isnull=False))
    bereft = Q(session=None) | Q(session__in=Snapshot.objects.filter(session=None).values("parent__session"))
    heirs = Session.objects.filter(forked_from__in=tree.offspring(hits.filter(forked | bereft)))
    titled = Title.objects.filter(id__in=index.matching(query, titles=True))
    return among.filter(id__in=hits.values("session").union(titled.values("session"), heirs.values("id"), all=True))


def messages(query: str) -> QuerySet[Message]:
    """Everyone's: narrow them before they are shown."""
    return Message.objects.filter(id__in=index.matching(query))


def in_session(session: Session, query: str) -> QuerySet[Message]:
    """On all its branches, the latest first."""
    return messages(query).filter(snapshot__in=tree.snapshots(session, with_open=True)).order_by("-id")
