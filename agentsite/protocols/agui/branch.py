"""One branch of a thread's session, as its caller may see it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from ag_ui import core as ag

from agentsite.protocols.agui import messages
from agentsite.protocols.agui.messages import ATTACHMENTS, Json
from runs_app import access, end_user_view
from runs_app.builtin_tools.control import ASK_USER
from runs_app.engine import queue
from sessions_app import payloads, tree
from sessions_app.models import Message, Session

InputIds = Mapping[tuple[str, int], str]  # A run and the place of an input in it, to the client's id for that message.


@dataclass
class Call:
    """`answerable` says that a tool message may give its result. `outcome` is empty until it has one."""

    id: str
    entry: int
    answerable: bool
    outcome: str = ""
    result: str = ""


@dataclass
class Entry:
    """An input or an answer. `before` is the snapshot that it follows, and empty for an input that is still queued."""

    id: str
    is_input: bool
    text: str
    run_id: str
    before: str = ""
    digests: list[str] = field(default_factory=list)
    shown: list[ag.Message] = field(default_factory=list)  # An answer's results are among them.


class Branch:
    """The inputs and answers up to a snapshot. The session's current branch ends with its queued inputs."""

    def __init__(self, caller: access.Caller, session: Session, input_ids: InputIds, leaf_id: str = "") -> None:
        self.leaf_id = leaf_id  # Empty for the current branch.
        self.entries: list[Entry] = []
        self.calls: dict[str, Call] = {}  # By AG-UI's id.
        self.ids: dict[str, list[str]] = {}  # AG-UI's for each stored answer and result.
        self.inputs_of_run: Counter[str] = Counter()
        self._input_ids, self._hides = input_ids, isinstance(caller, access.EndUser)
        self._made: dict[str, tuple[str, Json]] = {}
        rows = tree.messages(leaf_id or session.draft_id or session.head_id).filter(automatic=False)
        for row in rows.select_related("snapshot"):
            self._add(row)
        for run in [] if leaf_id else queue.unended(session.id):
            if not run.prompt_id:
                self._add_input(run.id, run.id, run.pending_input, run.attachments)
            for steer in run.steering:
                self._add_input(steer["id"], run.id, steer["text"], steer["parts"])
        self.places = {entry.id: index for index, entry in enumerate(self.entries)}

    def next_input(self, after: int) -> int | None:
        return next((index for index in range(after + 1, len(self.entries)) if self.entries[index].is_input), None)

    def _add(self, row: Message) -> None:
        whole, run_id, before = payloads.message(row), row.snapshot.run_id, row.snapshot.parent_id or ""
        if row.role == Message.Role.USER:
            self._add_input(f"message-{row.pk}", run_id, row.text, row.parts, before)
        elif row.role == Message.Role.ASSISTANT:
            seen: Json = (end_user_view.message(whole) if self._hides else None) or whole
            turn_id = row.turn_id or f"message-{row.pk}"
            for index, call in enumerate(whole["tool_calls"]):
                call_id, answerable = messages.call_id(turn_id, index), call.get("client") or call["name"] == ASK_USER
                self.calls[call_id] = Call(call["id"], len(self.entries), answerable)
                self._made[call["id"]] = (call_id, call)
            shown = messages.answer({**seen, "turn": turn_id})
            self.ids[whole["id"]] = [message.id for message in shown]
            self.entries.append(Entry(turn_id, False, row.text, run_id, before, shown=shown))
        elif row.tool_call in self._made:
            call_id, made = self._made[row.tool_call]
            ended = {**made, "status": row.outcome, "result": row.text}
            known = self.calls[call_id]
            known.outcome = row.outcome
            known.result = (end_user_view.call(ended) if self._hides else ended).get("result", "")
            result = ag.ToolMessage(id=messages.result_id(call_id), tool_call_id=call_id, content=known.result)
            self.entries[known.entry].shown.append(result)
            self.ids[whole["id"]] = [result.id]

    def _add_input(self, own_id: str, run_id: str, text: str, parts: list[Json], before: str = "") -> None:
        message_id = self._input_ids.get((run_id, self.inputs_of_run[run_id]), own_id)
        self.inputs_of_run[run_id] += 1
        attached = [part for part in parts if part["type"] == "file"]
        metadata = {ATTACHMENTS: [part["path"] for part in attached]} if attached else None
        shown: list[ag.Message] = [ag.UserMessage(id=message_id, content=text, metadata=metadata)]
        self.entries.append(Entry(message_id, True, text, run_id, before, [part["digest"] for part in attached], shown))
