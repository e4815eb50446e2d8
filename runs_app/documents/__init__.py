"""The text of Word, Excel, PowerPoint and PDF files.

A child process reads them. A small file can unpack to gigabytes or keep a parser busy for hours, which only a
process can be stopped from, and the parsers' memory does not stay in the worker.
"""

import hashlib
import subprocess
import sys
import threading
from collections import OrderedDict
from pathlib import Path

PDF = "application/pdf"
DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
PPTX = "application/vnd.openxmlformats-officedocument.presentationml.presentation"
TYPES = {PDF: "PDF", DOCX: "Word", XLSX: "Excel", PPTX: "PowerPoint"}

SECONDS = 60
CACHED_CHARACTERS = 16_000_000

_SCRIPT = Path(__file__).with_name("convert.py")
_children = threading.BoundedSemaphore(4)
_lock = threading.Lock()
_cache: OrderedDict[bytes, tuple[bool, str]] = OrderedDict()


class Unreadable(ValueError):
    """The message says why a file cannot be given to a model."""


def read(data: bytes, media_type: str, name: str) -> str:
    """A document's text, as Markdown where it has structure. Raises Unreadable."""
    key = hashlib.sha256(data).digest()
    with _lock:
        outcome = _cache.get(key)
    readable, text = outcome = outcome or _convert(data, TYPES[media_type])
    with _lock:
        _cache[key] = outcome
        _cache.move_to_end(key)
        while len(_cache) > 1000 or sum(len(kept) for _, kept in _cache.values()) > CACHED_CHARACTERS:
            _cache.popitem(last=False)
    if not readable:
        raise Unreadable(f"{name} cannot be read as a {TYPES[media_type]} file: {text}")
    return text


def _convert(data: bytes, kind: str) -> tuple[bool, str]:
    """Returns the text, or False and the reason why there is none."""
    command = [sys.executable, "-P", str(_SCRIPT), kind]
    try:
        with _children:
            child = subprocess.run(command, input=data, capture_output=True, timeout=SECONDS, check=False)
    except subprocess.TimeoutExpired:
        return False, f"reading it takes more than {SECONDS} s."
    if child.returncode:
        lines = child.stderr.decode(errors="replace").splitlines()
        return False, lines[-1][:300] if lines else f"its reader ended with code {child.returncode}."
    return True, child.stdout.decode()
