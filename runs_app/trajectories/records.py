"""The lines of a trajectory. Every later version of Agentsite reads every earlier version of these."""

from datetime import UTC, datetime
from typing import Annotated, Any, Final, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, FailFast, Field, TypeAdapter, ValidationError

FORMAT: Final = "agentsite.trajectory"
VERSIONS = (1, 2)  # 2 adds links, empty folders and pieces. An export that has none of them is of version 1.

LONGEST_USERNAME = 150

Count = Annotated[int, Field(ge=0, le=10**15)]
Digest = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
Name = Annotated[str, Field(max_length=100)]
Word = Annotated[str, Field(pattern=r"^[a-z_]*$", max_length=20)]
Moment = Annotated[AwareDatetime, Field(ge=datetime(1970, 1, 1, tzinfo=UTC), lt=datetime(9000, 1, 1, tzinfo=UTC))]
Status = Literal["completed", "failed", "cancelled"]


class Part(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class Header(Part):
    type: Literal["header"] = "header"
    format: Literal["agentsite.trajectory"]
    version: int
    session: str = ""
    title: Annotated[str, Field(max_length=200)] = ""
    agent: str = ""
    model: str = ""
    metadata: dict[str, Any] = {}
    ignore_rules: bool = False
    end_user: Annotated[str, Field(max_length=200)] = ""
    context: dict[str, Any] = {}
    instructions: str = ""


class Piece(Part):
    """A stretch of a large content. Its other pieces follow, and then the content's line."""

    type: Literal["piece"] = "piece"
    base64: str


class Content(Part):
    """Bytes, before the first line that names them. After pieces, it has the last stretch and the digest of all."""

    type: Literal["content"] = "content"
    digest: Digest
    base64: str


class Usage(Part):
    input_tokens: Count = 0
    output_tokens: Count = 0
    cost: Annotated[float, Field(ge=0)] | None = None


class CallRecord(Part):
    id: str
    name: Annotated[str, Field(max_length=200)]
    arguments: str


class Attachment(Part):
    path: str
    digest: Digest
    media_type: Annotated[str, Field(pattern=r"^[a-z]+/[a-z0-9.+-]+$", max_length=100)]


class Ending(Part):
    """How a run ended."""

    status: Status
    end_reason: Word
    detail: str = ""
    goal_reached: bool | None = None
    mode: Literal["chat", "goal", "compact", "clone", "push"] = "chat"
    output_json: Any = None


class Decision(Part):
    """A decision on a call.

    `by` is a user's name on the site where it was made. There is none if the wait expired or the user is gone.
    """

    decision: Literal["approve", "deny", "answer"]
    waiting_for: Word
    by: Annotated[str, Field(max_length=LONGEST_USERNAME)] | None = None
    by_end_user: bool = False
    note: str = ""
    at: Moment


class CallOutcome(Part):
    """What a call's result does not tell."""

    caveat: Word = ""
    output: str = ""
    decisions: Annotated[list[Decision], FailFast()] = []


class Outcomes(Part):
    """The ending of the run that stopped at a snapshot, and its calls that have an outcome to tell, by id."""

    ending: Ending | None = None
    calls: Annotated[dict[str, CallOutcome], FailFast()] = {}


class Message(Part):
    role: Literal["user", "assistant", "tool"]
    text: str
    thinking: str = ""
    tool_calls: Annotated[list[CallRecord], FailFast()] = []
    attachments: Annotated[list[Attachment], FailFast()] = []
    tool_call: str = ""
    outcome: Literal["", "succeeded", "failed", "denied", "cancelled"] = ""
    duration_ms: Count | None = None
    interrupted: bool = False
    automatic: bool = False
    author: Annotated[str | None, Field(max_length=LONGEST_USERNAME, exclude_if=lambda name: name is None)] = None


class File(Part):
    """A `link`'s content is its target. An empty folder has an empty content, and a path that ends with a slash."""

    digest: Digest
    executable: bool = False
    link: Annotated[bool, Field(exclude_if=lambda link: not link)] = False


class SummaryRecord(Part):
    """A summary, which stands for this many messages from the start."""

    text: str
    messages: Annotated[int, Field(gt=0)]


class Step(Part):
    """A snapshot without a turn: an input, or an upload. `files` holds what changed, `state` all, if it did."""

    type: Literal["input"] = "input"
    at: Moment
    messages: Annotated[list[Message], FailFast()] = []
    files: Annotated[dict[str, File | None], FailFast()] = {}
    state: dict[str, Any] | None = None
    outcomes: Outcomes = Outcomes()

    def contents(self) -> list[tuple[str, str]]:
        """The path and the digest of each file that it writes or attaches."""
        written = [(path, file.digest) for path, file in self.files.items() if file]
        return written + [(each.path, each.digest) for message in self.messages for each in message.attachments]


class Turn(Step):
    type: Literal["turn"] = "turn"  # type: ignore[assignment]
    status: Status
    error: str = ""
    index: Annotated[int, Field(ge=0, le=10**9)]
    model: Name
    agent: Name
    agent_version: Annotated[int | None, Field(ge=1, lt=2**31, exclude_if=lambda number: number is None)] = None
    finish_reason: Annotated[str, Field(max_length=20)] = ""
    usage: Usage
    first_token_ms: Count | None = None
    duration_ms: Count | None = None
    summary: SummaryRecord | None = None


class Totals(Usage):
    turns: Count
    messages: Count


class Footer(Part):
    """The last line. `outcome`, `end_reason` and `error` are those of the branch's last run, if it has one."""

    type: Literal["footer"] = "footer"
    outcome: str | None
    end_reason: str | None = None
    error: str | None = None
    totals: Totals

    def ending(self) -> Ending | None:
        """The ending of the last run, or None if it had not ended."""
        try:
            return Ending.model_validate(
                {"status": self.outcome, "end_reason": self.end_reason, "detail": self.error or ""}
            )
        except ValidationError:
            return None


Record = Header | Piece | Content | Step | Turn | Footer
RECORD: TypeAdapter[Record] = TypeAdapter(Annotated[Record, Field(discriminator="type")])
