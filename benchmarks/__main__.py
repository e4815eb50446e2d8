"""Measure Agentsite against its peers, at ten times the size, beside a heavy user, on a repository, or evaluating."""

import argparse
import resource
import signal
import sys
from contextlib import suppress
from typing import NoReturn

import psutil

from benchmarks.evaluation import command as evaluation
from benchmarks.growth import command as growth
from benchmarks.neighbours import command as neighbours
from benchmarks.peers import command as peers
from benchmarks.repository import command as repository


def main() -> int:
    """Exits with 1 if something could not be measured. A missed goal is a result, and no failure."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    commands = parser.add_subparsers(required=True)
    for command in (peers, growth, neighbours, repository, evaluation):
        name = command.__name__.split(".")[1]
        options = commands.add_parser(name, help=command.__doc__, description=command.__doc__)
        options.set_defaults(run=command.run)
        command.add_arguments(options)
    chosen = parser.parse_args()
    # A thousand watchers or runs need more files than a shell allows by default. The servers inherit this.
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (10_000 if most == resource.RLIM_INFINITY else most, most))
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, _leave)
    try:
        return 0 if chosen.run(chosen) else 1
    finally:
        # Servers stop with their `with` blocks. This is for one that a signal caught on its way into the block.
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                child.kill()


def _leave(number: int, frame: object) -> NoReturn:
    sys.exit(128 + number)


sys.exit(main())
