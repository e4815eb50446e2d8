"""A history as a client sends it, whatever its protocol. Instructions and reasoning are no part of it."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass

from django.core.exceptions import ValidationError

from runs_app.engine.seeding import PastCall, PastMessage
from runs_app.engine.uploads import Upload
from sessions_app import payloads
from sessions_app.text import clean


@dataclass(frozen=True)
class UserText:
    text: str
    files: Sequence[Upload] = ()


@dataclass(frozen=True)
class AssistantText:
    text: str


@dataclass(frozen=True)
class Call:
    id: str
    name: str
    arguments: str


@dataclass(frozen=True)
class Result:
    call_id: str
    text: str


Item = UserText | AssistantText | Call | Result


def digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


def digests(start: str, items: Sequence[Item]) -> list[str]:
    """Return a running digest for each length of the history, from none of it to all.

    Results that follow one another may come in any order: clients add them as their parallel calls finish.
    """
    found, before, results = [start], start, 0
    for item in items:
        essence = _essence(item)
        if isinstance(item, Result):
            results += int(digest(*essence), 16)
            found.append(digest(before, results))
        else:
            before, results = digest(found[-1], *essence) if essence else found[-1], 0
            found.append(before)
    return found


def squeeze(text: str) -> str:
    """Leave out all white space: clients trim answers, and join them in ways of their own."""
    return "".join(clean(text).split())


def split_input(items: Sequence[Item]) -> tuple[Sequence[Item], UserText | None]:
    """Take the user's messages off the end, and join them into one input."""
    said: list[UserText] = []
    for item in reversed(items):
        if not isinstance(item, UserText):
            break
        said.append(item)
    if not said:
        return items, None
    said.reverse()
    text = "\n\n".join(each.text for each in said if each.text)
    return items[: -len(said)], UserText(text, [file for each in said for file in each.files])


def as_messages(items: Sequence[Item]) -> list[PastMessage]:
    """Return the items as a session can be seeded with them. Raises ValidationError for a result without a call."""
    messages: list[PastMessage] = []
    unanswered: dict[str, PastCall] = {}
    previous: Item | None = None
    for item in items:
        match item:
            case UserText():
                messages.append({"role": "user", "text": item.text, "files": item.files})
            case AssistantText():
                messages.append({"role": "assistant", "text": item.text})
            case Call():
                if not isinstance(previous, AssistantText | Call):
                    messages.append({"role": "assistant", "text": ""})
                unanswered[item.id] = {"name": item.name, "arguments": item.arguments, "result": None}
                messages[-1]["calls"] = [*messages[-1].get("calls", ()), unanswered[item.id]]
            case Result() if item.call_id in unanswered:
                unanswered.pop(item.call_id)["result"] = item.text
            case Result():
                raise ValidationError({"input": f"No call with the id {item.call_id[:100]!r} waits for a result."})
        previous = item
    return messages


def _essence(item: Item) -> tuple[object, ...]:
    match item:
        case UserText():
            return "user", item.text.strip(), [hashlib.sha256(file.data).hexdigest() for file in item.files]
        case AssistantText():
            return ("assistant", text) if (text := squeeze(item.text)) else ()
        case Call():
            return "call", item.id, item.name, payloads.arguments(item.arguments)
        case Result():
            return "result", item.call_id, item.text.strip()
