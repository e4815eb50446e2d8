"""What the real services refuse, checked on a form of the history that all protocols share."""

import base64
import hashlib
import json
import re
from dataclasses import dataclass, field


class Refusal(Exception):
    def __init__(self, message, status=400, *, code=None, retry_after=None):
        super().__init__(message)
        self.status, self.code, self.retry_after = status, code, retry_after


@dataclass
class Call:
    id: str
    name: str
    arguments: object


@dataclass
class Message:
    role: str  # "system", "user" or "assistant"; results come from the user.
    texts: list[str] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    results: list[str] = field(default_factory=list)  # The ids of the calls answered.


@dataclass
class History:
    messages: list[Message]
    tools: list[str]


def check_history(history, protocol):
    require(any(message.role != "system" for message in history.messages), "At least one message is required.")
    require(len(set(history.tools)) == len(history.tools), "Tool names must be unique.")
    calls = [call for message in history.messages for call in message.calls]
    for name in history.tools + [call.name for call in calls]:
        require(re.fullmatch(protocol.TOOL_NAME, name), f"Tool name {name!r} does not match {protocol.TOOL_NAME}.")
    used = set()
    for call in calls:
        require(re.fullmatch(protocol.CALL_ID, call.id), f"Call id {call.id!r} does not match {protocol.CALL_ID}.")
        require(call.id not in used, f"Call id {call.id!r} is used twice.")
        require(isinstance(call.arguments, dict), f"The arguments of {call.id!r} are not an object.")
        used.add(call.id)
    unanswered = set()
    for message in history.messages:
        for call_id in message.results:
            require(call_id in unanswered, f"Result {call_id!r} has no open call before it.")
            unanswered.remove(call_id)
        if message.texts or not message.results:
            require(not unanswered, f"No result follows the calls {sorted(unanswered)}.")
        if message.role == "assistant":
            require(message.calls or "".join(message.texts).strip(), "An assistant message is empty.")
        unanswered.update(call.id for call in message.calls)
    require(not unanswered, f"No result follows the calls {sorted(unanswered)}.")


def require(condition, message):
    if not condition:
        raise Refusal(message)


def parse_object(text, what):
    """Strict JSON: an object, with no NaN and no lone surrogate."""
    try:
        value = json.loads(text)
        json.dumps(value, ensure_ascii=False, allow_nan=False).encode()
    except (TypeError, ValueError) as error:
        raise Refusal(f"{what} is not valid JSON: {error!s}") from error
    require(isinstance(value, dict), f"{what} is not an object.")
    return value


def texts_of(content):
    """The texts in a content field that is a string, a list of blocks, or absent."""
    return [content] if isinstance(content, str) else [block["text"] for block in content or [] if "text" in block]


def sign(protocol_name, subject=""):
    """A signature that no other protocol accepts. Its base64 is the same in the plain and the URL-safe alphabet."""
    digest = hashlib.sha256(ascii((protocol_name, subject)).encode()).hexdigest()
    return base64.b64encode(digest[:24].encode()).decode()
