"""What a model is told besides its agent's instructions. A worker reads each message once."""

import dataclasses
from typing import Any

from runs_app.engine.claims import Claim
from runs_app.loop.moves import Ask, Entry, Summary
from runs_app.models import Run
from sessions_app import blobs, tree
from sessions_app.models import Snapshot
from sessions_app.models.history import SLOTS

_FIELDS = [field.name for field in dataclasses.fields(Entry)]


class Briefing:
    def __init__(self, claim: Claim) -> None:
        self._claim = claim
        self._closed: list[Entry] = []
        self._next_depth: int | None = None
        self._input_from = 0
        self._summary: Summary | None = None

    def complete(self, move: Ask, run: Run) -> Ask:
        assert run.turn
        draft = run.turn.snapshot
        if draft.summary_id != (self._summary and self._summary.id) and (row := draft.summary):
            self._summary = Summary(row.id, row.text, row.through, row.made_at)
        through = self._summary.through if self._summary else -1
        if self._next_depth is None:
            self._input_from = run.prompt.position if run.prompt else draft.position(0)
            self._next_depth = min(through + 1, self._input_from) // SLOTS
        move = dataclasses.replace(move, summary=self._summary, input_from=self._input_from)
        known = [*self._closed, *self._read(draft, self._next_depth)]
        history = [_with_files(entry) for entry in known if entry.position > through or move.is_input(entry)]
        # The open snapshot will grow, so it is read again next time.
        self._closed, self._next_depth = [e for e in history if e.position < draft.position(0)], draft.depth
        return dataclasses.replace(move, history=history)

    def _read(self, draft: Snapshot, min_depth: int) -> list[Entry]:
        return [Entry(*row) for row in tree.messages(draft.id, min_depth).values_list(*_FIELDS)]


def _with_files(entry: Entry) -> Entry:
    if entry.role != "user" or not entry.parts or "data" in entry.parts[0]:
        return entry
    parts: list[Any] = [{**part, "data": blobs.read(part["digest"])} for part in entry.parts]
    return dataclasses.replace(entry, parts=parts)
