"""The file tools and attachments, with files as people save them."""

import base64
import codecs
import io
import json
import re

import pytest
from PIL import Image

from tests.runs_app.builtin_tools.steps import turn, upload, use, workspace
from tests.runs_app.tools import samples
from tests.runs_app.tools.samples import TABLE
from tests.support.scripts import call, script

WRITERS = {
    "utf-8-sig": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "cp1252": lambda text: text.encode("cp1252"),
}


def last_request(model_server, text):
    return json.dumps([seen for seen in model_server.requests(text) if seen["script"]][-1]["body"], ensure_ascii=False)


def images_in(request):
    found = re.findall(r"(?:iVBORw0KGgo|[/_]9j[/_])[\w+/=-]+", request)
    return [Image.open(io.BytesIO(base64.urlsafe_b64decode(data))) for data in found]


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
def test_a_table_is_read_searched_and_edited_in_its_own_encoding(api, session, write):
    upload(api, session, "a.csv", write(TABLE))
    read, found, _ = turn(
        api,
        session,
        use("read_file", path="a.csv"),
        use("search_files", pattern="^Name|Zoë.*€$"),
        use("edit_file", path="a.csv", old="5 €", new="6 €\nJürgen;;"),
    )
    assert read == ("succeeded", TABLE)
    assert found[1] == "a.csv:1:Name;Straße;Preis\na.csv:2:Zoë Müller;Königsallee 12;5 €"
    assert workspace(api, session) == {"a.csv": write(TABLE.replace("5 €", "6 €\r\nJürgen;;"))}


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        (b"a\r\nb\r\n", "a\r\nb", "x\ny", b"x\r\ny\r\n"),
        (b"a\rb\r", "a\nb", "x\ny", b"x\ry\r"),
        (b"a\nb\r\nc\r\n", "b\nc", "x\ny", b"a\nx\r\ny\r\n"),
        (b"a\r\nb", "b", "x\n\\1", b"a\r\nx\r\n\\1"),
        (b"a\r\nb", "\r\n", "\n", b"a\nb"),
    ],
)
def test_an_edit_keeps_the_line_ends_unless_they_are_what_it_changes(api, session, before, old, new, after):
    upload(api, session, "a", before)
    turn(api, session, use("edit_file", path="a", old=old, new=new))
    assert workspace(api, session) == {"a": after}


def test_an_edit_that_the_file_cannot_hold_changes_nothing(api, session):
    before = {"a.csv": TABLE.encode("cp1252"), "a.docx": samples.word("Zoë")}
    for path, data in before.items():
        upload(api, session, path, data)
    table, document = turn(api, session, *(use("edit_file", path=path, old="Zoë", new="Łucja") for path in before))
    assert table[1].startswith("a.csv is saved as cp1252, which has no 'Ł'.")
    assert document[0] == "failed"
    assert workspace(api, session) == before


def test_another_code_page_is_asked_for_and_not_guessed(api, session):
    upload(api, session, "a", "Имя;Город\r\n1;Иван Петров;Москва".encode("cp1251"))
    unnamed, named, _, unknown = turn(
        api,
        session,
        use("read_file", path="a"),
        use("read_file", path="a", encoding="cp1251", end_line=1),
        use("edit_file", path="a", old="Иван", new="Пётр", encoding="cp1251"),
        use("read_file", path="a", encoding="nonsense"),
    )
    assert unnamed[1].endswith("name that as `encoding`.")
    assert named[1] == "Имя;Город\r\n"
    assert "cannot be read as nonsense" in unknown[1]
    assert "Пётр" in workspace(api, session)["a"].decode("cp1251")


