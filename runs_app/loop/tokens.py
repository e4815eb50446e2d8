"""How much of a context window a request fills, without a tokenizer."""

import json
from collections.abc import Sequence

from runs_app.loop.types import Entry, ToolSpec

BYTES_A_TOKEN = 4
MESSAGE_OVERHEAD = 10
CALL_OVERHEAD = 25
IMAGE = 1600
PDF_BYTES_A_TOKEN = 40


def in_text(text: str) -> int:
    return -(-(len(text) if text.isascii() else len(text.encode())) // BYTES_A_TOKEN)


def in_entry(entry: Entry) -> int:
    count = MESSAGE_OVERHEAD + in_text(entry.text) + in_text(entry.thinking)
    for part in entry.parts:
        if part["type"] == "call":
            count += CALL_OVERHEAD + in_text(part["arguments"])
        elif part["type"] == "file" and part["media_type"].startswith("image/"):
            count += IMAGE
        elif part["type"] == "file":
            count += part["size"] // (PDF_BYTES_A_TOKEN if part["media_type"] == "application/pdf" else BYTES_A_TOKEN)
    return count


def in_preamble(instructions: str, tools: Sequence[ToolSpec]) -> int:
    described = (CALL_OVERHEAD + in_text(tool.description + json.dumps(tool.schema)) for tool in tools)
    return in_text(instructions) + sum(described)


def in_request(preamble: int, history: Sequence[Entry], measured_from: int) -> int:
    """The estimate, or more where the provider's own count at a message since `measured_from` says so."""
    total = later = 0
    measured = None
    for entry in reversed(history):
        if measured is None and entry.context_tokens and entry.position >= measured_from:
            measured, later = entry.context_tokens, total
        total += in_entry(entry)
    return max(preamble + total, (measured or 0) + later)
