"""Making a session of a trajectory file."""

import base64
from collections import defaultdict
from typing import IO, Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError

from runs_app.actions import catalog
from runs_app.engine import setups
from runs_app.models import Agent, LanguageModel
from runs_app.trajectories import reading, records
from sessions_app import blobs, files, lifecycle, recording, state
from sessions_app.changes import Change
from sessions_app.ids import new_id
from sessions_app.models import Session, Snapshot, Turn


def restore(owner: User, file: IO[bytes]) -> Session:
    """The session gets the agent and the model of the same names, where this site has them.

    The file is read twice, so that a bad one is refused before any lock is taken.
    """
    header, used = _survey(file)
    agent = Agent.objects.filter(name=header.agent).first() or catalog.default_agent()
    if agent is None:
        raise ValidationError({"agent": "There is no agent yet: add a model first."})
    model = LanguageModel.objects.filter(name=header.model).exclude(pk=agent.model_id).first()
    file.seek(0)
    about = {"owner": owner, "title": header.title, "metadata": header.metadata}
    with lifecycle.creating(source=Session.Source.IMPORT, **about) as change:
        setups.add(change, agent, model, header.ignore_rules)
        writer = _Writer(change, used)
        for number, record in reading.read(file):
            with reading.on_line(number):
                writer.write(record)
        change.emit("session.updated", {"head": change.session.head_id})
        setup = change.session.setup
        setup.mined_seq = change.session.last_seq  # What others said is no fact about this user.
        setup.save()
        return change.session


def _survey(file: IO[bytes]) -> tuple[records.Header, set[str]]:
    """The header, and the digests that a line names: any other content would outlive the session."""
    used: set[str] = set()
    for _, record in reading.read(file):
        if isinstance(record, records.Header):
            header = record
        elif isinstance(record, records.Step):
            used.update(digest for _, digest in record.contents())
    return header, used


class _Writer:
    def __init__(self, change: Change, used: set[str]) -> None:
        self._change = change
        self._used = used
        self._sizes: dict[str, int] = {}
        self._positions: list[int] = []

    def write(self, record: records.Record) -> None:
        if isinstance(record, records.Content) and record.digest in self._used:
            data = base64.b64decode(record.base64)
            self._sizes[blobs.store([data])[0]] = len(data)
        elif isinstance(record, records.Step):
            self._write_step(record)

    def _write_step(self, step: records.Step) -> None:
        fields: dict[str, Any] = {}
        if step.state is not None:
            fields["state_id"] = state.store(state.patched(step.state, []))
        if isinstance(step, records.Turn):
            fields |= {"status": step.status, "error": step.error}
        snapshot = recording.add_snapshot(self._change, **fields)
        if step.files:
            wanted = {
                path: files.File(file.digest, self._sizes[file.digest], file.executable) if file else None
                for path, file in step.files.items()
            }
            files.link(self._change, snapshot, wanted)
        files.keep(snapshot, (each.digest for message in step.messages for each in message.attachments))
        turn = _add_turn(snapshot, step) if isinstance(step, records.Turn) else None
        ids: defaultdict[str, str] = defaultdict(new_id)  # The file's own could name calls of other sessions.
        for slot, message in enumerate(step.messages):
            stored = recording.add_message(self._change, snapshot, slot, turn=turn, **self._fields(message, ids))
            self._positions.append(stored.position)
        if isinstance(step, records.Turn) and (summary := step.summary):
            recording.add_summary(self._change, snapshot, new_id(), summary.text, self._positions[summary.messages - 1])

    def _fields(self, message: records.Message, ids: dict[str, str]) -> dict[str, Any]:
        parts = [
            {"type": "file", "size": self._sizes[each.digest], **each.model_dump()} for each in message.attachments
        ]
        if message.tool_calls:
            parts = [{"type": "text", "length": len(message.text)}]
            parts += [{"type": "call", **call.model_dump(), "id": ids[call.id]} for call in message.tool_calls]
        fields = message.model_dump(exclude={"tool_calls", "attachments"})
        return fields | {"parts": parts, "tool_call": ids[message.tool_call] if message.role == "tool" else ""}


def _add_turn(snapshot: Snapshot, step: records.Turn) -> Turn:
    """It belongs to no run, which keeps it out of this site's spending."""
    fields = step.model_dump(
        include={"status", "index", "model", "agent", "finish_reason", "first_token_ms", "duration_ms"}
    )
    return Turn.objects.create(snapshot=snapshot, started_at=step.at, **fields, **step.usage.model_dump())
