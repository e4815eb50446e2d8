"""What a model is told besides its agent's instructions. A worker reads each message once."""

import asyncio
import dataclasses
import math
from functools import partial

from django.db import Error, InterfaceError, OperationalError

from runs_app import recall
from runs_app.builtin_tools.skills import is_loader
from runs_app.engine import rules
from runs_app.engine.claims import Claim
from runs_app.loop.types import CallModel, Entry, HistorySummary
from runs_app.models import Run
from runs_app.skills import discovery, offering
from runs_app.skills.offering import LOAD_SKILL
from runs_app.user_code import isolation
from runs_app.worker import message_files
from sessions_app import tree
from sessions_app.db import threads
from sessions_app.db.statements import Prepared, follow
from sessions_app.models import Snapshot
from sessions_app.models.history import SLOTS

MEMORIES = "What you remember of this user from other sessions:"
MOST_WARNINGS = 5

_FIELDS = [field.name for field in dataclasses.fields(Entry)]
_ENTRIES = Prepared(lambda tip, min_depth: tree.messages(tip, min_depth).values_list(*_FIELDS), str, int)


class ModelContext:
    def __init__(self, claim: Claim) -> None:
        self._claim = claim
        self._recalled: str | None = None
        self._closed: list[Entry] = []
        self._next_depth: int | None = None
        self._input_from = 0
        self._summary: HistorySummary | None = None
        self._loaded: dict[int, Entry] = {}
        self._draft: Snapshot | None = None
        self._warnings: dict[str, bool] = {}  # Whether each has been taken.

    def complete(self, step: CallModel, run: Run) -> CallModel:
        assert run.turn
        draft = self._draft = run.turn.snapshot
        if draft.summary_id != (self._summary and self._summary.id) and (row := draft.summary):
            self._summary = HistorySummary(row.id, row.text, row.through, row.made_at)
        through = self._summary.through if self._summary else -1
        if self._next_depth is None:
            prompt = follow(run, "prompt")
            self._input_from = prompt.position if prompt else draft.position(0)
            self._next_depth = min(through + 1, self._input_from) // SLOTS
        step = dataclasses.replace(step, summary=self._summary, input_from=self._input_from)
        known = [*self._closed, *self._read(draft, self._next_depth)]
        history = [entry for entry in known if entry.position > through or step.is_input(entry)]
        # The open snapshot will grow, so it is read again next time.
        self._closed, self._next_depth = [e for e in history if e.position < draft.position(0)], draft.depth
        instructions = "\n\n".join(filter(None, [step.instructions, self._recall() if step.recall else ""]))
        return dataclasses.replace(step, history=history, instructions=instructions)

    async def load(self, step: CallModel) -> CallModel:
        """Add nested rules, skills and the data of the messages' files to a step that `complete` made.

        It is done outside the transaction, since it can take seconds.
        """
        if step.searches_files or step.library_skills or LOAD_SKILL in step.tools:
            step = await self._with_rules_and_skills(step)
        if not (wanting := list(filter(message_files.are_missing, step.history))):
            return step
        window = step.endpoints[0].context_window
        self._loaded = {one.position: self._loaded.get(one.position) or await _load(one, window) for one in wanting}
        return dataclasses.replace(step, history=[self._loaded.get(one.position, one) for one in step.history])

    def take_warnings(self) -> list[str]:
        """Return what `load` found wrong since this was last asked."""
        new = [warning for warning, taken in self._warnings.items() if not taken]
        self._warnings |= dict.fromkeys(new, True)
        return new

    async def _with_rules_and_skills(self, step: CallModel) -> CallModel:
        assert self._draft
        window, found, nested = step.endpoints[0].context_window, discovery.Found(), ""
        if step.searches_files:
            found, nested = await _search_files(self._draft, window)
        skills = {name: skill.description for name, skill in sorted(found.skills.items())}
        skills |= {name: description for name, description in step.library_skills.items() if name not in skills}
        warnings, listed, tools = list(found.warnings), "", step.tools
        if is_loader(LOAD_SKILL):
            tools = [name for name in tools if name != LOAD_SKILL]
            if skills and not step.summing_up and any(endpoint.supports_tools for endpoint in step.endpoints):
                (listed, left_out), tools = offering.describe(skills, window), [*tools, LOAD_SKILL]
                if left_out:
                    warnings.insert(0, f"For lack of room, the model is not told of {left_out:,} of the skills.")
        elif skills:
            warnings.insert(0, f"No skill is offered, since the site has a tool of its own named {LOAD_SKILL}.")
        self._warnings = dict.fromkeys(warnings[:MOST_WARNINGS], False) | self._warnings
        memories = self._recall() if step.recall else ""  # They stay last: the inspector hides all from there on.
        own = step.instructions.removesuffix(memories).removesuffix("\n\n" if memories else "")
        instructions = "\n\n".join(filter(None, [own, listed, nested, memories]))
        return dataclasses.replace(step, tools=tools, instructions=instructions)

    def _recall(self) -> str:
        """Without this session's own facts, which it knows, and which would change the prompt's prefix.

        A colleague's run gets none: the owner's are not theirs, and their own would show in the owner's session.
        """
        if self._claim.scope.taken_over:
            return ""
        if self._recalled is None:
            claim = self._claim
            known = recall.facts(claim.user.pk, claim.session_id, claim.scope.end_user or "")
            facts = "".join(f"\n- {fact}" for fact in known)
            self._recalled = facts and MEMORIES + facts
        return self._recalled

    def _read(self, draft: Snapshot, min_depth: int) -> list[Entry]:
        return [Entry(*row) for row in _ENTRIES.all(draft.id, min_depth)]


async def _search_files(draft: Snapshot, window: int | None) -> tuple[discovery.Found, str]:
    """Return what the workspace has, and the instructions from its nested rules. It waits out an outage."""

    def search() -> tuple[discovery.Found, str]:
        found = discovery.find(draft.files_id or "")
        return found, rules.nested(found.rules, draft, window) if found.rules else ""

    while True:
        try:
            return await threads.read(search)
        except Error as error:
            if not threads.is_transient(error):
                raise
        await asyncio.sleep(1)


async def _load(entry: Entry, window: int | None) -> Entry:
    """On a thread of its own, so that a slow document holds up no other run."""
    while True:
        match await isolation.attempt(partial(message_files.load, entry, window), math.inf):
            case OperationalError() | InterfaceError():
                await asyncio.sleep(1)
            case BaseException() as error:
                raise error
            case (Entry() as loaded,):
                return loaded
