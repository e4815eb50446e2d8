"""Whatever a tool returns or raises, as a result that can be stored."""

import dataclasses
import json
import mimetypes
import traceback
from dataclasses import dataclass, field
from typing import Any

from pydantic_core import to_jsonable_python

from runs_app import media
from runs_app.conf import app_settings
from runs_app.loop.types import CommitRef, Media, Result
from runs_app.tools.context import ToolContext
from runs_app.tools.redaction import redact
from runs_app.tools.registry import ToolError
from sessions_app.text import clean, clip

MAX_FILES = 20
MIN_CHARACTERS = 1000
TRACEBACK_CHARACTERS = 20_000


@dataclass(frozen=True)
class File:
    """An image or a document for the model to look at. A tool returns it alone, or in a list with other values."""

    data: bytes = field(repr=False)
    name: str = ""

    def __post_init__(self) -> None:
        if not isinstance(self.data, bytes | bytearray | memoryview):
            raise TypeError(f"A File holds bytes, not {type(self.data).__name__}.")


@dataclass(frozen=True)
class Committed:
    """What the tools that clone and push return. The commit is stored with the result."""

    text: str
    commit: CommitRef


def returned(call_id: str, value: Any, context: ToolContext) -> Result:
    """Make the result of a tool's return value. Raises ValueError if the tool left a state that is not JSON."""
    if isinstance(value, Committed):
        return dataclasses.replace(returned(call_id, value.text, context), commit=value.commit, bulk=True)
    mixed = isinstance(value, list | tuple) and any(isinstance(item, File) for item in value)
    kept: list[Media] = []
    texts = [
        _add_file(item, kept) if isinstance(item, File) else _as_text(item) for item in (value if mixed else [value])
    ]
    return Result(
        call_id,
        "succeeded",
        storable("\n".join(texts), context.context_window),
        dict(context.files.edits),
        context.state_patch(),
        context.place,
        media=kept,
        caveat=context.caveat,
    )


def raised(call_id: str, error: BaseException) -> Result:
    """Make the result of a failed call, whose changes to files and state are dropped."""
    if isinstance(error, ToolError):
        return Result(call_id, "failed", storable(redact(str(error))))
    trace = clean(clip(redact("".join(traceback.format_exception(error))), TRACEBACK_CHARACTERS))
    place = f"{type(error).__name__}\n{redact(''.join(traceback.format_tb(error.__traceback__)))}".rstrip()
    return Result(call_id, "failed", storable(redact(describe(error))), traceback=trace, raised_at=place)


def describe(error: BaseException) -> str:
    try:
        return f"{type(error).__name__}: {error}".removesuffix(": ")
    except Exception:
        return type(error).__name__


def storable(text: str, window: int | None = None) -> str:
    return clean(clip(text, room(text, window)))


def room(text: str, window: int | None) -> int:
    """How many characters of such a text a result may have: it fills at most a quarter of the model's window."""
    limit: int = app_settings.AGENTSITE_MAX_RESULT_CHARACTERS
    if not window or not (sample := text[:limit]):
        return limit
    size = len(sample.encode(errors="replace"))  # A token is about four bytes, in any script.
    return min(limit, max(window * len(sample) // size, MIN_CHARACTERS))


def _add_file(file: File, kept: list[Media]) -> str:
    """Add the file to `kept` if a model can take it, and return what stands for it in the text."""
    data = bytes(file.data)
    kind = media.media_type(data)
    name = clean(str(file.name))[:1024] or f"file-{len(kept) + 1}{mimetypes.guess_extension(kind) or ''}"
    if kind == media.TEXT:
        return f"[{name}]\n{media.as_text(data, name)}"
    about, limit = f"{name}: {kind}, {len(data):,} bytes", app_settings.AGENTSITE_MAX_ATTACHMENT_BYTES
    if kind == media.BINARY:
        return f"[{about}, not shown: it is neither text, an image nor a document]"
    if len(kept) == MAX_FILES or len(data) + sum(len(each.data) for each in kept) > limit:
        return f"[{about}, not shown: a result may have {MAX_FILES} files, of {limit:,} bytes in all]"
    kept.append(Media(name, kind, data))
    return f"[{about}]"


def _as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    try:
        plain = to_jsonable_python(value, fallback=str)
        # JSON has no NaN or Infinity: read back, they become strings.
        return json.dumps(json.loads(json.dumps(plain), parse_constant=str), ensure_ascii=False)
    except Exception:  # Bytes that are no UTF-8, a circle, an object that cannot describe itself.
        return json.dumps(_safe_repr(value), ensure_ascii=False)


def _safe_repr(value: Any) -> str:
    try:
        return repr(value)
    except Exception:
        return f"<{type(value).__name__}>"
