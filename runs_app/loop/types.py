"""The values that pass between the loop and its journal: the next step one way, its outcome the other."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from runs_app.loop.budget import Budget
from runs_app.loop.endpoints import ModelEndpoint
from runs_app.loop.failures import RunFailure

Effect = Literal["unsafe", "repeatable", "transactional"]
Caveat = Literal["", "nonzero_exit", "edits_dropped", "replayed", "withheld", "interrupted", "answered", "unrecorded"]


@dataclass(frozen=True)
class Entry:
    """A stored message. `parts` is laid out as `sessions_app.models.Message` describes."""

    position: int
    role: str
    text: str
    thinking: str = ""
    parts: Sequence[Mapping[str, Any]] = ()
    origin: str = ""
    tool_call: str = ""
    outcome: str = ""
    automatic: bool = False
    context_tokens: int | None = None


@dataclass(frozen=True)
class HistorySummary:
    """It stands for every message up to the position `through`. Token counts from before `made_at` are outdated."""

    id: str
    text: str
    through: int
    made_at: int = 0


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    schema: dict[str, Any]
    instructions: str = ""  # What its server says of all its tools.


@dataclass(frozen=True)
class WorkspaceRef:
    """The workspace and the state that a call starts from."""

    files_id: str | None
    state_id: str | None


@dataclass(frozen=True)
class ToolOptions:
    """What an agent allows its tools. `allowed_hosts` says that its environment, given by id, may reach some.

    With `isolated`, only the environment's setup gets its secrets, and the network or those hosts.
    """

    network: bool = False
    environment: int | None = None
    allowed_hosts: bool = False
    isolated: bool = False


@dataclass(frozen=True)
class ToolInvocation:
    id: str
    key: str
    name: str
    arguments: str
    place: WorkspaceRef
    options: ToolOptions


@dataclass(frozen=True)
class CallModel:
    """Call the first of the `endpoints` that answers.

    `history` is what follows the summary, and the run's own inputs, which start at the position `input_from`.
    `inherited_approvals` are the rules of the agents above or before this one, which bind it where they are stricter.
    """

    turn: str
    endpoints: Sequence[ModelEndpoint]
    instructions: str
    tools: Sequence[str]
    approvals: Mapping[str, str]
    budget: Budget
    place: WorkspaceRef
    options: ToolOptions
    compact_only: bool = False
    summary: HistorySummary | None = None
    history: Sequence[Entry] = ()
    input_from: int = 0
    inherited_approvals: Sequence[Mapping[str, str]] = ()
    client_tools: Sequence[ToolSpec] = ()
    recall: bool = False  # Whether the instructions are to be followed by memories.
    output_schema: dict[str, Any] | None = None
    needs_prose: bool = False  # Whether the model writes on its way, so that no format may be forced on its text.
    run_settings: Mapping[str, Any] = field(default_factory=dict)  # The endpoints hold them already.
    summing_up: bool = False  # Whether it is to get no tool at all.
    library_skills: Mapping[str, str] = field(default_factory=dict)  # Their descriptions, by name.
    searches_files: bool = False  # Whether the workspace may have nested rules or skills for the instructions.

    def is_input(self, entry: Entry) -> bool:
        return entry.role == "user" and not entry.automatic and entry.position >= self.input_from

    def shown(self) -> Sequence[Entry]:
        """The history as the model gets it."""
        if self.summary is None:
            return self.history
        return [Entry(-1, "user", f"Summary of the conversation so far:\n\n{self.summary.text}"), *self.history]


@dataclass(frozen=True)
class RunTools:
    """Start these calls, and wait for any of those in flight."""

    calls: Sequence[ToolInvocation]


@dataclass(frozen=True)
class CheckOutput:
    """Check the result of `done` against the output schema, which is too slow for a transaction."""

    text: str
    schema: dict[str, Any]


@dataclass(frozen=True)
class Checked:
    """An answer's value, or else the `faults` that keep it from fitting the output schema."""

    value: Any = None
    faults: str = ""
    is_prose: bool = False  # It was not even meant as JSON.


