"""What is ignored, as real git sees it."""

import os
import random
import subprocess

import pytest

from sessions_app import blobs, ignoring
from sessions_app.manifests import File

ENVIRONMENT = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


def git(folder, *arguments):
    return subprocess.run(["git", *arguments], cwd=folder, env=ENVIRONMENT, check=True, capture_output=True).stdout


def write(folder, files):
    for path, data in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data)


def rules(files, links=()):
    listing = {path: File(blobs.digest(data), len(data), False, path in links) for path, data in files.items()}
    return ignoring.of(listing, {blobs.digest(data): data for data in files.values()}.__getitem__)


def compare(folder):
    files = {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    ignored = rules(files)
    expected = git(folder, "ls-files", "-zoi", "--exclude-standard").decode().split("\0")[:-1]
    assert sorted(filter(ignored.is_ignored, files)) == sorted(expected)
    return ignored


def test_a_project_is_judged_as_git_judges_it(tmp_path):
    git(tmp_path, "init", "-q")
    names = "a.log keep.log src/b.log src/deep/c.log build/x build/kept src/build .venv/bin/python #x !y secret é.tmp"
    write(tmp_path, dict.fromkeys([*names.split(), "space ", "docs/a/b/out/i", "docs/out", ".env"], b""))
    root = b"\xef\xbb\xbf*.log\r\n!keep.log  \r\n# no\r\nbuild/\n!build/x\n\\#x\n\\!y\nspace\\ \ndocs/**/out/\n??.tmp\n"
    write(tmp_path, {".gitignore": root + b".*\n[oops\nsecret\\", "src/.gitignore": b"!/*.log"})
    write(tmp_path, {".venv/.gitignore": b"*\n", ".git/info/exclude": b"secret\nkeep.log\n"})
    git(tmp_path, "add", "-f", "build/kept")
    ignored = compare(tmp_path)
    assert [ignored.is_ignored(path) for path in ("build/", "build/new/", ".git/", ".venv/")] == [0, 1, 0, 1]
    assert [ignored.hides(path) for path in (".git/", "src/.git", "src/.git/HEAD", "src/a.git")] == [1, 1, 1, 0]


def test_random_patterns_match_as_in_git(tmp_path):
    git(tmp_path, "init", "-q")
    chance = random.Random(1)
    parts = ["a", "b", "ab", "*", "*", "**", "***", "?", "a*", "*b", "*a*b*", "[ab]", "[!a]*", "\\a", "*[[:alpha:]]"]

    def pattern():
        middle = "/".join(chance.choices(parts, k=chance.choice([1, 1, 2, 2, 3, 5])))
        return chance.choice(["", "", "!"]) + chance.choice(["", "", "/"]) + middle + chance.choice(["", "", "/"])

    for case in range(150):
        folders = ["", "a/", "ab/", "a/a/", "a/ab/", "ab/a/", "a/a/ab/", "a/a/ab/a/"]
        files = {f"{case}/{folder}{name}": b"" for folder in folders for name in ("b", "aab")}
        for folder in ("", chance.choice(folders)):
            files[f"{case}/{folder}.gitignore"] = "\n".join(pattern() for _ in range(3)).encode()
        write(tmp_path, files)
    compare(tmp_path)


@pytest.mark.parametrize(("version", "hashing"), [(2, "sha1"), (3, "sha1"), (4, "sha1"), (2, "sha256"), (4, "sha256")])
def test_the_index_is_read_in_each_format_and_up_to_any_damage(tmp_path, version, hashing):
    git(tmp_path, "init", "-q", f"--object-format={hashing}")
    names = {"a", "b/" + "long" * 60, "c/é", "c/f"}
    write(tmp_path, dict.fromkeys(names, b""))
    git(tmp_path, "add", *(["-N"] if version == 3 else []), ".")
    git(tmp_path, "update-index", f"--index-version={version}")
    index = (tmp_path / ".git/index").read_bytes()
    assert ignoring.tracked(index) == names
    for at in range(len(index)):
        assert ignoring.tracked(index[:at]) <= names
        assert len(ignoring.tracked(index[:at] + b"\xff" + index[at + 1 :])) <= len(names)


def test_a_repository_in_a_folder_keeps_what_it_tracks_unless_the_folder_is_ignored(tmp_path):
    git(tmp_path, "init", "-q")
    write(tmp_path, {"a.log": b""})
    git(tmp_path, "add", ".")
    index = (tmp_path / ".git/index").read_bytes()
    ignored = rules({".gitignore": b"*.log\ndeps/", "app/.git/index": index, "deps/x/.git/index": index})
    assert [ignored.is_ignored(path) for path in ("app/a.log", "app/b.log", "deps/x/a.log", "deps/")] == [0, 1, 1, 1]


def test_a_link_or_a_huge_file_ignores_nothing():
    assert not rules({".gitignore": b"a"}, links=[".gitignore"]).is_ignored("a")
    ignored = rules({".gitignore": b"a", "big/.gitignore": b"b\n" * 2**20 + b"!a"})
    assert [ignored.is_ignored(path) for path in ("a", "big/a", "big/b")] == [True, False, False]


def test_patterns_that_backtrack_or_abound_do_not_stall():
    ignored = rules({".gitignore": b"*a" * 40 + b"*b*\n" + b"**/a/" * 40 + b"b*\n"})
    assert not ignored.is_ignored("a" * 255)
    assert not ignored.is_ignored("a/" * 400 + "c")
    assert ignored.is_ignored("a" * 200 + "b")
    ignored = rules({".gitignore": b"".join(b"*aaaaaaaaaaaa%d*\n" % number for number in range(500))})
    assert not any(ignored.is_ignored(f"{'a' * 200}x{number}") for number in range(200))
