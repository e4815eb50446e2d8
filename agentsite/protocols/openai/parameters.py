"""What the requests of both protocols have in common, and reading JSON with errors that name the parameter."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar, Self

import pydantic
from pydantic import BaseModel, ConfigDict, Field

from agentsite.protocols import files
from agentsite.protocols.histories import Item
from agentsite.protocols.openai import errors
from runs_app.actions.runs import RunRequest
from runs_app.engine.uploads import Upload
from runs_app.models.runs import ClientTool
from sessions_app.models.session import LONGEST_END_USER

Json = dict[str, Any]
EndUserName = Annotated[str, Field(max_length=LONGEST_END_USER)]
Metadata = dict[Annotated[str, Field(max_length=64)], Annotated[str, Field(max_length=512)]]

MOST_ITEMS, MOST_FILES = 10_000, 100


class Shape(BaseModel):
    """An object inside a request. Clients send back all that they were given, so unknown keys are passed over."""

    model_config = ConfigDict(strict=True)

    @classmethod
    def read(cls, value: object, path: str = "") -> Self:
        """A null counts as a key that was left out. Raises Failure."""
        if not isinstance(value, dict):
            raise errors.invalid(path, "It must be an object.")
        try:
            return cls.model_validate({name: each for name, each in value.items() if each is not None})
        except pydantic.ValidationError as error:
            first = error.errors()[0]
            param = f"{path}.{first['loc'][0]}".lstrip(".")
            if first["type"] == "extra_forbidden":
                raise errors.unsupported(param) from None
            raise errors.invalid(param, f"{first['msg']}.") from None


class Typed(Shape):
    type: str


class Function(Shape):
    name: str
    description: str = ""
    parameters: Json = {}
    strict: bool | None = None

    def tool(self) -> ClientTool:
        parameters = self.parameters or {"type": "object", "properties": {}}
        return {"name": self.name, "description": self.description, "parameters": parameters}


class SchemaFormat(Shape):
    name: str = "output"
    description: str | None = None
    definition: Json = Field(alias="schema")
    strict: bool = False

    def output_schema(self) -> Json:
        return {"description": self.description} | self.definition if self.description else self.definition


@dataclass
class Conversation:
    """A request's messages: its history, and the texts of its system and developer messages."""

    items: list[Item] = field(default_factory=list)
    instructions: list[str] = field(default_factory=list)


class Body(Shape):
    """`ONLY` has the parameters that are taken only with these values, which ask for nothing."""

    model_config = ConfigDict(extra="forbid")
    ONLY: ClassVar[Mapping[str, Sequence[object]]] = {"top_logprobs": [0], "service_tier": ["auto", "default"]}

    model: str
    stream: bool = False
    stream_options: Json = {}
    tools: list[Any] = []
    tool_choice: str | Json = "auto"
    parallel_tool_calls: bool = True
    temperature: float | None = None
    top_p: float | None = None
    top_k: int | None = None
    presence_penalty: float | None = None
    frequency_penalty: float | None = None
    user: EndUserName = ""
    safety_identifier: EndUserName = ""
    metadata: Annotated[Metadata, Field(max_length=16)] = {}
    store: bool = True
    # Hints for a provider's cache, which the agent's own settings govern.
    prompt_cache_key: str | None = None
    prompt_cache_retention: str | None = None
    prompt_cache_options: Json = {}

    @classmethod
    def read_request(cls, data: Json) -> Self:
        for name, allowed in cls.ONLY.items():
            require_among(name, data.get(name), allowed)
        body = cls.read({name: value for name, value in data.items() if name not in cls.ONLY})
        require_among("tool_choice", body.tool_choice, ["auto", "none"])
        return body

    @property
    def end_user(self) -> str:
        return self.user.strip() or self.safety_identifier.strip()

    def run_request(
        self, instructions: Collection[str], functions: Sequence[Function], schema: Json | None, **settings: Any
    ) -> RunRequest:
        shared = ("temperature", "top_p", "top_k", "presence_penalty", "frequency_penalty")
        settings |= {name: getattr(self, name) for name in shared}
        settings["parallel_tool_calls"] = None if self.parallel_tool_calls else False
        if settings["thinking"] == "none":
            settings["thinking"] = False
        return RunRequest(
            "",
            instructions="\n\n".join(text for text in instructions if text.strip()),
            client_tools=[function.tool() for function in functions] if self.tool_choice == "auto" else [],
            output_schema=schema,
            settings={name: value for name, value in settings.items() if value is not None},
        )


def require_among(param: str, value: object, allowed: Sequence[object]) -> None:
    if value is not None and value not in allowed:
        choices = " or ".join(pydantic.TypeAdapter(Any).dump_json(each).decode() for each in allowed)
        raise errors.unsupported(param, f"This server does not support {str(value)[:100]}, only {choices}.")


def kind_of(value: object, path: str, allowed: Sequence[str]) -> str:
    """Return an object's `type`. Raises Failure unless it is one of these."""
    require_among(f"{path}.type", kind := Typed.read(value, path).type, allowed)
    return kind


def upload(param: str, data: str | None, name: str = "") -> Upload:
    if data is None:
        raise errors.invalid(param, "Field required.")
    try:
        return files.upload(data, name)
    except ValueError as error:
        raise errors.invalid(param, str(error)) from None


def require_inline(path: str, **references: str | None) -> None:
    for name, value in references.items():
        if value:
            raise errors.unsupported(f"{path}.{name}", "This server keeps and fetches no files. Send a data URL.")