@dataclass(frozen=True)
class Fail:
    failure: RunFailure


@dataclass(frozen=True)
class Stop:
    """The run has ended, waits for someone, or is to be handed to another worker."""


NextStep = CallModel | RunTools | CheckOutput | Fail | Stop


@dataclass(frozen=True)
class Verdict:
    """What is to happen to a call that the model asked for.

    run      start it                       ask     wait for approval
    once     ask, unless approved before    answer  wait for a person to give its result
    client   wait for the client to give its result

    With `invalid`, `deny`, `fail` and `give` it does not run, and `text` and the media in `parts` are its result.
    With `client`, `text` holds the arguments as the client is to get them.
    With `ask` and `pins_files`, it asks once the calls before it have ended, and runs on the files as they were then.
    With `needs_other`, it is approved by somebody who did not ask for it. `reach` is what running it would touch.
    `changes` are those of a recorded call, to be made again with its result.
    """

    action: Literal["run", "ask", "once", "answer", "client", "invalid", "deny", "fail", "give"]
    text: str = ""
    effect: Effect = "repeatable"
    serial: bool = False
    polls: bool = False
    network: bool = False
    environment: int | None = None
    pins_files: bool = False
    caveat: Caveat = ""
    parts: Sequence[Mapping[str, Any]] = ()
    changes: Mapping[str, Any] | None = None
    needs_other: bool = False
    reach: Literal["workspace", "read_only", "outside"] = "outside"


@dataclass
class Answer:
    """A whole reply. It has one verdict for each of its calls, in their order."""

    text: str
    thinking: str
    parts: list[dict[str, Any]]
    context_tokens: int | None = None
    verdicts: list[Verdict] = field(default_factory=list)
    checked: Checked | None = None  # Set if it has text, no calls, and a schema to fit.

    @property
    def calls(self) -> list[dict[str, Any]]:
        return [part for part in self.parts if part["type"] == "call"]


@dataclass(frozen=True)
class Compacted:
    """Takes the place of an answer. Without a summary, there was nothing to compact."""

    summary: HistorySummary | None


@dataclass(frozen=True)
class FileEdit:
    """New content, or None for a removal.

    With `digest` and `size`, the content is stored already and `data` is empty. A `link`'s content is its target, and
    an empty folder is an empty content under a path that ends with a slash.
    """

    data: bytes | None
    executable: bool | None = None
    digest: str = ""
    size: int = 0
    link: bool = False


@dataclass(frozen=True)
class Media:
    """An image or a document that a tool returns for the model to look at. `digest` and `size` are as in FileEdit."""

    name: str
    media_type: str
    data: bytes
    digest: str = ""
    size: int = 0


@dataclass(frozen=True)
class CommitRef:
    """The commit that a call cloned or pushed."""

    repository_id: int
    kind: str
    sha: str
    ref: str


@dataclass(frozen=True)
class Result:
    """What a call came to. With "unknown" a person is asked what happened, and if `held` whether the model may see it.

    `traceback` is for staff, and never goes to the model. `raised_at` is for the log: the type and frames, no message.
    """

    call: str
    status: Literal["succeeded", "failed", "denied", "unknown", "held"]
    text: str
    files: Mapping[str, FileEdit] = field(default_factory=dict)
    patch: Sequence[dict[str, Any]] = ()
    based_on: WorkspaceRef | None = None  # What the changes were made for. Without it, they replace whatever is there.
    media: Sequence[Media] = ()
    caveat: Caveat = ""
    traceback: str = ""
    held: bool = False
    raised_at: str = ""
    commit: CommitRef | None = None
    bulk: bool = False  # Its changes to files get one event, not one each.
    prepared: str = ""  # The file set that its changes make of `based_on`, if that is stored already.
