"""The one place that makes outside bytes, text and JSON safe for every database and provider."""

import codecs
import json
import math
import re
from itertools import islice
from typing import Any, NamedTuple, NoReturn

from sessions_app.errors import TooLarge

MAX_DEPTH = 100
MAX_VALUES = 1_000_000

# In order of preference. Offered more code pages, the library takes short Western texts for Baltic or Japanese.
ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252"]

_MARKS = {
    codecs.BOM_UTF8: "utf_8",
    codecs.BOM_UTF32_LE: "utf_32_le",
    codecs.BOM_UTF32_BE: "utf_32_be",
    codecs.BOM_UTF16_LE: "utf_16_le",
    codecs.BOM_UTF16_BE: "utf_16_be",
}
# Control sequences such as colours, strings such as window titles and links, and the two-character escapes.
ESCAPES = re.compile(r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|[\]P^_][^\x07\x1b\n]*+(?:\x07|\x1b\\)?|[ -/]*+[0-~])")

_VALUE = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[{]|[^\s"\[\]{},:]+')


class Decoded(NamedTuple):
    """A file's text, without its byte-order mark, and how it was written."""

    text: str
    encoding: str
    mark: bytes = b""

    def encode(self, text: str) -> bytes:
        """Write another text in the same way. Raises UnicodeEncodeError if the encoding lacks a character of it."""
        return self.mark + text.encode(self.encoding, "surrogateescape")


def decode(data: bytes) -> Decoded | None:
    """Read UTF-8, UTF-16 or UTF-32 with a byte-order mark, or Windows-1252. Returns None for binary data."""
    from charset_normalizer import from_bytes  # noqa: PLC0415 - many processes never read a file

    # No threshold: valid UTF-8 is UTF-8, however many symbols it holds.
    allowed = ["utf_8"] if data.startswith(codecs.BOM_UTF8) else ENCODINGS
    matches = from_bytes(data, cp_isolation=allowed, threshold=math.inf, preemptive_behaviour=False)
    match = min(matches, key=lambda match: ENCODINGS.index(match.encoding), default=None)
    if match is None or "\0" in str(match) or (match.encoding == "cp1252" and match.chaos > 1):
        return None
    mark = next(filter(data.startswith, _MARKS)) if match.bom else b""
    return Decoded(str(match), _MARKS.get(mark, match.encoding), mark)


def clean(text: str) -> str:
    """Join surrogate pairs, and put U+FFFD in the place of NUL and of half a pair."""
    if not text.isascii():
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text.replace("\0", "\ufffd")


def plain(output: str) -> str:
    """A program's output without its colour codes, and with only the last state of each line that it redrew."""
    output = ESCAPES.sub("", output.replace("\x1b[1G", "\r").replace("\x1b[G", "\r"))
    if "\r" in output:
        states = (reversed(line.split("\r")) for line in output.split("\n"))
        output = "\n".join(next(filter(str.strip, line), "") for line in states)
    return re.sub(r"[^\n\x08]?\x08", "", output) if "\b" in output else output


def clean_json(value: Any, depth: int = 0) -> Any:
    """Clean every string in a JSON value. Raises ValueError for anything that JSON cannot hold."""
    if isinstance(value, dict | list | tuple) and depth >= MAX_DEPTH:
        raise ValueError(f"nested deeper than {MAX_DEPTH} levels")
    match value:
        case str():
            return clean(value)
        case dict():
            return {clean(str(key)): clean_json(item, depth + 1) for key, item in value.items()}
        case list() | tuple():
            return [clean_json(item, depth + 1) for item in value]
        case float() if not math.isfinite(value):
            _refuse_constant(str(value))
        case None | int() | float():
            return value
    raise ValueError(f"a {type(value).__name__} is not JSON")


def parse_json(text: str) -> Any:
    """Values are counted before they are built, since `{},` is three bytes of text and seventy of memory."""
    if len(text) > MAX_VALUES and any(islice(_VALUE.finditer(text), MAX_VALUES, None)):
        raise TooLarge("too_many_values", f"The JSON has more than {MAX_VALUES:,} keys and values.")
    return json.loads(text)


def parse_arguments(raw: str) -> dict[str, Any]:
    """Read a tool call's argument text. Raises ValueError unless it is blank or a JSON object, perhaps in quotes."""
    try:
        arguments = json.loads(raw.strip() or "{}", parse_constant=_refuse_constant)
        if isinstance(arguments, str) and arguments.lstrip().startswith("{"):
            arguments = json.loads(arguments, parse_constant=_refuse_constant)
        arguments = clean_json(arguments)
    except RecursionError:
        raise ValueError(f"nested deeper than {MAX_DEPTH} levels") from None
    if not isinstance(arguments, dict):
        raise ValueError("not a JSON object")
    return arguments


def clip(text: str, limit: int) -> str:
    """Keep the start and the end of a text that is too long, with a note between them."""
    if len(text) <= limit:
        return text
    tail = limit // 4
    note = f"\n[truncated: {len(text) - limit:,} of {len(text):,} characters are left out here]\n"
    return text[: limit - tail] + note + text[len(text) - tail :]


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON number")


def dollars(cost: float) -> str:
    if 0 < cost < 0.0001:
        return "<$0.0001"
    return f"${cost:.4f}" if 0 < cost < 1 else f"${cost:,.2f}"
