"""Patches, as real `git apply` takes them."""

import os
import random
import subprocess
import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from sessions_app import blobs, patches
from sessions_app.manifests import File
from sessions_app.patches import lines
from tests.sessions_app.test_ignoring import ENVIRONMENT

NAMES = st.sampled_from(["a", "b c", " d ", 'q"é', "-x", "a/b", "a/b/c", "b c/😀 b/x", "dev/null", "*"])
LINES = [b"a\n", b"b\n", b"a\r\n", b"\n", b"\r", b"\xff\xfe", b"-- a\n", b"\\ x\n", b"@@ \n", b" \n", b"\x0c"]
TEXTS = st.lists(st.sampled_from(LINES), max_size=25).map(b"".join)
FILES = st.one_of(
    st.tuples(TEXTS | st.binary(max_size=150), st.sampled_from(["plain", "plain", "executable"])),
    st.tuples(st.sampled_from([b"t", b"../x y", b"/nowhere/\xff", b"two\nlines"]), st.just("link")),
)
TREES = st.dictionaries(NAMES, FILES).map(
    lambda tree: {path: file for path, file in tree.items() if not any(path.startswith(f"{above}/") for above in tree)}
)


def patch_of(before, after):
    contents = {blobs.digest(data): [data] for data, _ in [*before.values(), *after.values()]}

    def file(tree, path):
        data, kind = tree.get(path, (None, ""))
        return None if data is None else File(blobs.digest(data), len(data), kind == "executable", kind == "link")

    paths = sorted(path for path in before | after if before.get(path) != after.get(path))
    parts = (patches.of_file(path, file(before, path), file(after, path), contents.get) for path in paths)
    return b"".join(b"".join(part) for part in parts)


def applied(tree, patch, *options):
    with tempfile.TemporaryDirectory() as folder:
        for name, (data, kind) in tree.items():
            (path := Path(folder, name)).parent.mkdir(parents=True, exist_ok=True)
            if kind == "link":
                path.symlink_to(os.fsdecode(data))
            else:
                path.write_bytes(data)
                path.chmod(0o755 if kind == "executable" else 0o644)
        command = ["git", "apply", "--allow-empty", *options]
        done = subprocess.run(command, input=patch, cwd=folder, env=ENVIRONMENT, capture_output=True, check=False)
        assert done.returncode == 0, done.stderr
        return {
            str(path.relative_to(folder)): (bytes(path.readlink()), "link")
            if path.is_symlink()
            else (path.read_bytes(), "executable" if path.stat().st_mode & 0o100 else "plain")
            for path in Path(folder).rglob("*")
            if path.is_symlink() or path.is_file()
        }


@settings(max_examples=80, deadline=None, derandomize=True, database=None)
@given(TREES, TREES)
def test_a_patch_turns_any_tree_into_any_other(before, after):
    assert applied(before, patch_of(before, after)) == after


def test_scattered_edits_give_small_hunks_and_apply_in_reverse():
    chance, before, after = random.Random(1), {}, {}
    for case in range(100):
        text = [b"%d\n" % chance.randrange(chance.choice([3, 1000])) for _ in range(300)]
        before[str(case)] = (b"".join(text), "plain")
        for _ in range(4):
            at = chance.randrange(len(text))
            text[at : at + chance.randrange(3)] = [b"new\n"] * chance.randrange(3)
        after[str(case)] = (b"".join(text), "plain")
    before["binary"], after["binary"] = (b"\0" + chance.randbytes(200), "plain"), (chance.randbytes(300_000), "plain")
    patch = patch_of(before, after)
    assert (applied(before, patch), applied(after, patch, "--reverse")) == (after, before)
    assert patch.count(b"\n-") + patch.count(b"\n+") <= 100 * (2 + 4 * 4)


def test_texts_past_the_bounds_still_apply(monkeypatch):
    monkeypatch.setattr(lines, "MAX_BYTES", 100_000)
    chance = random.Random(2)
    before, after = (
        {
            "unlike": (b"".join(chance.choices([b"a\n", b"b\n", b"c\n"], k=30_000)), "plain"),
            "large": (b"line\n" * count, "plain"),
        }
        for count in (30_000, 30_001)
    )
    patch = patch_of(before, after)
    assert (applied(before, patch), patch.count(b"GIT binary patch")) == (after, 1)