def test_documents_are_read_searched_and_attached_as_text(api, session, model_server):
    office = {"a.docx": samples.word("Grüße 2027"), "b.xlsx": samples.workbook(), "c.pptx": samples.slides()}
    for path, data in (office | {"d.pdf": samples.pdf("Due 2027"), "e.pdf": samples.pdf("", password="x")}).items():
        upload(api, session, path, data)
    word, row, page, found = turn(
        api,
        session,
        use("read_file", path="a.docx"),
        use("read_file", path="b.xlsx", start_line=2, end_line=2),
        use("read_file", path="d.pdf", end_line=9),
        use("search_files", pattern="2027"),
    )
    assert [word[1], row[1], page[1]] == ["Grüße 2027\n", "| Sales in 2026 |\n", "## Page 1\nDue 2027\n"]
    assert found[1].splitlines() == [
        "a.docx:1:Grüße 2027",
        "c.pptx:2:Plan für 2027",
        "d.pdf:2:Due 2027",
        "[not searched: e.pdf cannot be read as a PDF file: it needs a password.]",
    ]
    upload(api, session, "f.csv", TABLE.encode("utf-16"))
    api.ask(session, text := script("Seen."), attachments=[*office, "f.csv"])
    assert all(word in last_request(model_server, text) for word in ("1234567.89", "Speak slowly", "Königsallee"))


def test_the_paths_that_the_shell_shows_are_taken(api, session):
    made = turn(
        api,
        session,
        use("write_file", path="/workspace/d/a.txt", content="one"),
        use("edit_file", path="/workspace/d/a.txt", old="one", new="two"),
        use("read_file", path="/workspace/d/a.txt"),
        use("list_files", glob="/workspace"),
        use("search_files", pattern="t", glob="/workspace/d/*.txt"),
        use("read_file", path="/workspace/../d/a.txt"),
    )
    assert [text for _, text in made[2:5]] == ["two", "d/a.txt\t3", "d/a.txt:1:two"]
    assert "leaves the workspace" in made[5][1]


def test_a_long_screenshot_is_sent_in_legible_pieces_and_stored_whole(api, session, model_server):
    upload(api, session, "page.png", original := samples.picture((1200, 9000)))
    api.ask(session, text := script("Seen."), model="claude", attachments=["page.png"])
    pieces = images_in(last_request(model_server, text))
    assert [(piece.width, piece.height <= 2000) for piece in pieces] == [(1200, True)] * 5
    assert workspace(api, session) == {"page.png": original}


def test_the_model_sees_the_images_and_pdfs_that_tools_return(api, session, model_server, each_model):
    paper = samples.pdf("Total 42")
    for path, data in {
        "a.png": samples.picture((7, 5)),
        "b": samples.picture((3000, 3000), "JPEG"),
        "c": paper,
    }.items():
        upload(api, session, path, data)
    text = script(call("read_file", path="a.png"), call("show_files", paths=["b", "c"], caption="Look"), "Seen.")
    run = api.ask(session, text, model=each_model)
    request = last_request(model_server, text)
    assert [image.size for image in images_in(request)] == [(7, 5), (1732, 1732)]
    assert base64.b64encode(paper).decode()[:40] in request or "Total 42" in request
    assert re.fullmatch(r"Look\n\[b: image/jpeg, .*\]\n\[c: application/pdf, .*\]", api.tool_calls(run)[1]["result"])


def test_what_a_model_cannot_look_at_is_named(api, session):
    for path, data in {"a.bin": b"\0\1", "b.txt": "Zoë".encode("cp1252"), "c.png": b"\x89PNG"}.items():
        upload(api, session, path, data)
    shown, damaged = turn(api, session, use("show_files", paths=["a.bin", "b.txt"]), use("read_file", path="c.png"))
    assert re.fullmatch(r"\[a.bin: .* not shown: .*\]\n\[b.txt\]\nZoë", shown[1])
    assert damaged == ("failed", "The image cannot be read: it is damaged, or in an unknown format.")


def test_a_message_may_be_attachments_alone(api, session):
    upload(api, session, "a.txt", b"Buy milk.")
    assert api.ask(session, "", attachments=["/workspace/a.txt"])["status"] == "completed"
    assert api.messages(session)[0]["attachments"] == ["a.txt"]
