import codecs
import datetime
import io
import random

import openpyxl
import pptx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import XL_CHART_TYPE

from runs_app import documents, media
from sessions_app.text import decode
from tests.runs_app.tools import samples
from tests.runs_app.tools.samples import TABLE, picture


@pytest.mark.parametrize(
    "data",
    [
        *(TABLE.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252")),
        codecs.BOM_UTF16_BE + TABLE.encode("utf-16-be"),
    ],
)
def test_a_table_is_read_and_written_back_as_it_was_saved(data):
    decoded = decode(data)
    assert (decoded.text, decoded.encode(TABLE)) == (TABLE, data)


@pytest.mark.parametrize("text", ["Zoë", "café", "£5,£6", "Søren;Århus", "año;São", "20 °C", "a,b\n" * 5000 + "ë"])
def test_short_western_text_is_not_taken_for_another_language(text):
    assert decode(text.encode("cp1252")).text == text


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")))
def test_valid_utf_8_is_always_read_as_such(text):
    assert decode(text.encode())[:2] == (text, "utf_8")


@pytest.mark.parametrize("data", [b"a\0b", bytes(range(256)), random.Random(1).randbytes(500), picture()])
def test_binary_data_is_not_text(data):
    assert decode(data) is None


def test_the_type_is_told_by_content():
    files = [picture(kind="JPEG"), samples.word("a"), samples.workbook(), samples.slides(), b"BMW", b"PK\3\4\0", b""]
    kinds = ["image/jpeg", documents.DOCX, documents.XLSX, documents.PPTX, media.TEXT, media.BINARY, media.TEXT]
    assert [media.media_type(data) for data in files] == kinds


def test_a_workbook_keeps_its_codes_digits_and_dates():
    assert media.as_text(samples.workbook(), "a.xlsx").splitlines() == [
        "## Umsätze",
        "| Sales in 2026 |",
        "| Code | Country | Sum | Day | Share | Twice |",
        "| 00123 | NA | 1234567.89 | 2026-02-01 | 7.5% | =C4*2 |",
        r"| 01067 |  | 0.3 | a\|b<br>c |",
        "## Old (hidden)",
        "| TRUE |",
    ]


def test_a_percent_sign_scales_a_number_only_where_excel_does():
    book = openpyxl.Workbook()
    for column, (value, form) in enumerate([(12.5, r"0.0\%"), (12.5, '0.0" %"'), (0.125, "0.0%_);(0.0%)")], 1):
        book.active.cell(1, column, value).number_format = form
    assert "| 12.5% | 12.5% | 12.5% |" in media.as_text(samples.saved(book.save), "a.xlsx")


def test_word_keeps_a_power_and_says_what_it_lacks():
    raised = '<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>6</w:t></w:r>'
    equation = '<m:oMath xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"/>'
    text = media.as_text(samples.word_of(f"<w:p><w:r><w:t>10</w:t></w:r>{raised}{equation}</w:p>"), "a.docx")
    assert text.strip().splitlines() == ["10<sup>6</sup>", "[This text lacks the document's equations.]"]


def test_a_chart_keeps_its_dates_gaps_and_x_values():
    line, scatter, deck = CategoryChartData(), XyChartData(), pptx.Presentation()
    line.categories = [datetime.date(2024, 1, 1), datetime.date(2024, 2, 1)]
    line.add_series("Sales", [None, 2])
    scatter.add_series("Load").add_data_point(7, 9)
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, 100, 100, line)
    shapes.add_chart(XL_CHART_TYPE.XY_SCATTER, 0, 0, 100, 100, scatter)
    assert media.as_text(samples.saved(deck.save), "a.pptx").strip().splitlines()[1:] == [
        *("| Chart | 2024-01-01 | 2024-02-01 |", "| Sales |  | 2.0 |"),
        *("| Chart |", "| Load (x) | 7 |", "| Load | 9.0 |"),
    ]


def test_a_file_marked_as_utf_8_is_never_read_as_another_encoding():
    with pytest.raises(media.Unreadable, match="encoding"):
        media.as_text("Zoë\n".encode("utf-8-sig") + "Jürgen".encode("cp1252"), "a.csv")


def test_a_signature_is_neither_missed_nor_imagined():
    assert [media.media_type(data) for data in (b"\n" + samples.pdf("Hi"), b"GIF89a is a format")] == [
        media.PDF,
        media.TEXT,
    ]


def test_word_powerpoint_and_pdf_files_become_text():
    assert media.as_text(samples.word("Grüße", "a_b"), "a.docx") == "Grüße\n\na_b\n"
    slide = "## Slide 1\nPlan für 2027\nIn a group\n| Q1 | 12 |\nNotes: Speak slowly\n"
    assert media.as_text(samples.slides(), "a.pptx") == slide
    pages = "## Page 1\nTotal 42\n## Page 2\n[This page holds no text. It may be a scan.]\n"
    assert media.as_text(samples.pdf("Total 42", ""), "a.pdf") == pages


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (samples.pdf("a", password="secret"), "needs a password"),
        (b"%PDF-1.7 and no more", "damaged"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0\0", "Save it without a password as .docx"),
        (picture(), "is an image"),
        (b"\0\1", "neither UTF-8 text"),
    ],
    ids=range(5),
)
def test_a_file_without_text_is_refused_with_its_name_and_the_cause(data, cause):
    with pytest.raises(media.Unreadable, match=f"^report .*{cause}"):
        media.as_text(data, "report")


def opened(pictures):
    return [Image.open(io.BytesIO(one.data)) for one in pictures]


def test_an_image_that_fits_is_left_alone():
    assert media.fit_image(picture()) == [("image/png", picture())]


def test_a_photo_from_a_phone_is_turned_upright_and_scaled():
    exif = Image.Exif()
    exif[0x0112] = 6
    [image] = opened(media.fit_image(picture((4032, 3024), "JPEG", exif=exif)))
    assert (image.format, image.size) == ("JPEG", (1500, 2000))


def test_a_long_screenshot_is_cut_into_pieces_at_full_width():
    pieces = opened(media.fit_image(picture((1200, 9000))))
    assert {piece.width for piece in pieces} == {1200}
    assert max(piece.height for piece in pieces) <= 2000
    assert sum(piece.height for piece in pieces) > 9000


def test_an_image_is_brought_under_the_limit_on_bytes():
    noise = Image.frombytes("RGB", (600, 600), random.Random(1).randbytes(600 * 600 * 3))
    [fitted] = media.fit_image(samples.saved(noise.save, "PNG"), max_bytes=50_000)
    assert 10_000 < len(fitted.data) <= 50_000


@pytest.mark.parametrize("kind", ["GIF", "BMP", "TIFF"])
def test_formats_that_some_provider_refuses_become_png(kind):
    assert [image.format for image in opened(media.fit_image(picture(kind=kind)))] == ["PNG"]


def test_what_is_transparent_in_a_scaled_image_becomes_white():
    [image] = opened(media.fit_image(picture(mode="RGBA", colour=(0, 0, 0, 0)), max_side=20))
    assert image.getpixel((0, 0)) == (255, 255, 255)


@pytest.mark.parametrize("data", [b"\x89PNG", picture((300, 300))[:-60]], ids=["no header", "cut off"])
def test_a_damaged_image_is_refused(data):
    with pytest.raises(media.Unreadable, match="cannot be read"):
        media.fit_image(data)
