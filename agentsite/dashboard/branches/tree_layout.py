"""Laying a tree out in rows. A side branch follows its branch point, one lane further in, so lanes stay few."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from django.db.models.functions import Left

from agentsite.dashboard.branches.tree_nodes import Node
from runs_app.models import Run
from runs_app.trajectories import outcomes
from sessions_app.models import Message, Snapshot

ROW, LANE, MARGIN, DEEPEST = 46, 18, 20, 8
KEPT = 3
SHORTEST_FOLD = 4
SMALL_FOLD, LARGE_FOLD = 25, 500
MOST_ROWS = 300
_MARKUP = re.compile(r"\*\*|`+|^#+ ", re.MULTILINE)


@dataclass(eq=False)
class Row:
    """One snapshot, or a fold of several in a line."""

    nodes: Sequence[Node]
    lane: int
    above: "Row | None"
    is_current: bool
    y: int = 0
    text: str = ""
    ending: Run | None = None
    sets_state: bool = False
    is_merge: bool = False
    is_git: bool = False

    @property
    def node(self) -> Node:
        return self.nodes[-1]

    @property
    def is_fold(self) -> bool:
        return len(self.nodes) > 1

    @property
    def x(self) -> int:
        return MARGIN + LANE * min(self.lane, DEEPEST)

    @property
    def edge(self) -> str:
        if self.above is None:
            return ""
        x, y, middle = self.above.x, self.above.y + ROW // 2, self.y + ROW // 2
        return f"M{x} {y}V{middle}" if x == self.x else f"M{x} {y}V{middle - LANE}Q{x} {middle} {self.x} {middle}"

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(node.model for node in self.nodes if node.model))

    @property
    def look(self) -> str:
        """The CSS class of its status. A goal that was given up is not drawn as a success."""
        if self.ending is None:
            return self.node.status
        return "cancelled" if self.ending.goal_reached is False else self.ending.status

    @property
    def failures(self) -> int:
        return sum(node.status == "failed" for node in self.nodes)


@dataclass(frozen=True)
class TreeLayout:
    """The rows of the tree to show.

    `edges` are the rows whose line from above shows. `earlier` and `later` lie just outside the rows shown.
    """

    rows: list[Row]
    edges: list[Row]
    earlier: Node | None
    later: Node | None

    @property
    def height(self) -> int:
        return len(self.rows) * ROW


def lay_out(
    nodes: Collection[Node], tip: Node, picked: Collection[Node], opened: Node | None, focus: Node
) -> TreeLayout:
    """Arrange the nodes in rows.

    The folds around `opened` are finer, and of very many rows it keeps those around `focus`.
    """
    rows = list(_rows(nodes, set(tip.lineage()), picked, opened))
    middle = next(number for number, row in enumerate(rows) if focus in row.nodes)
    start = max(0, min(middle - MOST_ROWS // 2, len(rows) - MOST_ROWS))
    shown, below = rows[start : start + MOST_ROWS], rows[start + MOST_ROWS :]
    for number, row in enumerate(rows):
        row.y = (number - start) * ROW
    passing = {(row.above, row.is_current): row for row in below if row.above and row.above.y <= shown[-1].y}
    edges = sorted((row for row in (*shown, *passing.values()) if row.above), key=lambda row: row.is_current)
    _label([row for row in shown if not row.is_fold])
    return TreeLayout(shown, edges, rows[start - 1].node if start else None, below[0].nodes[0] if below else None)


def _rows(nodes: Collection[Node], current: set[Node], picked: Collection[Node], opened: Node | None) -> Iterator[Row]:
    weights = dict.fromkeys(nodes, 1)
    for node in reversed(weights):
        if node.parent:
            weights[node.parent] += weights[node]
    to_do: list[tuple[Node, int, Row | None]] = [(next(iter(nodes)), 0, None)]
    while to_do:
        node, lane, above = to_do.pop()
        stretch = [node]
        while len(node.children) == 1 and not node.tip_of and node not in picked:
            stretch.append(node := node.children[0])
        for group in _folded(stretch, opened):
            yield (above := Row(group, lane, above, group[0] in current))
        if node.children:
            main = max(node.children, key=lambda child: (child in current, child.home is node.home, weights[child]))
            to_do.append((main, lane, above))
            to_do += [(child, lane + 1, above) for child in reversed(node.children) if child is not main]


def _folded(stretch: list[Node], opened: Node | None) -> Iterator[list[Node]]:
    inner = stretch[KEPT:-KEPT]
    if len(inner) < SHORTEST_FOLD:
        yield from ([node] for node in stretch)
        return
    yield from ([node] for node in stretch[:KEPT])
    if opened and opened in inner:
        yield from (list(group) for _, group in groupby(inner, lambda node: _fold_of(node, opened, len(inner))))
    else:
        yield inner
    yield from ([node] for node in stretch[-KEPT:])


def _fold_of(node: Node, opened: Node, length: int) -> tuple[int, int]:
    """Choose the node's fold.

    The nearer to the opened node, the smaller the fold. So any of thousands is three clicks away.
    """
    for size, around in ((1, SMALL_FOLD), (SMALL_FOLD, LARGE_FOLD)):
        if node.depth // around == opened.depth // around or length <= around:
            return size, node.depth // size
    return LARGE_FOLD, node.depth // LARGE_FOLD


def _label(rows: list[Row]) -> None:
    by_id = {row.node.id: row for row in rows}
    run_ids = {row.node.run_id for row in rows}
    said = Message.objects.filter(snapshot__in=by_id, automatic=False).exclude(role=Message.Role.TOOL)
    for snapshot_id, text in said.values_list("snapshot", Left("text", 120)):
        row = by_id[snapshot_id]
        row.text = " ".join((_MARKUP.sub("", text) if row.node.turn_id else text).split()) or row.text
    # From the messages, since an import has no rows of calls, and those of a fork's parent go with the parent.
    wordless = [row.node.id for row in rows if row.node.turn_id and not row.text]
    for answer in Message.objects.filter(snapshot__in=wordless, role=Message.Role.ASSISTANT).only("snapshot", "parts"):
        if names := dict.fromkeys(call["name"] for call in answer.calls):
            by_id[answer.snapshot_id].text = "Calls " + ", ".join(names)
    # A clone or a push is the only turn that has a notice and no model.
    asked = Message.objects.filter(
        snapshot__in=[each for each in wordless if not by_id[each].node.model], automatic=True
    )
    for snapshot_id, text in asked.values_list("snapshot", Left("text", 120)):
        by_id[snapshot_id].text, by_id[snapshot_id].is_git = text, True
    bare = Snapshot.objects.filter(id__in=[row.node.id for row in rows if not (row.node.turn_id or row.text)])
    for snapshot_id, state, before, merged in bare.values_list("id", "state", "parent__state", "merged"):
        by_id[snapshot_id].sets_state, by_id[snapshot_id].is_merge = state != before, bool(merged)
    for snapshot in Snapshot.objects.filter(id__in=by_id, outcomes__isnull=False):
        by_id[snapshot.id].ending = outcomes.ending(snapshot)
    ended = Run.objects.filter(id__in=run_ids, snapshot__in=by_id, ended_at__isnull=False)
    for run in ended.only("snapshot", "mode", "status", "end_reason", "goal_reached"):
        by_id[str(run.snapshot_id)].ending = run
