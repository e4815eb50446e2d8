"""The snapshots that share a root with a session, as far as the viewer may read them."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from django.db.models import Q

from agentsite.dashboard import listing
from runs_app import access
from sessions_app import tree
from sessions_app.models import Session, Snapshot
from sessions_app.users import User

_COLUMNS = ("depth", "status", "run_id", "turn", "turn__model")


@dataclass(eq=False, slots=True)
class Node:
    """A snapshot in the tree.

    `home` is the session through which the viewer reaches it, and `tip_of` are those that stand on it.
    """

    id: str
    depth: int
    status: str
    run_id: str
    turn_id: str | None
    model: str | None
    home: Session = field(init=False, repr=False)
    parent: "Node | None" = field(default=None, repr=False)
    children: list["Node"] = field(default_factory=list, repr=False)
    tip_of: list[Session] = field(default_factory=list)

    def lineage(self) -> Iterator["Node"]:
        """From this node up to the root."""
        node: Node | None = self
        while node:
            yield node
            node = node.parent


def of(user: User, session: Session) -> dict[str, Node]:
    """By id, parents before their children."""
    root = tree.branch(session.head_id).values_list("id", "session")[0]
    related = tree.offspring(Snapshot.objects.filter(id=root[0]))
    readable = access.readable_sessions(user).filter(Q(forked_from__in=related) | Q(id=root[1] or ""))
    readable = readable.exclude(id=session.id).exclude(purpose=Session.Purpose.EVALUATION)
    others = listing.described(readable).order_by("created_at")
    sessions = {each.id: each for each in (session, *others)}
    rows = Snapshot.objects.filter(id__in=related).order_by("depth", "created_at", "id")
    nodes: dict[str, Node] = {}
    homes: dict[str, Session] = {}
    for node_id, parent_id, session_id, *values in rows.values_list("id", "parent", "session", *_COLUMNS):
        nodes[node_id] = Node(node_id, *values)
        nodes[node_id].parent = nodes.get(parent_id)
        if session_id in sessions:
            homes[node_id] = sessions[session_id]
    for each in sessions.values():
        _inherit(each, nodes, homes, first=each is session)
        if tip := nodes.get(each.tip_id):
            tip.tip_of.append(each)
    seen = {node_id: node for node_id, node in nodes.items() if node_id in homes}
    for node in seen.values():
        node.home = homes[node.id]
        if node.parent:
            node.parent.children.append(node)
    return seen


def _inherit(session: Session, nodes: dict[str, Node], homes: dict[str, Session], *, first: bool) -> None:
    """Give each fork the history before it, also where that was made in a deleted or unreadable session."""
    if start := nodes.get(session.forked_from_id or ""):
        for node in start.lineage():
            if node.id in homes and not first:
                return
            homes[node.id] = session
