"""Finding files in the workspace, by name and by content."""

import fnmatch
import math
import posixpath
from typing import Annotated

import regex
from pydantic import Field

from runs_app import documents, media
from runs_app.tools import ToolContext, ToolError, tool
from runs_app.tools.context import MOUNT

Glob = Annotated[str, Field(description="A folder, or a pattern such as src/*.py; * also matches /.")]
Pattern = Annotated[str, Field(description="A regular expression. Start it with (?i) to ignore case.")]

MAX_MATCHES = 200
SEARCH_SECONDS = 2
MAX_REPEATS = 200_000


@tool(effect="repeatable", serial=True)
def list_files(ctx: ToolContext, glob: Glob = "*") -> str:
    """List the workspace's files with their sizes in bytes."""
    return "\n".join(f"{path}\t{ctx.files.stored[path].size}" for path in _matching(ctx, glob)) or "No files."


@tool(effect="repeatable", serial=True)
def search_files(ctx: ToolContext, pattern: Pattern, glob: Glob = "*") -> str:
    """Find the lines that match a regular expression, as path:line:text, in text files and documents."""
    # Compiling unrolls counted repeats, with no limit on time or memory.
    if math.prod(int(count) or 1 for count in regex.findall(r"\{\s*(\d{1,20})", pattern)) > MAX_REPEATS:
        raise ToolError("The pattern's counted repeats are too large. Use + or * for some of them.")
    try:
        wanted = regex.compile(pattern, regex.MULTILINE)
    except (regex.error, RecursionError) as error:
        raise ToolError(f"That is not a regular expression: {error}") from None
    matches, unread = [], []
    for path, data in ctx.files.read_many(_matching(ctx, glob)):
        try:
            matches += _search(wanted, path, media.as_text(data, path))
        except media.Unreadable as error:
            if media.media_type(data) in documents.TYPES:
                unread.append(f"[not searched: {error}]")
        except TimeoutError:
            raise ToolError(f"The pattern takes too long on {path}. Simplify it.") from None
        if len(matches) > MAX_MATCHES:
            return "\n".join([*matches[:MAX_MATCHES], f"[truncated after {MAX_MATCHES} matches]"])
    return "\n".join([*(matches or ["No matches."]), *unread])


def _matching(ctx: ToolContext, glob: str) -> list[str]:
    """A folder stands for all that is in it, and a name also matches itself, as app/[id].js needs."""
    name = "." if (name := posixpath.normpath(glob)) == MOUNT else name.removeprefix(f"{MOUNT}/")
    pattern = "*" if name == "." else name.replace("**/", "*")
    return [path for path in ctx.files if f"{path}/".startswith(f"{name}/") or fnmatch.fnmatchcase(path, pattern)]


def _search(wanted: "regex.Pattern[str]", path: str, text: str) -> list[str]:
    """Unlike `re`, `regex` can give up, and lets other threads run meanwhile."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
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
