"""Making a session of a trajectory file."""

import base64
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import IO, Any

from django.core.exceptions import ValidationError

from runs_app import access
from runs_app.actions import placement, sessions
from runs_app.engine import setups
from runs_app.models import Agent, LanguageModel
from runs_app.trajectories import outcomes, reading, records
from sessions_app import blobs, files, lifecycle, recording, state
from sessions_app.changes import Change, changing, in_slices, yielding_to_writers
from sessions_app.db import pacing
from sessions_app.ids import new_id
from sessions_app.models import Project, Session, Snapshot, Turn
from sessions_app.users import User

# The work of one transaction, in rows. So many characters of a message, or bytes of a content, count as one more.
ROWS, CHARACTERS, BYTES = 25, 2_000, 50_000
IMPORTED = " (imported)"

Write = tuple[int, Callable[[Change], object]]


def restore(owner: User, file: IO[bytes], project: Project | None = None) -> Session:
    """Make a session of an export. It gets the agent and the model of the same names, where the owner may use them.

    The file is read twice, so that a bad one is refused before anything is stored. It is then written in short
    transactions, and the session is hidden until the last.
    """
    survey = _survey(file)
    header = survey.header
    named = Agent.objects.filter(name=header.agent)
    usable = access.agents_for(owner, project.pk, named) if project else access.usable_agents(owner, named)
    agent = usable.first() or placement.default_agent(project)
    if agent is None:
        raise ValidationError({"agent": "There is no agent yet: add a model first."})
    model = LanguageModel.objects.filter(name=header.model).exclude(pk=agent.model_id).first()
    file.seek(0)
    about = {"owner": owner, "title": header.title, "metadata": header.metadata, "end_user": header.end_user}
    about["project"] = placement.project_for(owner, agent, project)
    given: dict[str, Any] = {"context": header.context, "instructions": header.instructions}
    with lifecycle.creating(source=Session.Source.IMPORT, importing=True, **about) as change:
        session_id = setups.add(change, agent, model, header.ignore_rules, **given).id
    try:
        for batch in _batches(_Writer(session_id, survey, owner.get_username()).writes(file)):
            with yielding_to_writers(), changing(session_id) as change:
                for write in batch:
                    write(change)
        return _reveal(session_id)
    except Exception:
        sessions.delete(session_id)
        raise


def _reveal(session_id: str) -> Session:
    with changing(session_id) as change:
        session = change.session
        session.importing = False
        change.emit("session.updated", {"head": session.head_id})
        session.setup.mined_seq = session.last_seq  # What others said is no fact about this user.
        session.setup.save()
        return session


@dataclass
class _Survey:
    """`used` has the digests that a line names, and `last_line` the number of the last one with a message."""

    header: records.Header
    used: set[str] = field(default_factory=set)
    last_line: int = 0
    ending: records.Ending | None = None


def _survey(file: IO[bytes]) -> _Survey:
    for number, record in pacing.paced(reading.read(file)):
        if isinstance(record, records.Header):
            survey = _Survey(record)
        elif isinstance(record, records.Step):
            survey.used.update(digest for _, digest in record.contents())
            if record.messages or isinstance(record, records.Turn):
                survey.last_line = number
        elif isinstance(record, records.Footer):
            survey.ending = record.ending()
    return survey


def _batches(writes: Iterable[Write]) -> Iterator[list[Callable[[Change], object]]]:
    batch: list[Callable[[Change], object]] = []
    rows = 0
    for weight, write in writes:
        batch.append(write)
        if (rows := rows + weight) >= ROWS:
            yield batch
            batch, rows = [], 0
    yield batch


