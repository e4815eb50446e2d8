"""Reading a request's body."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pydantic
from ag_ui import core as ag
from django.core.exceptions import ValidationError

from agentsite.protocols import files, histories
from agentsite.protocols.agui.messages import text_of
from runs_app.actions.run_requests import OnBusy, RunRequest
from runs_app.engine.seeding import PastMessage
from runs_app.engine.uploads import Upload
from runs_app.models.runs import ClientTool
from sessions_app.text import clean_json

LONGEST_ID = 1000
MOST_FILES = 100
MOST_JOINED = 100  # Messages of the user in a row.
MOST_SEEDED = MOST_RESUMED = 1000

Said = ag.UserMessage | ag.AssistantMessage | ag.ToolMessage


@dataclass(frozen=True)
class Input:
    """A request. `said` are its messages that belong in a history, and `uploads` their files, by `id()` of each."""

    body: ag.RunAgentInput
    said: list[Said]
    uploads: dict[int, list[Upload]]
    options: RunRequest  # Without an input.

    def files_of(self, messages: Sequence[Said]) -> list[Upload]:
        return [upload for message in messages for upload in self.uploads.get(id(message), [])]

    def as_request(self, messages: Sequence[Said], on_busy: OnBusy) -> RunRequest:
        """Return the one input that the user's newest messages become."""
        if len(messages) > MOST_JOINED or len(attached := self.files_of(messages)) > MOST_FILES:
            raise ValidationError({"messages": f"An input may have {MOST_JOINED} messages and {MOST_FILES} files."})
        return self.options.with_input(joined(messages), attached, on_busy)

    def as_history(self, messages: Sequence[Said]) -> list[PastMessage]:
        """Return messages as a session can be seeded with them. Raises ValidationError for a result without a call."""
        if len(messages) > MOST_SEEDED:
            raise ValidationError({"messages": f"A new or edited history may have {MOST_SEEDED:,} messages."})
        items: list[histories.Item] = []
        for message in messages:
            if isinstance(message, ag.UserMessage):
                items.append(histories.UserText(text_of(message), self.files_of([message])))
            elif isinstance(message, ag.ToolMessage):
                items.append(histories.Result(message.tool_call_id, text_of(message)))
            elif text_of(message).strip() or message.tool_calls:
                items.append(histories.AssistantText(text_of(message)))
                made = message.tool_calls or []
                items += [histories.Call(call.id, call.function.name, call.function.arguments) for call in made]
        try:
            return histories.as_messages(items)
        except ValidationError as error:
            raise ValidationError({"messages": error.messages}) from None


def parse(data: Any) -> Input:
    """Raise ValidationError, naming the field, unless the data are a RunAgentInput that can be honoured."""
    try:
        body = ag.RunAgentInput.model_validate(clean_json(data))
    except pydantic.ValidationError as error:
        causes = error.errors(include_url=False, include_input=False)[:20]
        raise ValidationError({".".join(map(str, cause["loc"])): cause["msg"] for cause in causes}) from None
    except ValueError as error:
        raise ValidationError(f"The body is not plain JSON: {error}.") from None
    named = {"threadId": [body.thread_id], "runId": [body.run_id], "messages": [each.id for each in body.messages]}
    for name, ids in named.items():
        if not all(0 < len(each) <= LONGEST_ID for each in ids):
            raise ValidationError({name: f"An id has from 1 to {LONGEST_ID:,} characters."})
    if len(body.resume or []) > MOST_RESUMED:
        raise ValidationError({"resume": f"It may have {MOST_RESUMED:,} entries."})
    if not isinstance(body.state, dict | None):
        raise ValidationError({"state": "It must be a JSON object."})
    said = [message for message in body.messages if isinstance(message, Said)]
    options = RunRequest("", instructions=_instructions(body), client_tools=[_tool(tool) for tool in body.tools or []])
    return Input(body, said, {id(message): _uploads(message) for message in said}, options)


def joined(messages: Sequence[Said]) -> str:
    """Return the one input that several of a user's messages in a row become."""
    return "\n\n".join(filter(None, map(text_of, messages)))


def _instructions(body: ag.RunAgentInput) -> str:
    texts = [each.content for each in body.messages if isinstance(each, ag.SystemMessage | ag.DeveloperMessage)]
    texts += [": ".join(filter(None, [each.description, each.value])) for each in body.context or []]
    return "\n\n".join(filter(str.strip, texts))


def _tool(tool: ag.Tool) -> ClientTool:
    if not isinstance(tool.parameters, dict | None):
        raise ValidationError({"tools": f"The parameters of {tool.name[:100]} must be a JSON Schema object."})
    parameters = tool.parameters or {"type": "object", "properties": {}}
    return {"name": tool.name, "description": tool.description, "parameters": parameters}


def _uploads(message: Said) -> list[Upload]:
    parts = message.content if isinstance(message.content, list) else []
    media = [part for part in parts if not isinstance(part, ag.TextPart)]
    if media and isinstance(message, ag.ToolMessage):
        raise _refusal(message, "A tool's result may hold only text.")
    if len(media) > MOST_FILES:
        raise _refusal(message, f"A message may have {MOST_FILES} files.")
    return [_upload(message, part) for part in media]


def _upload(message: Said, part: ag.ImagePart | ag.AudioPart | ag.VideoPart | ag.DocumentPart) -> Upload:
    source, name = part.source, part.metadata.get("filename") if isinstance(part.metadata, dict) else None
    if not (isinstance(source, ag.DataSource) or source.value.startswith("data:")):
        raise _refusal(message, f"Send its {part.type} as data: the server fetches no {source.type} source.")
    try:
        return files.upload(source.value, name if isinstance(name, str) else "", source.mime_type or "")
    except ValueError as error:
        raise _refusal(message, str(error)) from None


def _refusal(message: Said, cause: str) -> ValidationError:
    return ValidationError({"messages": f"Message {message.id[:100]}: {cause}"})
