"""What processes and files use up."""

import sqlite3
import statistics
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import psutil


class Meter:
    """Reads some processes together with all that they have started."""

    def __init__(self, *pids: int) -> None:
        self._roots = [psutil.Process(pid) for pid in pids]

    def cpu_seconds(self) -> float:
        times = [process.cpu_times() for process in self._family()]
        return sum(used.user + used.system + used.children_user + used.children_system for used in times)

    def megabytes(self) -> float:
        return sum(process.memory_info().rss for process in self._family()) / 1e6

    def threads(self) -> int:
        return sum(process.num_threads() for process in self._family())

    def _family(self) -> list[psutil.Process]:
        return [process for root in self._roots for process in (root, *root.children(recursive=True))]


def sqlite_size(path: Path) -> int:
    """The bytes of the pages in use, whether they are in the file yet or still in its log."""
    used = """SELECT (page_count - freelist_count) * page_size
              FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
    with closing(sqlite3.connect(path)) as database:
        return int(database.execute(used).fetchone()[0])


def median_ms(seconds: Sequence[float]) -> float:
    return 1000 * statistics.median(seconds)


def p99_ms(seconds: Sequence[float]) -> float:
    return 1000 * statistics.quantiles(seconds, n=100)[-1]
