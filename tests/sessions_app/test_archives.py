"""Archives go into a workspace and come out the same, and a bad one leaves nothing."""

import gzip
import io
import os
import random
import stat
import subprocess
import tarfile
import zipfile

import pytest
from django.core.exceptions import ValidationError

from runs_app.actions import sessions, workspaces
from sessions_app import archives, blobs, files
from sessions_app.errors import TooLarge
from sessions_app.models import Blob, FileSet, Hold, Snapshot

APPLE_DOUBLE = b"\0\5\x16\7" + bytes(20)


def member(name, kind=tarfile.REGTYPE, data=b"", **fields):
    info = tarfile.TarInfo(name)
    info.type, info.size = kind, len(data)
    for field, value in fields.items():
        setattr(info, field, value)
    return info.tobuf(errors="surrogateescape") + data + bytes(-len(data) % 512)


def link(name, target):
    return member(name, tarfile.SYMTYPE, linkname=target)


def tar(*members, **contents):
    return b"".join([*members, *(member(name, data=data) for name, data in contents.items()), bytes(1024)])


def zip_of(contents, system=0, mode=0, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, data in contents.items():
            info = zipfile.ZipInfo(name)
            info.create_system, info.external_attr = system, mode << 16 | 0x20
            archive.writestr(info, data, method)
    return file.getvalue()


def with_field(data, offset, value):
    """Set a byte in the first entry of a zip's directory."""
    at = data.index(b"PK\1\2") + offset
    return data[:at] + bytes([value]) + data[at + 1 :]


def unpack(session, data, **options):
    return workspaces.unpack(session.id, io.BytesIO(data), **options)


def described(snapshot):
    return {
        path: ("link " if file.link else "run " * file.executable) + blobs.read(file.digest).decode()
        for path, file in files.entries(snapshot.files_id).items()
    }


@pytest.fixture
def session(owner):
    return sessions.create(owner, "api")


def test_a_folder_goes_in_and_comes_out_the_same(owner, tmp_path, monkeypatch):
    (work := tmp_path / "work").mkdir()
    odd, long = " -é⊗ 'a\"%2F:*.txt", "/".join(["n" * 200] * 3)
    (work / long).mkdir(parents=True)
    (work / odd).write_text("odd")
    (work / "large").write_text(large := random.randbytes(2**20).hex())
    (work / "go").write_text("#!")
    (work / "go").chmod(0o755)
    (work / "._kept").write_text("no AppleDouble")
    (work / "out").symlink_to("/etc/passwd")
    (work / "up").symlink_to("../é" * 60)
    os.link(work / "go", work / "same")
    os.mkfifo(work / "pipe")
    with (work / "sparse").open("w") as file:
        file.seek(50_000)
        file.write("end")
    expected = {odd: "odd", f"{long}/": "", "large": large, "go": "run #!", "same": "run #!", "out": "link /etc/passwd"}
    expected |= {"up": "link " + "../é" * 60, "._kept": "no AppleDouble", "sparse": "\0" * 50_000 + "end"}
    monkeypatch.setattr(blobs, "PIECE_BYTES", 2**19)
    for flags in (["-z", "--format=gnu"], ["--format=posix"]):
        packed = subprocess.run(["tar", "-cSf-", *flags, "."], cwd=work, check=True, capture_output=True).stdout
        done = unpack(session := sessions.create(owner, "api"), packed)
        assert (described(done.snapshot), done.count, done.skipped) == (expected, 8, 1)
    assert list(session.events.values_list("type", flat=True)).count("files.changed") == 1
    assert not session.events.filter(type="file.changed").exists()
    assert (Snapshot.objects.filter(session=session).count(), Hold.objects.count()) == (2, 0)
    entries = files.entries(done.snapshot.files_id)
    for write in (archives.tarred, archives.zipped):
        again = unpack(sessions.create(owner, "api"), b"".join(write(entries, done.snapshot.created_at)))
        assert files.entries(again.snapshot.files_id) == entries


FROM_MACOS = zip_of({"p/": b"", "p/XX": b"a", "__MACOSX/p/._XX": APPLE_DOUBLE, ".DS_Store": b"x"}, 3, 0o100644)
GITHUB = tarfile.TarInfo.create_pax_global_header({"comment": "0" * 40})
USUAL = {
    "Finder": (FROM_MACOS.replace(b"XX", "é".encode()), {"é": "a"}),
    "tar on macOS": (tar(**{"._p": APPLE_DOUBLE, "p/._a": APPLE_DOUBLE, "p/a": b"a", "p/Icon\r": b""}), {"a": "a"}),
    "Explorer": (zip_of({"p/caf#.txt": b"a", "p/e/": b""}).replace(b"caf#", b"caf\x82"), {"café.txt": "a", "e/": ""}),
    "PowerShell": (zip_of({"p\\d\\a": b"a", "p\\e\\": b""}), {"d/a": "a", "e/": ""}),
    "GitHub": (gzip.compress(tar(GITHUB, member("p-1/", tarfile.DIRTYPE), **{"p-1/a": b"a"})), {"a": "a"}),
    "two top folders": (tar(**{"p/a": b"a", "q/a": b"a"}), {"p/a": "a", "q/a": "a"}),
    "one file": (tar(a=b"a"), {"a": "a"}),
    "appended to": (tar(member("a", data=b"old"), a=b"new"), {"a": "new"}),
}


def test_archives_as_programs_make_them(owner):
    for name, (data, expected) in USUAL.items():
        assert archives.is_archive(io.BytesIO(data)), name
        assert described(unpack(sessions.create(owner, "api"), data, unwrap=True).snapshot) == expected, name


def test_an_archive_is_laid_over_the_workspace_without_what_is_ignored(session):
    before = {"kept": b"kept", "a": b"old", "d/": b"", ".gitignore": b"*.log\n"}
    workspaces.put_files(session.id, {path: files.Content(data) for path, data in before.items()})
    contents = {"top": b"", "p/a": b"new", "p/x.log": b"", "p/d/build/x": b"", "p/d/.gitignore": b"build/"}
    done = unpack(session, tar(**contents, **{"p/.git/x.log": b""}), strip=1, skip_ignored=True)
    expected = {".git/x.log": "", ".gitignore": "*.log\n", "a": "new", "d/.gitignore": "build/", "kept": "kept"}
    assert (described(done.snapshot), done.count, done.skipped) == (expected, 3, 3)


NOISE = random.Random(0).randbytes(2**20 + 1)
WHOLE = tar(a=NOISE, b=b"b")
PAIR = zip_of({"a": b"a" * 99, "b": b"b"}, method=0)
SPARSE = {"GNU.sparse.map": "0,0", "GNU.sparse.size": str(10**15)}
BAD = {
    "climbs": (tar(a=b"a", **{"d/../../x": b""}), "leaves the workspace"),
    "absolute": (tar(**{"/etc/x": b""}), "leaves the workspace"),
    "climbs on Windows": (zip_of({"..\\x": b""}), "leaves the workspace"),
    "drive": (zip_of({"C:\\x": b""}), "leaves the workspace"),
    "below a link": (tar(link("l", "/tmp"), **{"l/x": b""}), "below its link 'l'"),
    "below a later link": (tar(member("./l/d/x"), link("l", "..")), "below its link 'l'"),
    "hard link out": (tar(member("h", tarfile.LNKTYPE, linkname="../x")), "leaves the workspace"),
    "hard link to nothing": (tar(member("h", tarfile.LNKTYPE, linkname="x")), "no earlier file"),
    "long target": (zip_of({"l": b"x" * 5000}, 3, stat.S_IFLNK), "needs a target"),
    "file and folder": (tar(a=b"", **{"a/b": b""}), "both a file and a folder"),
    "not UTF-8": (tar(member("caf\udce9")), "not in UTF-8"),
    "large file": (member("a", size=10**12), "a file may have|unpacks to"),
    "sparse": (tar(member("a", pax_headers=SPARSE)), "unpacks to"),
    "bomb": (zip_of({str(number): bytes(2**21) for number in range(3)}), "would hold 6,291,456 bytes"),
    "copies": (tar(member("a", data=NOISE), *(member(n, tarfile.LNKTYPE, linkname="a") for n in "bcde")), "would hold"),
    "many files": (tar(*(member(str(number)) for number in range(101))), "101 files"),
    "many entries": (gzip.compress(member("d/", tarfile.DIRTYPE) * 10_001, 1), "over 10,000 entries"),
    "huge header": (member("x", tarfile.XHDTYPE, size=2**32), "header that is too large"),
    "endless headers": (member("x", tarfile.GNUTYPE_LONGNAME) * 2000, "too large|damaged"),
    "digits": (tar(member("x", tarfile.XHDTYPE, b"1" * 100_000), a=b""), "header that is too large"),
    "negative size": (tar(member("a"), member("b", pax_headers={"size": "-1536"})), "damaged"),
    "cut in a file": (WHOLE[:5000], "cut off"),
    "cut between files": (WHOLE[:-2048], "cut off"),
    "cut gzip": (gzip.compress(WHOLE, 1)[:-4], "cut off"),
    "cut zip": (zip_of({"a": b"a"})[:-30], "cut off"),
    "cut after an inner zip": (zip_of({"lib.jar": zip_of({"a": b"a"})}, method=0)[:-30], "cut off"),
    "gap in a zip": (PAIR[:40] + PAIR[90:], "cut off"),
    "size lost": (with_field(PAIR, 24, 0), "damaged"),
    "entry lost": (with_field(PAIR, 32, 255), "damaged"),
    "damaged late": (zip_of({"a": NOISE, "b": NOISE * 2, "c": b"good"}, method=0).replace(b"good", b"evil"), "damaged"),
    "encrypted": (with_field(zip_of({"a": b"a"}), 8, 1), "password"),
    "bzip2": (zip_of({"a": b"a"}, method=zipfile.ZIP_BZIP2), "Deflate"),
    "text": (b"Hello", "not a zip"),
    "gzipped text": (gzip.compress(b"Hello"), "not a zip"),
    "nothing": (b"", "empty"),
    "no members": (tar(), "empty"),
}


def test_a_bad_archive_is_refused_with_its_cause_and_nothing_is_stored(session, settings, monkeypatch, tmp_path):
    monkeypatch.setattr(blobs, "BATCH_BYTES", 2**21)
    settings.AGENTSITE_MAX_FILES, settings.AGENTSITE_MAX_WORKSPACE_BYTES = 100, 2**22
    for name, (data, cause) in BAD.items():
        (path := tmp_path / "in").write_bytes(data)  # Unlike BytesIO, a file raises OSError for a bad position.
        with path.open("rb") as file, pytest.raises((ValidationError, TooLarge), match=cause):
            workspaces.unpack(session.id, file)
        assert [table.objects.count() for table in (Blob, Hold, FileSet, Snapshot)] == [0, 0, 0, 1], name


def test_damage_anywhere_is_an_error_of_the_archive(session, tmp_path):
    chance, refused = random.Random(0), 0
    for sound in (zip_of({"é/a": b"a" * 99, "b": b""}), tar(link("é", "b"), b=b"b"), gzip.compress(tar(a=b"a"))):
        for _ in range(60):
            data = bytearray(sound)
            data[chance.randrange(len(data))] = chance.choice([0, 1, 127, 255])
            (tmp_path / "in").write_bytes(data)
            with (tmp_path / "in").open("rb") as file:
                try:
                    workspaces.unpack(session.id, file)
                except (ValidationError, TooLarge):
                    refused += 1
    assert refused > 60
