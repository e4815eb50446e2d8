"""The branch up to a session's head, a page of snapshots at a time. It holds no cursor between records."""

import base64
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.db.models import Exists, OuterRef, Q

from runs_app.loop.draft import Spend
from runs_app.models import Run
from runs_app.trajectories import outcomes, records
from sessions_app import blobs, files, state, tree
from sessions_app.models import Blob, FileChange, FileSet, Message, Piece, Session, Snapshot

PAGE = 100

_LINE_BREAK = re.compile("[\x85\u2028\u2029]")  # JSON allows them, but editors and str.splitlines break lines there.


def as_lines(session: Session) -> Iterator[bytes]:
    """Yield the export as JSON Lines, in pieces of about 64 KB."""
    piece = bytearray()
    for record in read(session):
        line = _LINE_BREAK.sub(lambda found: f"\\u{ord(found[0]):04x}", record.model_dump_json())
        piece += line.encode() + b"\n"
        if len(piece) > 1 << 16:
            yield bytes(piece)
            piece.clear()
    yield bytes(piece)


def read(session: Session, *, contents: bool = True) -> Iterator[records.Record]:
    setup = session.setup
    about: dict[str, Any] = {"title": session.title, "metadata": session.metadata, "ignore_rules": setup.ignore_rules}
    about |= {"session": session.id, "agent": setup.agent.name, "model": setup.model_in_effect.name}
    about |= {"end_user": session.end_user, "context": setup.context, "instructions": setup.instructions}
    version = _version(session.head.files_id)
    yield records.Header(format=records.FORMAT, version=version, **about)
    branch = _Branch(in_pieces=version > 1)
    ids = list(tree.branch(session.head_id).values_list("id", flat=True))
    for start in range(0, len(ids), PAGE):
        page = ids[start : start + PAGE]
        said: defaultdict[str, list[Message]] = defaultdict(list)
        for message in Message.objects.filter(snapshot__in=page).order_by("position"):
            said[message.snapshot_id].append(message)
        snapshots = Snapshot.objects.select_related("turn", "files").in_bulk(page)
        ended = outcomes.read(list(snapshots.values()))
        for snapshot_id in page:  # If the session is deleted meanwhile this raises, and the file gets no footer.
            step = branch.step(snapshots[snapshot_id], said[snapshot_id], ended[snapshot_id])
            if contents:
                yield from branch.contents(step)
            if snapshots[snapshot_id].parent_id or step.files:
                yield step
    yield branch.footer()


def _version(file_set_id: str | None) -> int:
    """Return the lowest version that can hold a branch's files, so that earlier releases read what they can."""
    if not file_set_id:
        return 1
    changes = FileChange.objects.filter(file_set__in=tree.lineage(FileSet, file_set_id))
    in_pieces = Exists(Piece.objects.filter(whole=OuterRef("blob")))
    return 2 if changes.filter(Q(link=True) | Q(path__endswith="/") | in_pieces).exists() else 1


class _Branch:
    def __init__(self, in_pieces: bool) -> None:
        self._in_pieces = in_pieces
        self._last = Snapshot()
        self._files: dict[str, files.File | None] = {}
        self._positions: list[int] = []
        self._written: set[str] = set()
        self._spend = Spend()
        self._turns = 0
        self._run_id = ""
        self._ending: records.Ending | None = None

    def step(self, snapshot: Snapshot, said: list[Message], ended: records.Outcomes) -> records.Step:
        last, self._last = self._last, snapshot
        self._positions += [message.position for message in said]
        self._run_id = snapshot.run_id or self._run_id
        fields: dict[str, Any] = {"at": snapshot.created_at, "messages": [_message(message) for message in said]}
        fields["outcomes"] = ended
        self._ending = ended.ending or (None if said else self._ending)
        if snapshot.files_id != last.files_id:
            fields["files"] = {path: file and file._asdict() for path, file in self._changes(last, snapshot).items()}
        if snapshot.state_id != last.state_id:
            fields["state"] = state.read(snapshot.state_id)
        if not hasattr(snapshot, "turn"):
            return records.Step(**fields)
        if snapshot.summary_id != last.summary_id and (summary := snapshot.summary):
            fields["summary"] = {"text": summary.text, "messages": bisect_right(self._positions, summary.through)}
        turn = snapshot.turn
        self._turns += 1
        self._spend.add(Spend(**turn.usage))
        kept = ("status", "index", "model", "agent", "finish_reason", "usage", "first_token_ms", "duration_ms")
        fields["agent_version"] = turn.agent_version
        return records.Turn(error=snapshot.error, **fields, **{name: getattr(turn, name) for name in kept})

    def _changes(self, last: Snapshot, snapshot: Snapshot) -> dict[str, files.File | None]:
        """Find the files that the snapshot changed. Along a branch, each file set grows out of the one before it."""
        assert snapshot.files_id
        if last.files:
            touched = files.changes(snapshot.files_id, last.files.depth + 1)
        else:
            touched = dict(files.entries(snapshot.files_id))
        changed = {path: file for path, file in sorted(touched.items()) if file != self._files.get(path)}
        self._files |= changed
        return changed

    def contents(self, step: records.Step) -> Iterator[records.Piece | records.Content]:
        # An attachment's size is not known here, so it is read alone.
        sizes = {digest: blobs.BATCH_BYTES for _, digest in step.contents() if digest not in self._written}
        sizes |= {file.digest: file.size for path in step.files if (file := self._files[path]) and file.digest in sizes}
        for batch in blobs.batches(sizes, sizes.__getitem__):
            rows = dict(Blob.objects.filter(digest__in=batch).values_list("digest", "data"))
            for digest in filter(rows.__contains__, batch):
                self._written.add(digest)
                data = rows[digest]
                if not data and digest != blobs.EMPTY:
                    *first, last = blobs.parts_of(digest) if self._in_pieces else [digest]
                    yield from (records.Piece(base64=_encoded(blobs.read(part))) for part in first)
                    data = blobs.read(last)
                yield records.Content(digest=digest, base64=_encoded(data))
        for message in step.messages:
            message.attachments = [attached for attached in message.attachments if attached.digest in self._written]

    def footer(self) -> records.Footer:
        totals = records.Totals(turns=self._turns, messages=len(self._positions), **vars(self._spend))
        if run := Run.objects.filter(id=self._run_id).first():
            ending: dict[str, Any] = {"end_reason": run.end_reason, "error": run.detail or None}
            return records.Footer(outcome=run.status, totals=totals, **ending if run.has_ended else {})
        if kept := self._ending:
            return records.Footer(
                outcome=kept.status, end_reason=kept.end_reason, error=kept.detail or None, totals=totals
            )
        return records.Footer(
            outcome=self._last.status if self._turns else None, error=self._last.error or None, totals=totals
        )


def _encoded(data: bytes | memoryview) -> str:
    return base64.b64encode(data).decode()


def _message(message: Message) -> records.Message:
    """Make a message's record. Signed reasoning is left out: only the account that it was made for could use it."""
    kept = ("role", "text", "thinking", "tool_call", "outcome", "duration_ms", "interrupted", "automatic", "author")
    fields: dict[str, Any] = {name: getattr(message, name) for name in kept}
    fields |= {"tool_calls": message.calls, "attachments": [part for part in message.parts if part["type"] == "file"]}
    return records.Message(**fields)
