"""Reading what a command prints."""

import codecs
import os
import re
import selectors
import time
from collections.abc import Callable

from runs_app.conf import app_settings
from runs_app.sandbox.masking import Secrets
from sessions_app.text import ESCAPES, plain

TICK = 0.05
UNFINISHED_ESCAPE = re.compile(r"\x1b(\[[0-?]{0,200}[ -/]{0,8}|[\]P^_][^\x07\x1b\n]{0,2000}\x1b?|[ -/]{1,8})?\Z")


class Output:
    """All that a command printed. It is shown a tick's worth at a time, without colours and with secrets masked."""

    def __init__(self, pipe: int, show: Callable[[str], None], secrets: Secrets) -> None:
        self.size = 0
        self._pipe, self._show, self._secrets = pipe, show, secrets
        self._pieces: list[str] = []
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._open = True
        self._unshown = ""
        self._undecided = ""  # It may be the start of a secret.

    def gather(self) -> None:
        data, until = bytearray(), time.monotonic() + TICK
        room = app_settings.AGENTSITE_SHELL_OUTPUT_BYTES + 1 - self.size
        with selectors.PollSelector() as selector:
            selector.register(self._pipe, selectors.EVENT_READ)
            while len(data) < room and selector.select(until - time.monotonic()):
                data += (chunk := os.read(self._pipe, min(2**20, room - len(data))))
                self._open = bool(chunk)
                if not chunk or time.monotonic() > until:
                    break
        self.size += len(data)
        if text := self._decoder.decode(data):
            self._pieces.append(text)
            text = self._unshown + text
            self._unshown = match[0] if (match := UNFINISHED_ESCAPE.search(text)) else ""
            text = self._undecided + ESCAPES.sub("", text.removesuffix(self._unshown))
            masked, self._undecided = self._secrets.mask_so_far(text)
            self._show(masked)
        if not self._open:
            time.sleep(TICK / 10)  # A closed pipe is always ready, and the command may run on.

    def finish(self, *, cut: bool) -> str:
        """Show what was held back, and return the whole as a terminal would leave it. `cut` says that more was due."""
        if self._undecided:
            self._show(self._secrets.mask(self._undecided, cut=cut))
        text = "".join(self._pieces) + self._decoder.decode(b"", final=not cut)
        return self._secrets.mask(plain(text), cut=cut)
