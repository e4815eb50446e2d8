"""Reading and writing files. These tools change nothing outside the snapshot, so they may run again."""

import codecs
import io
import posixpath
import re
from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from runs_app import media
from runs_app.builtin_tools import large_files
from runs_app.builtin_tools.large_files import LINE_END, STREAMED_BYTES, WHOLE_BYTES
from runs_app.builtin_tools.viewing import view
from runs_app.conf import app_settings
from runs_app.tools import File, ToolContext, ToolError, results, tool
from runs_app.tools.context import MOUNT, normalize
from sessions_app.text import Decoded, decode

Path = Annotated[str, Field(description="The file's path in the workspace, such as notes/todo.md.")]
Encoding = Annotated[str, Field(description="Only if the text comes out garbled: its code page, such as cp1251.")]


@tool(effect="repeatable", serial=True)
def write_file(
    ctx: ToolContext, path: Path, content: Annotated[str, Field(description="The whole text of the file.")]
) -> str:
    """Create or replace a text file in the workspace, as UTF-8."""
    name = _checked(path)
    if name not in ctx.files:
        _refuse_links_above(ctx, name)
    was_link = name in ctx.files and ctx.files.describe(name).link
    note = f" It replaces a symbolic link to {_target(ctx, name)}, which is unchanged." if was_link else ""
    ctx.files[name] = data = content.encode()
    return f"Wrote {len(data):,} bytes to {path}.{note}"


@tool(effect="repeatable", serial=True)
def read_file(
    ctx: ToolContext,
    path: Path,
    start_line: Annotated[int, Field(ge=1, description="The first line to read, counted from 1.")] = 1,
    end_line: Annotated[int | None, Field(ge=1, description="The last line to read.")] = None,
    encoding: Encoding = "",
) -> str | File:
    """Read a file in the workspace: text, an image, or a PDF, Word, Excel or PowerPoint file."""
    file = ctx.files.describe(_existing(ctx, path))
    if file.link:
        return _about_link(ctx, normalize(path))
    if file.size > STREAMED_BYTES and (parts := _in_parts(ctx, path, encoding)):
        rest, count = large_files.from_line(parts, start_line, app_settings.AGENTSITE_MAX_RESULT_CHARACTERS + 1)
        lines = _lines(rest)
    else:
        whole = _whole(ctx, path, encoding, ranged=start_line > 1 or end_line is not None)
        if isinstance(whole, File):
            return whole
        count = len(lines := _lines(whole))
        del lines[: start_line - 1]
    extent = f"{file.size:,} bytes" if count is None else f"{count:,} lines"
    if (start_line > 1 and not lines) or (end_line or start_line) < start_line:
        raise ToolError(f"That range is empty: {path} has {extent}.")
    text = "".join(lines[: end_line and end_line - start_line + 1])
    if len(text) <= (room := results.room(text, ctx.context_window)):
        return text
    room = min(room, results.room(text[: room - 200], ctx.context_window))  # The start may be in another script.
    shown = _lines(text[: max(room - 200, 1)])
    if len(shown) == 1:
        return f"{shown[0]}\n[truncated: line {start_line} is too long to show whole]"
    note = f"[truncated: the file has {extent}; read on with start_line={start_line + len(shown) - 1}]"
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
    file = ctx.files.describe(_existing(ctx, path))
    if file.link:
        raise ToolError(f"A link cannot be edited. {_about_link(ctx, normalize(path))}")
    if file.size > WHOLE_BYTES:
        raise ToolError(f"{path} has {file.size:,} bytes; edit_file takes {WHOLE_BYTES:,}. Use a shell command.")
    data = ctx.files[path]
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


def _existing(ctx: ToolContext, path: str) -> str:
    if (name := _checked(path)) not in ctx.files:
        _refuse_links_above(ctx, name)
        raise ToolError(f"There is no file {path!r} in the workspace.")
    return name


def _refuse_links_above(ctx: ToolContext, path: str) -> None:
    while path := posixpath.dirname(path):
        if path in ctx.files and ctx.files.describe(path).link:
            raise ToolError(_about_link(ctx, path))


def _target(ctx: ToolContext, link: str) -> str:
    return ctx.files[link].decode(errors="replace")


def _about_link(ctx: ToolContext, link: str) -> str:
    """Say where a link leads, judging by its text alone."""
    target = _target(ctx, link)
    place = posixpath.normpath(posixpath.join(MOUNT, posixpath.dirname(link), target))
    inside = f"{place}/".startswith(f"{MOUNT}/")
    advice = f"Use the path {posixpath.relpath(place, MOUNT)}." if inside else "It leads out of the workspace."
    return f"{link} is a symbolic link to {target}, and the file tools follow none. {advice}"


def _in_parts(ctx: ToolContext, path: str, encoding: str) -> Iterator[str] | None:
    """Return a large file's text, or None for a document or an image that may be read whole."""
    try:
        return large_files.texts(ctx.files.stream(path), encoding)
    except (LookupError, ValueError) as error:
        raise ToolError(f"{path} cannot be read as {encoding}: {error}") from None
    except large_files.NotText as error:
        if not error.is_document:
            raise ToolError(media.why_unreadable(b"", path)) from None
        if (size := ctx.files.describe(path).size) > WHOLE_BYTES:
            raise ToolError(f"{path} has {size:,} bytes; a file that is no text may have {WHOLE_BYTES:,}.") from None
        return None


def _whole(ctx: ToolContext, path: str, encoding: str, *, ranged: bool) -> str | File:
    kind = media.media_type(data := ctx.files[path])
    if kind == media.TEXT or (kind == media.BINARY and (encoding or b"\0" not in data)):
        return _decode(data, path, encoding).text
    return view(data, normalize(path), ctx.context_window, as_text=ranged)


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
    lines, first = LINE_END.split(new), LINE_END.search(text)
    if first is None:
        return text.replace(old, new), text.count(old)

    def replacement(match: re.Match[str]) -> str:
        return (LINE_END.search(text, match.start(), match.start() + 10_000) or first)[0].join(lines)

    return re.subn(LINE_END.pattern.join(map(re.escape, LINE_END.split(old))), replacement, text)
