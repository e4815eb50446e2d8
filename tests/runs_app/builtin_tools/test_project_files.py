"""The file tools on a real project: ignored paths, links and large files."""

import io
import tarfile

import pytest

from runs_app.builtin_tools import large_files
from tests.runs_app.builtin_tools.steps import turn, upload, use, workspace
from tests.runs_app.builtin_tools.test_subagents import task
from tests.support.scripts import calls


def unpack(api, session, files):
    """Upload files as one archive. A string is a link's target, and None makes a folder."""
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        for path, content in files.items():
            member = tarfile.TarInfo(path)
            if isinstance(content, bytes):
                member.size = len(content)
            else:
                member.type, member.linkname = (tarfile.SYMTYPE, content) if content else (tarfile.DIRTYPE, "")
            archive.addfile(member, io.BytesIO(content) if member.size else None)
    response = api.request("POST", f"sessions/{session['id']}/files/", content=packed.getvalue())
    assert response.status_code == 201, response.text


def test_ignored_paths_stay_out_of_sight_unless_asked_for(api, session):
    files = {".gitignore": b"*.log", ".git/config": b"hit", ".venv/.gitignore": b"*", ".venv/a.py": b"hit\nrare\n"}
    unpack(api, session, files | {"src/a.py": b"hit", "src/a.log": b"hit", "src/link": "hit", "empty": None})
    made = turn(
        api,
        session,
        use("list_files"),
        *(use("search_files", pattern="hit", glob=glob) for glob in ("*", "src", ".venv/*.py", ".git", "src/a.log")),
        use("search_files", pattern="rare"),
        use("search_files", pattern="rare", include_ignored=True),
    )
    assert [text for _, text in made] == [
        ".gitignore\t5\nempty/\tempty folder\nsrc/a.py\t3\nsrc/link\tlink to 'hit'\n"
        "[ignored files not listed: 3; set include_ignored to see them]",
        "src/a.py:1:hit",
        "src/a.py:1:hit",
        ".venv/a.py:1:hit",
        ".git/config:1:hit",
        "src/a.log:1:hit",
        "No matches.\n[ignored files not searched: 3; set include_ignored to search them]",
        ".venv/a.py:2:rare",
    ]


def test_no_file_tool_follows_a_link(api, session, tmp_path):
    (outside := tmp_path / "outside").write_text("private")
    unpack(api, session, {"d/real": b"text", "d/near": "real", "far": str(outside), "folder": "d"})
    near, far, edit, through, write = turn(
        api,
        session,
        use("read_file", path="d/near"),
        use("read_file", path="far"),
        use("edit_file", path="d/near", old="real", new="other"),
        use("write_file", path="folder/real", content="new"),
        use("write_file", path="far", content="new"),
    )
    assert near == (
        "succeeded",
        "d/near is a symbolic link to real, and the file tools follow none. Use the path d/real.",
    )
    assert far[1].endswith("It leads out of the workspace.")
    assert [(status, "symbolic link" in text) for status, text in (edit, through, write)] == [
        ("failed", True),
        ("failed", True),
        ("succeeded", True),
    ]
    assert workspace(api, session) == {"d/real": b"text", "d/near": b"real", "far": b"new", "folder": b"d"}
    assert outside.read_text() == "private"


def test_a_large_file_is_read_and_searched_in_parts(api, session):
    upload(api, session, "log", b"".join(b"%099d\n" % number for number in range(1, 90_001)))
    upload(api, session, "pack", bytes(9 * 2**20))
    some, start, beyond, found, binary = turn(
        api,
        session,
        use("read_file", path="log", start_line=89_999),
        use("read_file", path="log"),
        use("read_file", path="log", start_line=90_001),
        use("search_files", pattern="^0+(1|88888)$"),
        use("read_file", path="pack"),
    )
    assert some[1] == f"{89_999:099}\n{90_000:099}\n"
    assert start[1].endswith(f"has 9,000,000 bytes; read on with start_line={start[1].count(chr(10)) + 1}]")
    assert beyond == ("failed", "That range is empty: log has 90,000 lines.")
    assert found[1].splitlines() == [
        f"log:1:{1:099}",
        f"log:88888:{88_888:099}",
        "[not searched: pack is no plain text, and has 9,437,184 bytes]",
    ]
    assert binary[0] == "failed"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_lines_are_the_same_wherever_the_parts_are_cut(monkeypatch, encoding):
    lines = ["Un café\r\n", "\n", "très chaud\r", "\r\n", "a line of some length\n", "fin"]
    for size in range(1, 30):
        monkeypatch.setattr(large_files, "PART_BYTES", size)
        for start in range(len(lines) + 1):
            parts = large_files.texts(iter(["".join(lines).encode(encoding)]))
            assert large_files.from_line(parts, start + 1, 1000) == ("".join(lines[start:]), len(lines))


@pytest.mark.parametrize("padding", [1, 3000], ids=["short", "long enough for a thread of its own"])
def test_children_that_edit_other_parts_of_one_file_all_count(api, agent, session, padding):
    def text(*words):
        return ("." * 99 + "\n").join(f"{word}\n" + "-----------------\n" * padding for word in words).encode()

    def child(word):
        return task(agent, calls(use("edit_file", path="f", old=word, new=word.upper())))

    upload(api, session, "f", text("one", "two", "three", "four"), executable=True)
    made = turn(
        api, session, child("one"), child("two"), child("three"), use("edit_file", path="f", old="four", new="4")
    )
    assert [(status, "not kept" in text) for status, text in made] == [("succeeded", False)] * 4
    assert workspace(api, session) == {"f": text("ONE", "TWO", "THREE", "4")}
