"""Reading a text file that is too large to hold in memory."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from runs_app import media
from sessions_app.text import decode

STREAMED_BYTES = 8 * 2**20  # A text that is longer is read in parts.
WHOLE_BYTES = 32 * 2**20  # Documents, images and edits need the whole file.
PART_BYTES = 2**20
SAMPLE_BYTES = 2**16

LINE_END = re.compile(r"(?>\r\n|\r|\n)")


class NotText(Exception):
    """The file's start shows that it is no text. If `is_document`, it may be one, or an image."""

    def __init__(self, is_document: bool) -> None:
        self.is_document = is_document


def texts(pieces: Iterator[bytes], encoding: str = "") -> Iterator[str]:
    """Decode a content in parts, each of which ends with a whole line unless that is very long.

    Raises NotText, or LookupError for an unknown encoding. The file's start decides the encoding, and later bytes that
    do not fit it become U+FFFD.
    """
    first = next(pieces, b"")
    sample = first[:SAMPLE_BYTES]
    if sample.startswith(b"PK\x03\x04") or media.media_type(sample) not in (media.TEXT, media.BINARY):
        raise NotText(is_document=True)
    encoding, mark = (encoding, codecs.BOM_UTF8) if encoding else _sniff(sample)
    b" ".decode(encoding, "replace")  # Refuses codecs such as zlib, which give no text.
    return _decoded(chain([first.removeprefix(mark)], pieces), encoding)


def from_line(parts: Iterable[str], start_line: int, length: int) -> tuple[str, int | None]:
    """Return at least `length` characters from the start of a line on; and the file's lines, if it ends before that."""
    text, ended, open_line = "", 0, False
    for part in parts:
        count = part.count("\n") + (part.count("\r") - part.count("\r\n") if "\r" in part else 0)
        if (to_skip := start_line - 1 - ended) <= 0:
            text += part
        elif to_skip <= count:
            text = part[next(islice(LINE_END.finditer(part), to_skip - 1, None)).end() :]
        if len(text) >= length:
            return text, None
        ended, open_line = ended + count, part[-1] not in "\r\n"
    return text, ended + open_line


def _sniff(sample: bytes) -> tuple[str, bytes]:
    """Return the encoding and the byte-order mark. The sample may end in the middle of a character."""
    found = [decoded for cut in range(4) if (decoded := decode(sample[: len(sample) - cut]))]
    if best := min(found, key=lambda decoded: decoded.encoding == "cp1252", default=None):
        return best.encoding, best.mark
    if b"\0" in sample:
        raise NotText(is_document=False)
    return "utf_8", codecs.BOM_UTF8


def _decoded(pieces: Iterable[bytes], encoding: str) -> Iterator[str]:
    decoder, rest = codecs.getincrementaldecoder(encoding)("replace"), ""
    for piece in pieces:
        for at in range(0, len(piece), PART_BYTES):
            rest += decoder.decode(piece[at : at + PART_BYTES])
            # A carriage return at the very end may be half of a line end.
            end = max(rest.rfind("\n"), rest.rfind("\r", 0, -1)) + 1
            if end := end or (len(rest) - 1 if len(rest) > PART_BYTES else 0):
                yield rest[:end]
                rest = rest[end:]
    if rest := rest + decoder.decode(b"", final=True):
        yield rest
