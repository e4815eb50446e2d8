"""Tools for the workspace. They change nothing outside the snapshot, so running one again is harmless."""

import fnmatch
import math
import posixpath
from typing import Annotated

import regex
from django.conf import settings
from pydantic import Field

from runs_app.tools import ToolContext, ToolError, tool

Line = Annotated[int, Field(ge=1)]
Glob = Annotated[str, Field(description="A folder, or a pattern such as src/*.py; * also matches /.")]

MAX_MATCHES = 200
SEARCH_SECONDS = 2
MAX_REPEATS = 200_000


@tool(effect="repeatable", serial=True)
def write_file(ctx: ToolContext, path: str, content: str) -> str:
    """Create or replace a text file in the workspace."""
    ctx.files[path] = data = content.encode()
    return f"Wrote {len(data):,} bytes to {path}."


@tool(effect="repeatable", serial=True)
def read_file(ctx: ToolContext, path: str, start_line: Line = 1, end_line: Line | None = None) -> str:
    """Read a text file in the workspace, or a range of its lines, counted from 1."""
    data = _read(ctx, path)
    if b"\0" in data:
        raise ToolError(f"{path} is not UTF-8 text: it has {len(data):,} bytes, some of them NUL.")
    lines = data.splitlines(keepends=True)
    if start_line > max(len(lines), 1) or (end_line or start_line) < start_line:
        raise ToolError(f"That range is empty: {path} has {len(lines):,} lines.")
    text = b"".join(lines[start_line - 1 : end_line]).decode(errors="replace")
    if len(text) <= (room := settings.AGENTSITE_MAX_RESULT_CHARACTERS):
        return text
    shown = text[: max(room - 200, 1)]
    if "\n" not in shown:
        return f"{shown}\n[truncated: line {start_line} is too long to show whole]"
    shown = shown[: shown.rindex("\n") + 1]
    following = start_line + len(shown.encode().splitlines())
    return f"{shown}[truncated: the file has {len(lines):,} lines; read on with start_line={following}]"


@tool(effect="repeatable", serial=True)
def edit_file(ctx: ToolContext, path: str, old: str, new: str, replace_all: bool = False) -> str:
    """Replace a piece of a file. `old` must occur exactly once, unless `replace_all` is set."""
    data, before, after = _read(ctx, path), old.encode(), new.encode()
    if not old:
        raise ToolError("`old` is empty. Use write_file to replace the whole file.")
    if b"\r" not in before + after and 0 < data.count(b"\r\n") == data.count(b"\n"):  # Models write \n for either.
        before, after = before.replace(b"\n", b"\r\n"), after.replace(b"\n", b"\r\n")
    if (count := data.count(before)) == 0:
        raise ToolError(f"`old` does not occur in {path}. It must match exactly, white space included.")
    if count > 1 and not replace_all:
        raise ToolError(f"`old` occurs {count} times in {path}. Include more of its surroundings, or set replace_all.")
    ctx.files[path] = data.replace(before, after)
    return f"Replaced {count} place{'s' if count > 1 else ''} in {path}."


@tool(effect="repeatable", serial=True)
def list_files(ctx: ToolContext, glob: Glob = "*") -> str:
    """List the workspace's files with their sizes in bytes."""
    return "\n".join(f"{path}\t{ctx.files.stored[path].size}" for path in _matching(ctx, glob)) or "No files."


@tool(effect="repeatable", serial=True)
def search_files(ctx: ToolContext, pattern: str, glob: Glob = "*") -> str:
    """Find the lines that match a regular expression, as path:line:text."""
    # Compiling unrolls counted repeats, with no limit on time or memory.
    if math.prod(int(count) or 1 for count in regex.findall(r"\{\s*(\d{1,20})", pattern)) > MAX_REPEATS:
        raise ToolError("The pattern's counted repeats are too large. Use + or * for some of them.")
    try:
        wanted = regex.compile(pattern, regex.MULTILINE)
    except (regex.error, RecursionError) as error:
        raise ToolError(f"That is not a regular expression: {error}") from None
    matches = []
    for path, data in ctx.files.read_many(_matching(ctx, glob)):
        if b"\0" in data:
            continue
        try:
            matches += _search(wanted, path, data)
        except TimeoutError:
            raise ToolError(f"The pattern takes too long on {path}. Simplify it.") from None
        if len(matches) > MAX_MATCHES:
            return "\n".join([*matches[:MAX_MATCHES], f"[truncated after {MAX_MATCHES} matches]"])
    return "\n".join(matches) or "No matches."


def _read(ctx: ToolContext, path: str) -> bytes:
    if path not in ctx.files:
        raise ToolError(f"There is no file {path!r} in the workspace.")
    return ctx.files[path]


def _matching(ctx: ToolContext, glob: str) -> list[str]:
    """A folder stands for all that is in it, and a name also matches itself, as app/[id].js needs."""
    name = posixpath.normpath(glob)
    pattern = "*" if name == "." else name.replace("**/", "*")
    return [path for path in ctx.files if f"{path}/".startswith(f"{name}/") or fnmatch.fnmatchcase(path, pattern)]


def _search(wanted: "regex.Pattern[str]", path: str, data: bytes) -> list[str]:
    """Unlike `re`, `regex` can give up, and lets other threads run meanwhile."""
    text = data.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    lines: dict[int, str] = {}
    number, counted = 1, 0
    for match in wanted.finditer(text, timeout=SEARCH_SECONDS, concurrent=True):
        number, counted = number + text.count("\n", counted, match.start()), match.start()
        if number not in lines and counted < len(text):
            start = text.rfind("\n", 0, counted) + 1
            lines[number] = text[start : start + 300].partition("\n")[0]
        if len(lines) > MAX_MATCHES:
            break
    return [f"{path}:{number}:{line}" for number, line in lines.items()]