class _Writer:
    """Turns lines into writes. Lines are read and parsed between the transactions that do the writes."""

    def __init__(self, session_id: str, survey: _Survey, importer: str) -> None:
        self._session_id = session_id
        self._importer = importer
        self._unstored: list[bytes] = []
        self._unstored_bytes = 0
        self._files_id: str | None = None
        self._survey = survey
        self._sizes: dict[str, int] = {}
        self._positions: list[int] = []
        self._turn: Turn | None = None

    def writes(self, file: IO[bytes]) -> Iterator[Write]:
        with tempfile.TemporaryFile() as pieces:
            for number, record in reading.read(file):
                if isinstance(record, records.Piece):
                    pieces.write(base64.b64decode(record.base64))
                elif isinstance(record, records.Content):
                    if record.digest in self._survey.used:
                        self._add_content(record, pieces)
                    pieces.truncate(pieces.seek(0))
                elif isinstance(record, records.Step):
                    self._store_contents()
                    yield from self._step(record, self._survey.ending if number == self._survey.last_line else None)

    def _add_content(self, content: records.Content, pieces: IO[bytes]) -> None:
        data = base64.b64decode(content.base64)
        self._sizes[content.digest] = pieces.tell() + len(data)
        if pieces.tell():
            pieces.write(data)
            pieces.seek(0)
            blobs.hold_stream(self._session_id, pieces, lasting=True)
            return
        self._unstored.append(data)
        self._unstored_bytes += len(data)
        if len(self._unstored) + self._unstored_bytes // BYTES >= 4 * ROWS:
            self._store_contents()

    def _store_contents(self) -> None:
        blobs.hold(self._session_id, self._unstored, lasting=True)
        self._unstored, self._unstored_bytes = [], 0

    def _step(self, step: records.Step, last_ending: records.Ending | None) -> Iterator[Write]:
        """An older export tells only of the `last_ending`, in its footer."""
        ids: defaultdict[str, str] = defaultdict(new_id)  # The file's own could name calls of other sessions.
        calls = {ids[call_id]: outcome for call_id, outcome in step.outcomes.calls.items()}
        ended = records.Outcomes(ending=step.outcomes.ending or last_ending, calls=calls)
        edits, prepared = files.as_edits(reading.changed_files(step, self._sizes)), ""
        if len(edits) > files.INLINE_CHANGES:
            yield ROWS, lambda change: None  # This ends the batch, so the earlier steps are stored.
            prepared = files.prepare(self._session_id, self._files_id, edits)
        weight = 3 + len(edits) + len(str(step.state)) // BYTES
        yield weight, partial(self._add_snapshot, step, ended, edits, prepared)
        if prepared:
            in_slices(blobs.releasing(self._session_id, (content.digest for content in edits.values() if content)))
        for slot, message in enumerate(step.messages):
            yield 1 + len(message.text) // CHARACTERS, partial(self._add_message, slot, self._fields(message, ids))
        if isinstance(step, records.Turn) and step.summary:
            yield 1, partial(self._add_summary, step.summary)

    def _add_snapshot(
        self, step: records.Step, ended: records.Outcomes, edits: files.Edits, prepared: str, change: Change
    ) -> None:
        fields: dict[str, Any] = {"outcomes": outcomes.stored(ended)}
        if step.state is not None:
            fields["state_id"] = state.store(step.state)
        if isinstance(step, records.Turn):
            fields |= {"status": step.status, "error": step.error}
        snapshot = recording.add_snapshot(change, **fields)
        if edits:
            files.edit(change, snapshot, edits, prepared=prepared)
        attached = (each.digest for message in step.messages for each in message.attachments)
        files.keep(snapshot, attached)
        self._files_id = snapshot.files_id
        self._turn = _add_turn(snapshot, step) if isinstance(step, records.Turn) else None

    def _add_message(self, slot: int, fields: dict[str, Any], change: Change) -> None:
        message = recording.add_message(change, change.session.head, slot, turn=self._turn, **fields)
        self._positions.append(message.position)

    def _add_summary(self, summary: records.SummaryRecord, change: Change) -> None:
        through = self._positions[summary.messages - 1]
        recording.add_summary(change, change.session.head, new_id(), summary.text, through)

    def _fields(self, message: records.Message, ids: dict[str, str]) -> dict[str, Any]:
        parts = [
            {"type": "file", "size": self._sizes[each.digest], **each.model_dump()} for each in message.attachments
        ]
        if message.tool_calls:
            parts = [{"type": "text", "length": len(message.text)}]
            parts += [{"type": "call", **call.model_dump(), "id": ids[call.id]} for call in message.tool_calls]
        fields = message.model_dump(exclude={"tool_calls", "attachments"}) | {"author": self._author(message)}
        return fields | {"parts": parts, "tool_call": ids[message.tool_call] if message.role == "tool" else ""}

    def _author(self, message: records.Message) -> str | None:
        """Mark any name but the importer's own, since a file can claim that anybody wrote anything."""
        if message.role != "user" or not message.author:
            return None
        if message.author == self._importer:
            return message.author
        return message.author.removesuffix(IMPORTED)[: records.LONGEST_USERNAME - len(IMPORTED)] + IMPORTED


def _add_turn(snapshot: Snapshot, step: records.Turn) -> Turn:
    """It belongs to no run, which keeps it out of this site's spending."""
    fields = step.model_dump(
        include={"status", "index", "model", "agent", "agent_version", "finish_reason", "first_token_ms", "duration_ms"}
    )
    return Turn(snapshot=snapshot, started_at=step.at, **fields, **step.usage.model_dump()).insert()
