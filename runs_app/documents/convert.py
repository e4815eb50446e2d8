"""A script that writes the text of the document on its standard input. It imports only the parser that it needs."""

# ruff: noqa: PLC0415

import datetime
import io
import re
import resource
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

MAX_CHARACTERS = 4_000_000
MAX_MEMORY = 2**30
MAX_CPU_SECONDS = 70  # Ends a child whose worker was killed.
LITERAL = re.compile(r'"[^"]*"|[\\_*].')  # The parts of a number format that do not change the number.
UNREAD = {"oMath": "equations", "fldSimple": "simple fields"}


def main(kind: str) -> None:
    for limit, value in ((resource.RLIMIT_DATA, MAX_MEMORY), (resource.RLIMIT_CPU, MAX_CPU_SECONDS)):
        with suppress(ValueError, OSError):  # A lower limit is in force.
            resource.setrlimit(limit, (value, value))
    sys.modules["numpy"] = None  # type: ignore[assignment]  # openpyxl would load it, with a thread for each core.
    reader = {"PDF": _pdf, "Word": _word, "Excel": _excel, "PowerPoint": _powerpoint}[kind]
    room = MAX_CHARACTERS
    try:
        for block in reader(io.BytesIO(sys.stdin.buffer.read())):
            sys.stdout.buffer.write(f"{block[:room]}\n".encode(errors="replace"))
            if (room := room - len(block) - 1) < 0:
                print(f"[truncated: only the first {MAX_CHARACTERS:,} characters of a document are read]")
                break
    except MemoryError:
        sys.exit("reading it takes too much memory.")
    except Exception as error:
        sys.exit(" ".join(f"it seems to be damaged ({type(error).__name__}: {error}).".split()))


def _pdf(file: io.BytesIO) -> Iterator[str]:
    import pypdf

    reader = pypdf.PdfReader(file)
    if reader.is_encrypted and not reader.decrypt(""):
        sys.exit("it needs a password.")
    for number, page in enumerate(reader.pages, 1):
        yield f"## Page {number}"
        yield page.extract_text().strip() or "[This page holds no text. It may be a scan.]"
    if filled := {name: value for name, field in (reader.get_fields() or {}).items() if (value := field.value)}:
        yield "## Form fields"
        yield from (f"{name}: {value}" for name, value in filled.items())


def _word(file: io.BytesIO) -> Iterator[str]:
    import mammoth
    from markdownify import markdownify

    without_data = mammoth.images.img_element(lambda image: {"src": "image"})
    converted = mammoth.convert_to_html(file, convert_image=without_data, style_map="comment-reference => span")
    plain: dict[str, Any] = {"escape_underscores": False, "escape_asterisks": False}
    raised: dict[str, Any] = {"sup_symbol": "<sup>", "sub_symbol": "<sub>"}
    yield markdownify(converted.value, heading_style="atx", table_infer_header=True, **plain, **raised).strip()
    if lost := [what for tag, what in UNREAD.items() if any(tag in each.message for each in converted.messages)]:
        yield f"[This text lacks the document's {' and '.join(lost)}.]"


def _excel(file: io.BytesIO) -> Iterator[str]:
    """A formula shows its saved value, or itself in a file that no spreadsheet program has calculated yet."""
    import openpyxl

    values, formulas = (openpyxl.load_workbook(file, read_only=True, data_only=flag) for flag in (True, False))
    for sheet, twin in zip(values.worksheets, formulas.worksheets, strict=True):
        yield f"## {sheet.title}" + ("" if sheet.sheet_state == "visible" else " (hidden)")
        sheet.reset_dimensions()  # Many programs state them wrongly.
        twin.reset_dimensions()
        rows = zip(sheet.iter_rows(), twin.iter_rows(values_only=True), strict=True)
        yield from _table([_cell(*pair) for pair in zip(*row, strict=True)] for row in rows)


def _cell(cell: Any, formula: Any) -> str:
    match cell.value:
        case None:
            return formula if isinstance(formula, str) and cell.data_type != "str" else ""
        case bool(value):
            return str(value).upper()
        case datetime.datetime() as moment:
            return str(moment).removesuffix(" 00:00:00")
        case int(number) | float(number) if "%" in LITERAL.sub("", cell.number_format):
            return f"{number * 100:.15g}%"
        case int(number) | float(number) if "%" in cell.number_format:
            return f"{number:.15g}%"
        case int(number) if set(cell.number_format) == {"0"}:  # As postal codes keep their leading zeros.
            return f"{number:0{len(cell.number_format)}}"
        case float(number):
            return f"{number:.15g}"
    return str(cell.value)


def _powerpoint(file: io.BytesIO) -> Iterator[str]:
    import pptx

    for number, slide in enumerate(pptx.Presentation(file).slides, 1):
        yield f"## Slide {number}"
        yield from _shapes(slide.shapes)
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame) and notes.text:
            yield f"Notes: {notes.text}"


def _shapes(shapes: Iterable[Any]) -> Iterator[str]:
    for shape in shapes:
        if hasattr(shape, "shapes"):
            yield from _shapes(shape.shapes)
        elif getattr(shape, "has_table", False):
            yield from _table([cell.text for cell in row.cells] for row in shape.table.rows)
        elif getattr(shape, "has_chart", False):
            with suppress(ValueError):  # A kind of chart that the library does not know.
                for plot in shape.chart.plots:
                    yield from _table(_plot(plot, dated=bool(shape.chart.element.xpath("//c:dateAx"))))
        elif shape.has_text_frame and shape.text_frame.text:
            yield shape.text_frame.text.replace("\v", "\n")


def _plot(plot: Any, *, dated: bool) -> Iterator[list[str]]:
    from openpyxl.utils.datetime import from_excel

    yield ["Chart", *(str(from_excel(float(x))).removesuffix(" 00:00:00") if dated else x for x in plot.categories)]
    for place, series in enumerate(plot.series, 1):
        if across := plot.chart.element.xpath(f"(//c:ser)[{place}]/c:xVal//c:v/text()"):
            yield [f"{series.name} (x)", *across]
        yield [series.name, *("" if value is None else str(value) for value in series.values)]


def _table(rows: Iterable[list[str]]) -> Iterator[str]:
    """No row is marked as the header, since people put titles and blank rows above theirs."""
    for cells in rows:
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield "| " + " | ".join("<br>".join(cell.replace("|", r"\|").splitlines()) for cell in cells) + " |"


if __name__ == "__main__":
    main(sys.argv[1])
