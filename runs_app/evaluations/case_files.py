"""Reading typed cases from a file of CSV or JSON Lines."""

import csv
import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, zip_longest
from typing import Any, NamedTuple, NoReturn

from django.core.exceptions import ValidationError

from runs_app.evaluations import checks
from sessions_app.text import clean, decode

MOST_BYTES = 10 * 2**20
TITLE_ROWS = 20
DELIMITERS = ",;\t|"
# A column named after a check holds that check's first field.
SHORTHANDS = ("contains", "not_contains", "matches", "calls", "never_calls", "command")
COLUMNS = ("input", "name", *SHORTHANDS, "checks")
ALIASES = {"prompt": "input", "question": "input", "id": "name", "expected": "contains"}
REMARKS = ("note", "notes", "comment", "comments", "remark", "remarks")  # For the file's own readers.

_JSON = re.compile(r"(?:\s|(?:#|//).*+)*+(?:\{|\[\s*[{\]])")

Cells = list[tuple[str, Any]]


class Typed(NamedTuple):
    line: int
    name: str
    input: str
    checks: list[Any]


def read(data: bytes) -> Iterator[Typed]:
    """Yield the file's cases, whose checks are still to be validated. Raises ValidationError, naming the line."""
    if len(data) > MOST_BYTES:
        raise ValidationError({"file": f"It may have {MOST_BYTES:,} bytes. Split it."})
    if not (decoded := decode(data)):
        raise ValidationError({"file": "This is not text. Save it as CSV or JSON Lines, in UTF-8."})
    text = io.StringIO(decoded.text, newline=None).read()
    if text.lstrip().startswith("```"):  # As a chat gives it. The lines keep their numbers.
        text = re.sub(r"```.*", "", text, count=1).rstrip().removesuffix("```")
    for line, cells in _objects(text) if _JSON.match(text) else _rows(text):
        yield _case(line, cells)


def refuse(line: int, cause: str) -> NoReturn:
    raise ValidationError({"file": f"Line {line}: {cause}"}) from None


def _objects(text: str) -> Iterator[tuple[int, Cells]]:
    """Objects may also span lines, or lie in one array."""
    decoder, start, end, line = json.JSONDecoder(), 0, 0, 1
    if in_array := text.lstrip().startswith("["):
        end = text.index("[") + 1
    following = re.compile(r"[^\s,]")
    while found := following.search(text, end):
        line, start = line + text.count("\n", start, found.start()), found.start()
        if in_array and found[0] == "]":
            in_array, end = False, start + 1
            continue
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            refuse(line, f"this is not JSON ({error}).")
        if not isinstance(value, dict):
            refuse(line, 'give an object, such as {"input": "Hello", "contains": "Hi"}.')
        yield line, list(value.items())
    if in_array:
        refuse(line, "the array is not closed. The file may have been cut off.")


def _rows(text: str) -> Iterator[tuple[int, Cells]]:
    header: list[str] = []
    for line, row in _split(text, max(DELIMITERS, key=lambda delimiter: _known_columns(text, delimiter))):
        if not header:
            header = row if _is_header(row) else []
            _require_known(line, [name for name in header if name.strip()])
        elif row != header and "".join(row).strip():
            cells = list(zip_longest(header, row, fillvalue=""))
            if any(value.strip() and not name.strip() for name, value in cells):
                refuse(line, "a cell has no column. Put quotes around a text that holds the separator.")
            yield line, [(name, value.strip()) for name, value in cells if name.strip()]
    if not header:
        refuse(1, f"no row names a column `input`. The columns are: {', '.join(COLUMNS)}.")


def _split(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader, line = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True), 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        refuse(line, f"this is not CSV ({error}). Look for a quote that is not closed, or not doubled.")


def _known_columns(text: str, delimiter: str) -> int:
    """How many columns the header has that we know, if this is the file's separator."""
    with suppress(ValidationError):
        for _, row in islice(_split(text, delimiter), TITLE_ROWS):
            if _is_header(row):
                return sum(_column(name) in COLUMNS for name in row)
    return 0


def _is_header(row: list[str]) -> bool:
    return "input" in map(_column, row)


def _column(name: str) -> str:
    spelt = "_".join(name.lower().replace("-", " ").split())
    return ALIASES.get(spelt, spelt)


def _require_known(line: int, names: list[str]) -> None:
    """A column that was passed over might hold what the author expects, and every case would pass without it."""
    for name in names:
        if _column(name) not in (*COLUMNS, *REMARKS):
            refuse(line, f"{name[:100]!r} is not known. Remove it, or rename it to one of {', '.join(COLUMNS)}.")
    if sum(_column(name) == "input" for name in names) > 1:
        refuse(line, "there is more than one input.")


def _case(line: int, cells: Cells) -> Typed:
    _require_known(line, [name for name, _ in cells])
    texts, found = {"name": "", "input": ""}, []
    for name, value in cells:
        if value is None or value == "" or _column(name) in REMARKS:
            continue
        if (column := _column(name)) == "checks":
            found += _checks(line, value)
        elif not isinstance(value, str | int) or isinstance(value, bool):
            refuse(line, f"give {name} as a string.")
        elif column in texts:
            texts[column] = f"{texts[column]} {value}" if texts[column] else str(value)
        else:
            found.append({"type": column, checks.FIELDS[column][0]: str(value)})
    return Typed(line, clean(texts["name"]), clean(texts["input"]), found)


def _checks(line: int, value: Any) -> list[Any]:
    try:
        given = json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError) as error:
        refuse(line, f"the checks are not JSON ({error}).")
    return given if isinstance(given, list) else [given]
