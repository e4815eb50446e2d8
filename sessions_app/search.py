"""Finding sessions by their words."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from sessions_app.models import Message, Session


def sessions(among: QuerySet[Session], words: str) -> QuerySet[Session]:
    said = Message.objects.filter(snapshot__session=OuterRef("pk"), text__icontains=words)
    return among.filter(Q(title__icontains=words) | Exists(said))
