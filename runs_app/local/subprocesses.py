"""Start the scripts in `scripts/` as child processes that speak JSON lines over pipes.

A script exits when its standard input closes, which also happens when this process is killed.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

Frame = dict[str, Any]

_ALWAYS_INHERITED = ("PATH", "HOME", "USERPROFILE", "SYSTEMROOT", "TMPDIR", "LANG", "PYTHONPATH", "LD_LIBRARY_PATH")


def spawn(
    script: str, argument: str, *, inherit: tuple[str, ...], defaults: Mapping[str, str]
) -> subprocess.Popen[bytes]:
    """Of our environment, which holds API keys, the child sees the basics and the names that start with `inherit`."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name in _ALWAYS_INHERITED or name.upper().startswith(inherit)
    }
    return subprocess.Popen(
        [sys.executable, "-P", Path(__file__).with_name("scripts") / script, argument],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={**defaults, **inherited},
        start_new_session=True,  # A Ctrl-C is for the server, which still needs the child while it drains.
    )


def frames(child: subprocess.Popen[bytes]) -> Iterator[Frame]:
    """What the child says, until it exits."""
    assert child.stdout
    with child.stdout:
        for line in child.stdout:
            if line.endswith(b"\n"):  # A killed child may leave half a line.
                yield json.loads(line)


def ending(child: subprocess.Popen[bytes]) -> str:
    """Wait for the child, and say how it ended."""
    status = child.wait()
    return f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
