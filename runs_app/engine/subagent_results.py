"""What an ended subagent gives back to the call that started it: a report, and its changes to the files."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import NamedTuple

from runs_app.loop.types import FileEdit, Result
from runs_app.models import Run, ToolCall
from runs_app.tools.results import storable
from sessions_app import files, lifecycle, merging
from sessions_app.errors import TooLarge
from sessions_app.models import Message, Snapshot

GAVE_UP = "The subagent did not reach its goal. Its report:"
QUICK_BYTES = 300_000  # About as much text as is merged in a few hundredths of a second.
QUICK_ENTRIES = 10_000
MOST_NAMED = 100


class Sides(NamedTuple):
    """The file sets that a child was given, that its parent has now, and that the child ended with."""

    base: str | None
    ours: str | None
    theirs: str | None

    def is_quick(self) -> bool:
        """Whether merging them takes so little time that it may hold up other work."""
        base, ours, theirs = map(files.entries, self)
        if max(len(ours), len(theirs)) > QUICK_ENTRIES:
            return False
        changed = files.differences(base, theirs)
        contested = [path for path in changed if ours.get(path) != base.get(path)]
        size = sum(side[path].size for side in (base, ours, theirs) for path in contested if path in side)
        return len(changed) <= files.INLINE_CHANGES and size + 5000 * len(contested) <= QUICK_BYTES


class Merged(NamedTuple):
    """A child's changes, ready to be made to the file set `onto`. `remark` tells the model what was left out."""

    onto: str | None
    edits: Mapping[str, FileEdit]
    prepared: str
    remark: str
    dropped: bool


def sides(child_id: str) -> Sides | None:
    """Return what there is to merge, or None if the child has no changes that a call waits for."""
    awaited = Run.objects.filter(id=child_id, status=Run.Status.COMPLETED, parent_call__status=ToolCall.Status.WAITING)
    if found := awaited.values_list("session", "parent_call__turn__snapshot__files", "snapshot__files").first():
        session_id, ours, theirs = found
        for base in Snapshot.objects.filter(session=session_id, parent=None).values_list("files", flat=True):
            return None if base == theirs else Sides(base, ours, theirs)
    return None


@contextmanager
def merging_files(parent_id: str, given: Sides | None) -> Iterator[Merged | None]:
    """Merge the child's files into its parent's, ahead of the transaction that keeps the result."""
    if given is None:
        yield None
        return
    base, ours, theirs = map(files.entries, given)
    merge = merging.combine(base, ours, theirs)
    remarks = list(merge.notes)
    if merge.conflicts:
        paths = merging.named(list(merge.conflicts), MOST_NAMED)
        remarks.insert(0, f"Its changes to {paths} were not kept: they conflict with changes made here meanwhile.")
    with files.staged(parent_id, merge.edits()) as staged:
        prepared = ""
        with suppress(ValueError, TooLarge):  # Keeping the edits will raise the same, and the call will say so.
            prepared = files.prepare(parent_id, given.ours, staged)
        edits = {
            path: FileEdit(new.data, new.executable, new.digest, new.size, new.link) if new else FileEdit(None)
            for path, new in staged.items()
        }
        try:
            yield Merged(given.ours, edits, prepared, "\n".join(remarks), bool(merge.conflicts))
        finally:
            if prepared:
                lifecycle.free_file_sets([prepared])


def of(child: Run, call: ToolCall, merged: Merged | None) -> Result:
    if child.status != Run.Status.COMPLETED:
        return Result(call.id, "failed", storable(_why_it_stopped(child)))
    gave_up = child.goal_reached is False
    text = f"{GAVE_UP}\n{child.output}" if gave_up else child.output or ""
    merged = merged or Merged(None, {}, "", "", dropped=False)
    return Result(
        call.id,
        "failed" if gave_up else "succeeded",
        storable(f"{text}\n\n{merged.remark}" if merged.remark else text),
        merged.edits,
        caveat="edits_dropped" if merged.dropped else "",
        bulk=bool(merged.prepared),
        prepared=merged.prepared,
    )


def _why_it_stopped(child: Run) -> str:
    said = Message.objects.filter(snapshot__session=child.session_id, role=Message.Role.ASSISTANT).exclude(text="")
    last = said.order_by("-position").values_list("text", flat=True).first()
    cause = f"{child.end_reason}: {child.detail}" if child.detail else f"{child.status}: {child.end_reason}"
    words = f"\n\nThe last thing it said:\n{last}" if last else ""
    return f"The subagent stopped early ({cause}). Its work is partial, and its files stay in its own session.{words}"
