"""Results go to standard output as Markdown, and progress to standard error."""

import math
import os
import platform
import re
import sqlite3
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import psutil

Figures = dict[str, float]


def heading(scale: float, *remarks: str) -> None:
    machine = (
        f"{_processor()}, {os.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB; "
        f"{platform.system()} {platform.machine()}, Python {platform.python_version()}, "
        f"SQLite {sqlite3.sqlite_version}."
    )
    print(machine, *remarks, *[f"Sizes are {scale:g} times the usual ones."] * (scale != 1), flush=True)


def table(header: Sequence[str], rows: Iterable[Sequence[str | float | None]]) -> None:
    lines = [" | ".join(cell if isinstance(cell, str) else number(cell) for cell in row) for row in (header, *rows)]
    lines.insert(1, " | ".join(["---", *["---:"] * (len(header) - 1)]))
    print("", *(f"| {line} |" for line in lines), sep="\n", flush=True)


def number(value: float | None) -> str:
    if value is None or math.isnan(value):
        return ""
    return f"{value:,.{0 if abs(value) >= 100 or value == round(value) else 1 if abs(value) >= 10 else 2}f}"


def verdict(value: float, most: float) -> str:
    return "met" if value <= most else "**missed**"


def progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def _processor() -> str:
    described = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", described.read_text()) if described.exists() else None
    return named[1] if named else platform.processor() or "Unnamed processor"
