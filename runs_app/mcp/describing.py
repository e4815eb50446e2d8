"""What a server sent, as text: a result for the model, or the shape of a reply that makes no sense."""

import json
from itertools import islice
from typing import Any

import mcp_types as types

_KINDS = {str: "string", bool: "boolean", int: "number", float: "number", type(None): "null"}


def result(reply: types.CallToolResult) -> str:
    """Structured content is meant to repeat the text, so it is given only where there is none."""
    pieces = [_block(block) for block in reply.content]
    if reply.structured_content is not None and not any(block.type == "text" for block in reply.content):
        pieces.append(json.dumps(reply.structured_content, ensure_ascii=False))
    return "\n".join(pieces)


def shape(value: Any, depth: int = 3) -> str:
    """Keys and types without the values, which may be private."""
    match value:
        case dict() if depth:
            return "{" + ", ".join(f"{key}: {shape(item, depth - 1)}" for key, item in islice(value.items(), 10)) + "}"
        case list() if depth:
            return "[" + ", ".join(dict.fromkeys(shape(item, depth - 1) for item in value[:3])) + "]"
    return _KINDS.get(type(value), "…")


def _block(block: types.ContentBlock) -> str:
    match block:
        case types.TextContent():
            return block.text
        case types.ImageContent() | types.AudioContent():
            return f"[{block.type}: {block.mime_type}, {_size(block.data)}, not shown]"
        case types.ResourceLink():
            return f"[link to {block.name}: {block.uri}] {block.description or ''}".rstrip()
    resource = block.resource
    if isinstance(resource, types.TextResourceContents):
        return f"[resource {resource.uri}]\n{resource.text}"
    return f"[resource {resource.uri}: {resource.mime_type or 'binary'}, {_size(resource.blob)}, not shown]"


def _size(base64: str) -> str:
    return f"{len(base64.rstrip('=')) * 3 // 4:,} bytes"
