"""Writing others' text so that it cannot steer a terminal, and reading what a person types."""

import json
import os
import re
import select
import sys
import termios
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from sessions_app.text import ESCAPES

POLL_SECONDS = 1

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_UNFINISHED_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*|[\]P^_][^\x07\x1b\n]*\x1b?|[ -/]*)\Z")


def printable(text: str) -> str:
    """Drop escape sequences, and all control characters but newline and tab."""
    return _CONTROLS.sub("", ESCAPES.sub("", text))


def settled(text: str) -> str:
    """Return the part of a growing text that lies before an escape sequence whose end is still to come."""
    return _UNFINISHED_ESCAPE.sub("", text)


def literal(value: Any) -> str:
    """Spell a value as JSON on one line, with every invisible character as its code."""
    text = json.dumps(value, ensure_ascii=False)
    return text if text.isprintable() else "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in text)


def note(text: str) -> None:
    """Write to standard error. If that is closed, the answer is still wanted."""
    if sys.stderr:
        try:
            print(printable(text), file=sys.stderr, flush=True)
        except OSError:
            discard(sys.stderr.fileno())


def discard(descriptor: int) -> None:
    """Send what is still buffered for a closed pipe nowhere, or Python would complain as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


class Keyboard:
    """The terminal at which a person types. They are asked there, wherever standard error goes."""

    def __init__(self, descriptor: int, screen: int) -> None:
        self._descriptor, self._screen = descriptor, screen

    @classmethod
    def find(cls, *, stdin_is_used: bool) -> "Keyboard | None":
        """Return None unless a person can both see a prompt and type."""
        with suppress(OSError):
            if os.isatty(0):
                return cls(0, 2 if os.isatty(2) else os.open(os.ttyname(0), os.O_WRONLY | os.O_NOCTTY))
            if stdin_is_used and os.isatty(2):
                return cls(os.open("/dev/tty", os.O_RDONLY), 2)
        return None

    def tell(self, text: str, end: str = "\n") -> None:
        with suppress(OSError), open(self._screen, "w", errors="backslashreplace", closefd=False) as screen:
            screen.write(printable(text) + end)

    def ask(self, prompt: str, still_wanted: Callable[[], bool]) -> str | None:
        """Return a line, or None once it is no longer wanted. Raises EOFError."""
        self.tell(prompt, end="")
        line = b""
        try:
            while not line.endswith(b"\n"):
                if select.select([self._descriptor], [], [], POLL_SECONDS)[0]:
                    if not (typed := os.read(self._descriptor, 65536)):
                        raise EOFError
                    line += typed
                elif not still_wanted():
                    return None
            return line.decode(errors="replace").strip()
        except OSError:
            raise EOFError from None
        finally:
            if not line.endswith(b"\n"):
                self.tell("")
            with suppress(termios.error):  # What was typed for this prompt must not answer the next.
                termios.tcflush(self._descriptor, termios.TCIFLUSH)
