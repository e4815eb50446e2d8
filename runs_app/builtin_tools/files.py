"""Reading and writing files. These tools change nothing outside the snapshot, so they may run again."""

import codecs
import io
import re
from typing import Annotated

from pydantic import Field

from runs_app import media
from runs_app.builtin_tools.viewing import view
from runs_app.tools import File, ToolContext, ToolError, results, tool
from runs_app.tools.context import normalize
from sessions_app.text import Decoded, decode

Path = Annotated[str, Field(description="The file's path in the workspace, such as notes/todo.md.")]
Encoding = Annotated[str, Field(description="Only if the text comes out garbled: its code page, such as cp1251.")]

_LINE_END = re.compile(r"(?>\r\n|\r|\n)")


@tool(effect="repeatable", serial=True)
def write_file(
    ctx: ToolContext, path: Path, content: Annotated[str, Field(description="The whole text of the file.")]
) -> str:
    """Create or replace a text file in the workspace, as UTF-8."""
    ctx.files[_checked(path)] = data = content.encode()
    return f"Wrote {len(data):,} bytes to {path}."


@tool(effect="repeatable", serial=True)
def read_file(
    ctx: ToolContext,
    path: Path,
    start_line: Annotated[int, Field(ge=1, description="The first line to read, counted from 1.")] = 1,
    end_line: Annotated[int | None, Field(ge=1, description="The last line to read.")] = None,
    encoding: Encoding = "",
) -> str | File:
    """Read a file in the workspace: text, an image, or a PDF, Word, Excel or PowerPoint file."""
    data, ranged = _read(ctx, path), start_line > 1 or end_line is not None
    kind = media.media_type(data)
    if kind == media.TEXT or (kind == media.BINARY and (encoding or b"\0" not in data)):
        whole: str | File = _decode(data, path, encoding).text
    else:
        whole = view(data, normalize(path), ctx.context_window, as_text=ranged)
    if isinstance(whole, File):
        return whole
    lines = _lines(whole)
    if start_line > max(len(lines), 1) or (end_line or start_line) < start_line:
        raise ToolError(f"That range is empty: {path} has {len(lines):,} lines.")
    text = "".join(lines[start_line - 1 : end_line])
    if len(text) <= (room := results.room(text, ctx.context_window)):
        return text
    room = min(room, results.room(text[: room - 200], ctx.context_window))  # The start may be in another script.
    shown = _lines(text[: max(room - 200, 1)])
    if len(shown) == 1:
        return f"{shown[0]}\n[truncated: line {start_line} is too long to show whole]"
    note = f"[truncated: the file has {len(lines):,} lines; read on with start_line={start_line + len(shown) - 1}]"
    return "".join([*shown[:-1], note])


@tool(effect="repeatable", serial=True)
def edit_file(
    ctx: ToolContext,
    path: Path,
    old: Annotated[str, Field(description="The exact text to replace, white space included.")],
    new: Annotated[str, Field(description="The text to put in its place.")],
    replace_all: Annotated[bool, Field(description="Replace every occurrence of `old`.")] = False,
    encoding: Encoding = "",
) -> str:
    """Replace a piece of a text file. `old` must occur exactly once, unless `replace_all` is set."""
    data = _read(ctx, path)
    marked = "utf_8" if data.startswith(codecs.BOM_UTF8) else ""  # Stray bytes in such a file need not stop an edit.
    before = _decode(data, path, encoding or marked)
    if not old:
        raise ToolError("`old` is empty. Use write_file to replace the whole file.")
    after, count = _replace(before.text, old, new)
    if count == 0:
        raise ToolError(f"`old` does not occur in {path}. It must match exactly, white space included.")
    if count > 1 and not replace_all:
        raise ToolError(f"`old` occurs {count} times in {path}. Include more of its surroundings, or set replace_all.")
    try:
        ctx.files[path] = before.encode(after)
    except UnicodeEncodeError as error:
        raise ToolError(
            f"{path} is saved as {before.encoding}, which has no {error.object[error.start]!r}. "
            "Do without that character, or write the whole file anew as UTF-8 with write_file."
        ) from None
    return f"Replaced {count} place{'s' if count > 1 else ''} in {path}."


def _checked(path: str) -> str:
    try:
        return normalize(path)
    except ValueError as error:
        raise ToolError(str(error)) from None


def _read(ctx: ToolContext, path: str) -> bytes:
    if _checked(path) not in ctx.files:
        raise ToolError(f"There is no file {path!r} in the workspace.")
    return ctx.files[path]


def _decode(data: bytes, path: str, encoding: str) -> Decoded:
    if encoding:
        try:
            mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
            text = data.removeprefix(mark).decode(encoding, "surrogateescape")  # An edit keeps stray bytes.
            return Decoded(text, encoding.removesuffix("-sig"), mark)
        except (LookupError, ValueError) as error:
            raise ToolError(f"{path} cannot be read as {encoding}: {error}") from None
    if media.media_type(data) != media.TEXT or (decoded := decode(data)) is None:
        hint = "" if b"\0" in data else " If it is text in another code page, name that as `encoding`."
        raise ToolError(f"{path} is not UTF-8, UTF-16 or Windows-1252 text.{hint}")
    return decoded


def _lines(text: str) -> list[str]:
    """Unlike `splitlines`, this breaks only where an editor does."""
    return io.StringIO(text, newline="").readlines()


def _replace(text: str, old: str, new: str) -> tuple[str, int]:
    """Replace every `old`, and count them. Models write \\n for any line end, so the file's own are kept."""
    if old.replace("\r", "") == new.replace("\r", ""):  # The line ends are what is to change.
        return text.replace(old, new), text.count(old)
    lines, first = _LINE_END.split(new), _LINE_END.search(text)
    if first is None:
        return text.replace(old, new), text.count(old)

    def replacement(match: re.Match[str]) -> str:
        return (_LINE_END.search(text, match.start(), match.start() + 10_000) or first)[0].join(lines)

    return re.subn(_LINE_END.pattern.join(map(re.escape, _LINE_END.split(old))), replacement, text)
