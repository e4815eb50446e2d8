"""Run a command until it exits or its standard input closes, then end the whole process group.

A killed worker cannot stop its servers, and not every server exits when its input does. This script leads the
group, and shares the server's pipes without reading or writing them.
"""

import os
import select
import signal
import subprocess
import sys
import threading
import time

GRACE_SECONDS = 1
POLL_SECONDS = 0.1


def main(command: list[str]) -> None:
    signal.signal(signal.SIGTERM, lambda *_: None)  # Unlike SIG_IGN, a handler is not inherited.
    threading.Thread(target=_end_with_input, daemon=True).start()
    try:
        status = subprocess.call(command)
        if status > 0:
            print(f"{command[0]} exited with status {status}.", file=sys.stderr, flush=True)
    except OSError as error:
        print(f"{command[0]} cannot be started: {error.strerror}.", file=sys.stderr, flush=True)
    finally:
        os.killpg(os.getpid(), signal.SIGKILL)


def _end_with_input() -> None:
    """Asks for POLLIN too, without which macOS reports no hang-up. Unread input then wakes it, hence the pause."""
    hangup = select.poll()
    hangup.register(sys.stdin, select.POLLIN | select.POLLHUP)
    while not any(events & ~select.POLLIN for _, events in hangup.poll()):
        time.sleep(POLL_SECONDS)
    for ending in (signal.SIGTERM, signal.SIGKILL):
        time.sleep(GRACE_SECONDS)
        os.killpg(os.getpid(), ending)


if __name__ == "__main__":
    main(sys.argv[1:])
