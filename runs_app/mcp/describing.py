"""What a server sent: a result for the model, or the shape of a reply that makes no sense."""

import base64
import binascii
import json
from itertools import islice
from typing import Any

import mcp_types as types

from runs_app.tools import File

_KINDS = {str: "string", bool: "boolean", int: "number", float: "number", type(None): "null"}


def result(reply: types.CallToolResult) -> tuple[str, list[File]]:
    """Return a result's text and its files. Structured content joins the text, unless it only repeats it."""
    pieces = [_block(block) for block in reply.content]
    texts = [piece for piece in pieces if isinstance(piece, str)]
    if (data := reply.structured_content) is not None and not _repeats(data, texts):
        texts.append(json.dumps(data, ensure_ascii=False))
    return "\n".join(texts), [piece for piece in pieces if isinstance(piece, File)]


def shape(value: Any, depth: int = 3) -> str:
    """Keys and types without the values, which may be private."""
    match value:
        case dict() if depth:
            return "{" + ", ".join(f"{key}: {shape(item, depth - 1)}" for key, item in islice(value.items(), 10)) + "}"
        case list() if depth:
            return "[" + ", ".join(dict.fromkeys(shape(item, depth - 1) for item in value[:3])) + "]"
    return _KINDS.get(type(value), "…")


def _repeats(data: Any, texts: list[str]) -> bool:
    """The Python SDK wraps a value that is no object as `result`, and sends a list as one text for each item."""
    value = data["result"] if isinstance(data, dict) and data.keys() == {"result"} else data
    if any(_says(text, data) or _says(text, value) for text in texts):
        return True
    return isinstance(value, list) and 0 < len(value) == len(texts) and all(map(_says, texts, value))


def _says(text: str, value: Any) -> bool:
    try:
        return bool(text == value or json.loads(text) == value)
    except (ValueError, RecursionError):
        return False


def _block(block: types.ContentBlock) -> str | File:
    match block:
        case types.TextContent():
            return block.text
        case types.ImageContent():
            return _file(block.data, "")
        case types.AudioContent():
            return f"[audio: {block.mime_type}, {len(block.data.rstrip('=')) * 3 // 4:,} bytes, not shown]"
        case types.ResourceLink():
            return f"[link to {block.name}: {block.uri}] {block.description or ''}".rstrip()
    resource = block.resource
    if isinstance(resource, types.TextResourceContents):
        return f"[resource {resource.uri}]\n{resource.text}"
    return _file(resource.blob, str(resource.uri).rpartition("/")[2])


def _file(encoded: str, name: str) -> str | File:
    try:
        return File(base64.b64decode(encoded), name)
    except (binascii.Error, ValueError):
        return "[a file that is not valid base64]"
