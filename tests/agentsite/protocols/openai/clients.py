"""OpenAI's own client on a test's site, and checks of what it is sent against both descriptions of the protocol."""

import base64
import io
import json

import httpx2
import openai
from openai.types.chat import ChatCompletion, ChatCompletionChunk
from openai.types.responses import Response, ResponseStreamEvent
from openresponses_types import types as specification
from PIL import Image
from pydantic import TypeAdapter

from tests.support.waiting import PATIENCE

CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
TOOLS = [{"type": "function", "name": "weather", "parameters": CITY}]
CHAT_TOOLS = [{"type": "function", "function": {"name": "weather", "parameters": CITY}}]

_EVENT = TypeAdapter(ResponseStreamEvent)
_SPECIFIED = {
    next(iter(shape.model_fields["type"].annotation)).value: shape
    for name, shape in vars(specification).items()
    if name.endswith("StreamingEvent")
}


def connect(api):
    """A client with the token of this user or end user."""
    http = httpx2.Client(trust_env=False)
    return openai.OpenAI(
        base_url=f"{api.url}/openai/v1", api_key=api.token, max_retries=0, timeout=PATIENCE, http_client=http
    )


def user(content):
    return {"role": "user", "content": content}


def assistant(content):
    return {"role": "assistant", "content": content}


def result(asked, output):
    return {"type": "function_call_output", "call_id": asked.call_id, "output": output}


def data_url(data, media_type):
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"


def picture():
    Image.new("RGB", (8, 8), "red").save(png := io.BytesIO(), "PNG")
    return data_url(png.getvalue(), "image/png")


def checked(raw):
    """The response in a raw answer, with its `session` and `run`."""
    specification.ResponseResource.model_validate_json(raw.text)
    return _placed(Response.model_validate_json(raw.text), raw)


def respond(client, said, model="tester", **parameters):
    return checked(client.responses.with_raw_response.create(model=model, input=said, **parameters))


def retrieve(client, response):
    return checked(client.responses.with_raw_response.retrieve(response.id))


def stream(client, said, model="tester", **parameters):
    """All events of a streamed response."""
    with client.responses.with_streaming_response.create(model=model, input=said, stream=True, **parameters) as raw:
        return read_events(raw)


def read_events(raw):
    *lines, last = [line for line in raw.iter_lines() if line and not line.startswith(":")]
    assert last == "data: [DONE]"
    events = []
    for name, data in zip(lines[::2], lines[1::2], strict=True):
        _SPECIFIED[name.removeprefix("event: ")].model_validate_json(data := data.removeprefix("data: "))
        events.append(_EVENT.validate_json(data))
    assert [event.sequence_number for event in events] == list(range(len(events)))
    return events


def deltas(events, kind="output_text"):
    return "".join(event.delta for event in events if event.type == f"response.{kind}.delta")


def chat(client, messages, model="tester", **parameters):
    """A completion, with its `session`, its `run` and its `message` as a client would send it back."""
    raw = client.chat.completions.with_raw_response.create(model=model, messages=messages, **parameters)
    completion = _placed(ChatCompletion.model_validate_json(raw.text), raw)
    completion.message = json.loads(raw.text)["choices"][0]["message"]
    completion.text = completion.message["content"]
    return completion


def chunks(client, messages, model="tester", **parameters):
    streamed = client.chat.completions.create(model=model, messages=messages, stream=True, **parameters)
    return [ChatCompletionChunk.model_validate(chunk.to_dict()) for chunk in streamed]


def joined(streamed):
    return "".join(choice.delta.content or "" for chunk in streamed for choice in chunk.choices)


def _placed(parsed, raw):
    parsed.session, parsed.run = raw.headers["Agentsite-Session"], raw.headers["Agentsite-Run"]
    return parsed
