"""What `dump`, `apply` and `eval` share: their connection, their output and their way of failing."""

import sys
from collections.abc import Callable
from contextlib import closing

from agentsite.client import terminal
from agentsite.client.site import Failure, Site


def run(work: Callable[[Site], int], report: Callable[[str], None] = terminal.note) -> int:
    """Call `work` with the site of the environment, and return the exit code. `report` is told of outages."""
    try:
        with closing(Site.from_environment(report)) as site:
            return work(site)
    except Failure as failure:
        terminal.note(f"agentsite: {failure}")
    except KeyboardInterrupt:
        terminal.note("agentsite: Interrupted.")
    return 1


def write(text: str) -> None:
    """Write to standard output in UTF-8, whatever the locale, and without what could steer a terminal."""
    try:
        sys.stdout.buffer.write(terminal.printable(text).encode(errors="replace"))
        sys.stdout.buffer.flush()
    except OSError as error:
        terminal.discard(sys.stdout.fileno())
        raise Failure(f"The output cannot be written: {error.strerror}.") from None


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
