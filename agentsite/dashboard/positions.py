"""Where in its history a session's page opens."""

from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.http import Http404, QueryDict
from django.shortcuts import get_object_or_404

from agentsite.dashboard import session_context, transcript
from sessions_app import tree
from sessions_app.models import Message, Session, Snapshot
from sessions_app.text import clean


@dataclass(frozen=True)
class Position:
    """A place in the history.

    The page shows a branch up to `last`. With a `leaf` it is only read, and scrolling leads on to there.
    """

    last: Snapshot
    leaf: Snapshot | None = None
    mark: int = 0


def asked(session: Session, query: QueryDict) -> Position:
    """Find the position that the query names.

    Raises Http404 for a `message`, `snapshot` or `branch` that is not the session's.
    """
    tip = session_context.tip(session)
    if message_id := query.get("message"):
        if not (message_id.isdecimal() and len(message_id) < 19):
            raise Http404
        return _around(session, tip, get_object_or_404(Message.objects.select_related("snapshot"), pk=int(message_id)))
    wanted = clean(query.get("snapshot", ""))
    if branch := clean(query.get("branch", "")):
        wanted = transcript.latest_below(session, find(session, branch).id)
    if wanted in ("", tip.id):
        return Position(tip)
    leaf = find(session, wanted)
    return Position(leaf, leaf)


def find(session: Session, snapshot_id: str) -> Snapshot:
    try:
        return tree.find(session, snapshot_id)
    except ValidationError:
        raise Http404 from None


def toward(leaf: Snapshot, depth: int) -> Snapshot:
    """The snapshot of that depth on the way to the leaf, or the leaf if the branch is shorter."""
    return leaf if depth >= leaf.depth else tree.branch(leaf.id, depth).get(depth=depth)


def _around(session: Session, tip: Snapshot, message: Message) -> Position:
    held = message.snapshot
    if toward(tip, held.depth) != held:
        leaf = find(session, transcript.latest_below(session, find(session, held.id).id))
    elif tip.depth - held.depth < transcript.WINDOW:
        return Position(tip, mark=message.pk)
    else:
        leaf = session.head
    return Position(toward(leaf, held.depth + transcript.WINDOW // 2), leaf, message.pk)
