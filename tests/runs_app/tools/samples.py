"""Files as people's programs save them."""

import datetime
import io
import zipfile

import openpyxl
import pptx
import pypdf
from PIL import Image
from pptx.util import Inches
from pypdf.generic import ContentStream, DictionaryObject, NameObject

TABLE = "Name;Straße;Preis\r\nZoë Müller;Königsallee 12;5 €\r\n"


def saved(save, *args, **options):
    save(buffer := io.BytesIO(), *args, **options)
    return buffer.getvalue()


def picture(size=(40, 30), kind="PNG", colour="red", mode="RGB", **options):
    return saved(Image.new(mode, size, colour).save, kind, **options)


def pdf(*pages, password=None):
    writer = pypdf.PdfWriter()
    font = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    fonts = {NameObject("/F"): DictionaryObject({NameObject(key): NameObject(value) for key, value in font.items()})}
    for text in pages:
        page = writer.add_blank_page(300, 300)
        page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): DictionaryObject(fonts)})
        content = ContentStream(None, writer)
        content.set_data(f"BT /F 12 Tf 20 200 Td ({text}) Tj ET".encode())
        page.replace_contents(content)
    if password:
        writer.encrypt(password, algorithm="AES-256")
    return saved(writer.write)


def word(*paragraphs):
    return word_of("".join(f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>" for text in paragraphs))


def word_of(body):
    space = "http://schemas.openxmlformats.org/"
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("[Content_Types].xml", f'<Types xmlns="{space}package/2006/content-types"/>')
        archive.writestr(
            "word/document.xml",
            f'<w:document xmlns:w="{space}wordprocessingml/2006/main"><w:body>{body}</w:body></w:document>',
        )
    return buffer.getvalue()


def workbook():
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Umsätze"
    sheet.append(["Sales in 2026"])
    sheet.append([])
    sheet.append(["Code", "Country", "Sum", "Day", "Share", "Twice"])
    sheet.append(["00123", "NA", 1234567.89, datetime.date(2026, 2, 1), 0.075, "=C4*2"])
    sheet.append([1067, None, 0.1 + 0.2, "a|b\nc"])
    sheet["E4"].number_format, sheet["A5"].number_format = "0.0%", "00000"
    book.create_sheet("Old").append([True])
    book["Old"].sheet_state = "hidden"
    return saved(book.save)


def slides():
    show = pptx.Presentation()
    slide = show.slides.add_slide(show.slide_layouts[5])
    slide.shapes.title.text = "Plan für 2027"
    slide.shapes.add_group_shape().shapes.add_textbox(0, 0, Inches(1), Inches(1)).text = "In a group"
    table = slide.shapes.add_table(1, 2, 0, 0, Inches(2), Inches(1)).table
    table.cell(0, 0).text, table.cell(0, 1).text = "Q1", "12"
    slide.notes_slide.notes_text_frame.text = "Speak slowly"
    return saved(show.save)
