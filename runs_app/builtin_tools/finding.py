"""Finding files in the workspace, by name and by content."""

import fnmatch
import math
import posixpath
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby, takewhile
from typing import Annotated

import regex
from pydantic import Field

from runs_app import documents, media
from runs_app.builtin_tools import large_files
from runs_app.tools import ToolContext, ToolError, storage, tool
from runs_app.tools.context import MOUNT
from sessions_app import ignoring

Glob = Annotated[str, Field(description="A folder, or a pattern such as src/*.py; * also matches /.")]
Pattern = Annotated[str, Field(description="A regular expression. Start it with (?i) to ignore case.")]
IncludeIgnored = Annotated[bool, Field(description="Include .git and what .gitignore names.")]

MAX_MATCHES = 200
SEARCH_SECONDS = 2
LARGE_FILES_SECONDS = 30
MAX_REPEATS = 200_000
MAX_NOTES = 20


@tool(effect="repeatable", serial=True)
def list_files(ctx: ToolContext, glob: Glob = "*", include_ignored: IncludeIgnored = False) -> str:
    """List the workspace's files with their sizes in bytes."""
    paths, left_out = _visible(ctx, glob, include_ignored)
    entries = ctx.files.entries
    targets = dict(ctx.files.read_many(path for path in paths if entries[path].link))

    def row(path: str) -> str:
        if path in targets:
            return f"{path}\tlink to {targets[path].decode(errors='replace')!r}"
        return f"{path}\t{'empty folder' if path.endswith('/') else entries[path].size}"

    notes = [f"[ignored files not listed: {left_out:,}; set include_ignored to see them]"] if left_out else []
    return "\n".join([*(list(map(row, paths)) or ["No files."]), *notes])


@tool(effect="repeatable", serial=True)
def search_files(ctx: ToolContext, pattern: Pattern, glob: Glob = "*", include_ignored: IncludeIgnored = False) -> str:
    """Find the lines that match a regular expression, as path:line:text, in text files and documents."""
    if repeats_too_often(pattern):
        raise ToolError("The pattern's counted repeats are too large. Use + or * for some of them.")
    try:
        wanted = regex.compile(pattern, regex.MULTILINE)
    except (regex.error, RecursionError) as error:
        raise ToolError(f"That is not a regular expression: {error}") from None
    paths, left_out = _visible(ctx, glob, include_ignored)
    matches: list[str] = []
    notes: list[str] = []
    for path, parts in _texts(ctx, paths, notes):
        try:
            matches += _search(wanted, path, parts)
        except TimeoutError:
            raise ToolError(f"The pattern takes too long on {path}. Simplify it.") from None
        if len(matches) > MAX_MATCHES:
            return "\n".join([*matches[:MAX_MATCHES], f"[truncated after {MAX_MATCHES} matches]"])
    if len(notes) > MAX_NOTES:
        notes[MAX_NOTES:] = [f"[not searched: {len(notes) - MAX_NOTES:,} more]"]
    if left_out and not matches:
        notes.append(f"[ignored files not searched: {left_out:,}; set include_ignored to search them]")
    return "\n".join([*(matches or ["No matches."]), *notes])


def _visible(ctx: ToolContext, glob: str, include_ignored: bool) -> tuple[list[str], int]:
    """Return the paths that a glob stands for, and how many ignored ones outside `.git` were left out.

    A folder stands for all that is in it, and a name also matches itself, as app/[id].js needs. A glob that starts
    with a file or a folder of which nothing would show asks for it.
    """
    name = "." if (name := posixpath.normpath(glob)) == MOUNT else name.removeprefix(f"{MOUNT}/")
    pattern = "*" if name == "." else name.replace("**/", "*")
    entries = ctx.files.entries
    named = [path for path in entries if f"{path}/".startswith(f"{name}/")]
    paths = sorted({*named, *fnmatch.filter(entries, pattern)})
    if include_ignored or ignoring.in_git(name):
        return paths, 0
    ignored = ignoring.of(entries, storage.read)
    start = "/".join(takewhile(frozenset("*?[").isdisjoint, name.split("/")))
    asked = named or [path for path in entries if path.startswith(f"{start}/")]
    if asked and all(map(ignored.hides, asked)):
        return paths, 0
    outside = [path for path in paths if not ignoring.in_git(path)]
    shown = [path for path in outside if not ignored.is_ignored(path)]
    return shown, len(outside) - len(shown)


def _texts(ctx: ToolContext, paths: list[str], notes: list[str]) -> Iterator[tuple[str, Iterable[str]]]:
    """Yield each text file and document with its text in parts. Add to `notes` those that cannot be searched."""
    stored = ctx.files.stored
    deadline = time.monotonic() + LARGE_FILES_SECONDS
    regular = [path for path in paths if path in stored and not stored[path].link]

    def in_time(path: str, parts: Iterator[str]) -> Iterator[str]:
        for part in parts:
            yield part
            if time.monotonic() > deadline:
                notes.append(f"[not searched to its end: {path}, for lack of time; narrow the glob or the pattern]")
                return

    for is_large, group in groupby(regular, lambda path: stored[path].size > large_files.STREAMED_BYTES):
        if not is_large:
            yield from ((path, _whole(data, path, notes)) for path, data in ctx.files.read_many(group))
            continue
        for path in group:
            try:
                yield path, in_time(path, large_files.texts(ctx.files.stream(path)))
            except large_files.NotText as error:
                if error.is_document and stored[path].size <= large_files.WHOLE_BYTES:
                    yield path, _whole(ctx.files[path], path, notes)
                else:
                    notes.append(f"[not searched: {path} is no plain text, and has {stored[path].size:,} bytes]")


def _whole(data: bytes, path: str, notes: list[str]) -> list[str]:
    if b"\0" not in data and b"%PDF-" not in data[:1024]:
        with suppress(UnicodeDecodeError):  # Telling the encoding takes far longer.
            return [data.decode("utf-8-sig")]
    try:
        return [media.as_text(data, path)]
    except media.Unreadable as error:
        if media.media_type(data) in documents.TYPES:
            notes.append(f"[not searched: {error}]")
        return []


def repeats_too_often(pattern: str) -> bool:
    """Whether a pattern's counted repeats are too large to compile, which unrolls them with no limit on time or memory.

    The counts of single characters add up. Any other may lie around those, and so multiplies.
    """
    found = regex.findall(r"(?<=([\w\].])?)\{\s*(\d{1,20})", pattern)
    singles = sum(int(count) for single, count in found if single)
    return max(singles, 1) * math.prod(int(count) or 1 for single, count in found if not single) > MAX_REPEATS


def _search(wanted: "regex.Pattern[str]", path: str, parts: Iterable[str]) -> list[str]:
    """Unlike `re`, `regex` can give up, and lets other threads run meanwhile."""
    lines: dict[int, str] = {}
    number = 1
    for part in parts:
        text, counted = part.replace("\r\n", "\n").replace("\r", "\n"), 0
        for match in wanted.finditer(text, timeout=SEARCH_SECONDS, concurrent=True):
            number, counted = number + text.count("\n", counted, match.start()), match.start()
            if number not in lines and counted < len(text):
                start = text.rfind("\n", 0, counted) + 1
                lines[number] = text[start : start + 300].partition("\n")[0]
            if len(lines) > MAX_MATCHES:
                break
        if len(lines) > MAX_MATCHES:
            break
        number += text.count("\n", counted)
    return [f"{path}:{number}:{line}" for number, line in lines.items()]
