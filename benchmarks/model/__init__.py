"""A model that does as the last user message says, over OpenAI's chat completions.

The tests' model server checks and keeps every request, which in a long session costs more than the work measured.
"""

import json
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

import httpx2

from tests.support.processes import CHECKOUT, Process, free_port

CUE = "!perform "
STAMP = re.compile(r"\b\d{10}\.\d{4}\b")


@dataclass(frozen=True)
class Play:
    """The model's replies to one message: first `calls` replies that each call `tool`, and then the answer."""

    words: int = 0
    calls: int = 0
    tool: str = "add"
    rate: float = 0  # Words a second; without one there is no pause.
    stamped: bool = False  # Each word is the time at which it was sent.
    width: int = 4  # The letters of any other word.
    paragraph: int = 0  # A blank line follows every so many words.
    gate: str = ""  # The answer stops after its first word, until a POST to /gates/GATE.

    def __str__(self) -> str:
        usual = asdict(Play())
        return CUE + json.dumps({name: value for name, value in asdict(self).items() if value != usual[name]})

    @classmethod
    def read(cls, text: str) -> "Play":
        """Anything may follow the cue. A message without one gets a single word."""
        return cls(**json.JSONDecoder().raw_decode(text, len(CUE))[0]) if text.startswith(CUE) else cls(words=1)


def lags(text: str) -> list[float]:
    """How many seconds ago each stamped word in the text was sent."""
    now = time.time()
    return [now - float(stamp) for stamp in STAMP.findall(text)]


@contextmanager
def serving(folder: Path) -> Iterator[str]:
    """Yields the server's address."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    process = Process([sys.executable, "-m", __name__, port], folder / "model.log", cwd=CHECKOUT)
    try:
        process.wait_ready(lambda: httpx2.get(f"{url}/gates/any", trust_env=False).is_success)
        yield url
    finally:
        process.kill()
