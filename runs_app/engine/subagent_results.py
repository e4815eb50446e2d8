"""What an ended subagent gives back to the call that started it: a report, and its changes to the files."""

from runs_app.loop.types import FileEdit, Result
from runs_app.models import Run, ToolCall
from runs_app.tools.results import storable
from sessions_app import files
from sessions_app.models import Message, Snapshot

GAVE_UP = "The subagent did not reach its goal. Its report:"


def of(child: Run, call: ToolCall) -> Result:
    assert call.turn
    if child.status != Run.Status.COMPLETED:
        return Result(call.id, "failed", storable(_why_it_stopped(child)))
    gave_up = child.goal_reached is False
    text = f"{GAVE_UP}\n{child.output}" if gave_up else child.output or ""
    edits, clashes = _changed_files(child, call.turn.snapshot)
    if clashes:
        text += f"\n\nIts changes to {', '.join(clashes)} were not kept: those files changed here meanwhile."
    return Result(
        call.id, "failed" if gave_up else "succeeded", storable(text), edits, caveat="edits_dropped" if clashes else ""
    )


def _why_it_stopped(child: Run) -> str:
    said = Message.objects.filter(snapshot__session=child.session_id, role=Message.Role.ASSISTANT).exclude(text="")
    last = said.order_by("-position").values_list("text", flat=True).first()
    cause = f"{child.end_reason}: {child.detail}" if child.detail else f"{child.status}: {child.end_reason}"
    words = f"\n\nThe last thing it said:\n{last}" if last else ""
    return f"The subagent stopped early ({cause}). Its work is partial, and its files stay in its own session.{words}"


def _changed_files(child: Run, draft: Snapshot) -> tuple[dict[str, FileEdit], list[str]]:
    """What the child did to the files, apart from those paths that its parent has changed too."""
    assert child.snapshot
    root = Snapshot.objects.get(session=child.session_id, parent=None)
    if root.files_id == child.snapshot.files_id:
        return {}, []
    given, now = files.listing(root.files_id), files.listing(draft.files_id)
    changed = files.differences(given, files.listing(child.snapshot.files_id))
    clashes = [path for path, file in changed.items() if now.get(path) not in (given.get(path), file)]
    edits = {
        path: FileEdit(b"", file.executable, digest=file.digest, size=file.size) if file else FileEdit(None)
        for path, file in changed.items()
        if path not in clashes
    }
    return edits, clashes
