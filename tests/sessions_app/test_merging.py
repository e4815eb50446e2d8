"""Three-way merges of workspaces, without a database."""

import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sessions_app import blobs, merging
from sessions_app.manifests import File
from sessions_app.workspace import Workspace
from tests.sessions_app.test_ignoring import git, write

TEXT = b"top\n" + b"middle\n" * 9 + b"bottom"
TOP, BOTTOM, BOTH = TEXT.replace(b"top", b"T"), TEXT.replace(b"bottom", b"B"), b"T\n" + b"middle\n" * 9 + b"B"
CONFLICT = object()


def merge(*trees):
    """A file is its bytes, or a pair of them and "x" or "link". Returns the merged tree, and the Merge."""
    contents, sides = merging.Contents(), []
    for tree in trees:
        pairs = {path: file if isinstance(file, tuple) else (file, "") for path, file in tree.items()}
        sides.append(
            {
                path: contents.add(data, kind == "x")._replace(link=kind == "link")
                for path, (data, kind) in pairs.items()
            }
        )
    made = merging.combine(*sides, contents)
    workspace = Workspace(sides[1])
    assert workspace.apply(made.changes) == made.changes

    def shown(file):
        data = contents.read(file.digest)
        return (data, "link") if file.link else (data, "x") if file.executable else data

    return {path: shown(file) for path, file in workspace.files.items()}, made


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "expected"),
    [
        (TEXT, TOP, BOTTOM, BOTH),
        (TEXT, TOP, BOTH, BOTH),
        *(tuple(text.replace(b"\n", end) for text in (TEXT, TOP, BOTTOM, BOTH)) for end in (b"\r\n", b"\r", b"\xe9\n")),
        tuple(text.decode().encode("utf-16") for text in (TEXT, TOP, BOTTOM, BOTH)),
        (TEXT, (TOP, "x"), BOTTOM, (BOTH, "x")),
        ((b"\0", "x"), b"\0", (b"\0\1", "x"), b"\0\1"),
        (None, TOP, TOP, TOP),
        (TEXT, None, None, None),
        (TEXT, TEXT, (b"a", "link"), (b"a", "link")),
        (TEXT, TOP, TEXT.replace(b"top", b"other"), CONFLICT),
        (TEXT, TOP, None, CONFLICT),
        (TEXT, (TEXT, "x"), None, CONFLICT),
        (None, TOP, BOTTOM, CONFLICT),
        (TEXT + b"\0", TOP + b"\0", BOTTOM + b"\0", CONFLICT),
        ((TEXT, "link"), (TOP, "link"), (BOTTOM, "link"), CONFLICT),
        (TEXT, TOP, (TEXT, "link"), CONFLICT),
    ],
    ids=lambda value: "",
)
def test_one_file_merges_alike_from_either_side(base, ours, theirs, expected):
    for here, there in ((ours, theirs), (theirs, ours)):
        merged, made = merge(*({"f": file} if file else {} for file in (base, here, there)))
        assert (merged.get("f"), list(made.conflicts)) == ((here, ["f"]) if expected is CONFLICT else (expected, []))


def test_a_file_conflicts_with_a_folder_unless_that_is_empty():
    merged, made = merge(
        {"was/a": b"1", "filled/": b"", "gone/": b""},
        {"was/a": b"1", "was/b": b"2", "x": b"3", "e/": b"", "filled/a": b"4", "gone/": b"", "y": b"5"},
        {"was": b"6", "x/a": b"7", "e": b"8", "filled/": b"", "new/": b"", "y/z/": b""},
    )
    assert list(made.conflicts) == ["was", "x"]
    assert sorted(merged) == ["e", "filled/a", "new/", "was/a", "was/b", "x", "y"]


TREES = st.dictionaries(
    st.sampled_from(["a", "a/", "a/b", "a/b/", "a/b/c", "a/d", "e"]), st.sampled_from([b"", b"1"])
).map(
    lambda tree: {
        path: b"" if path.endswith("/") else data
        for path, data in tree.items()
        if not any(other != path and other.startswith(path.removesuffix("/") + "/") for other in tree)
    }
)


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(TREES, TREES, TREES)
def test_any_merge_fits_on_a_disk_and_one_without_conflicts_is_symmetric(base, ours, theirs):
    (merged, made), (mirrored, other) = merge(base, ours, theirs), merge(base, theirs, ours)
    assert bool(made.conflicts) == bool(other.conflicts)
    assert made.conflicts or merged == mirrored
    assert merge(base, base, theirs)[0] == theirs


def test_an_ignored_path_is_merged_but_never_conflicts():
    merged, made = merge({}, {"a.pyc": b"\0a"}, {".gitignore": b"*.pyc", "a.pyc": b"\0b", "b.pyc": b"\0"})
    assert (merged["a.pyc"], merged["b.pyc"], made.conflicts) == (b"\0a", b"\0", {})
    assert "a.pyc" in made.notes[0]


def test_a_large_file_conflicts_without_being_read():
    sides = ({"f": File(blobs.digest(name), 2**28, False)} for name in (b"base", b"ours", b"theirs"))
    assert "too large" in merging.combine(*sides).conflicts["f"]


def test_the_merged_repository_is_sound_whatever_each_side_did(tmp_path):
    def commit(folder, name):
        write(folder, {name: name.encode()})
        git(folder, "add", ".")
        git(folder, "-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-qm", name)

    def copy(name):
        return shutil.copytree(base, tmp_path / name)

    def tree(folder):
        return {
            f"{path.relative_to(folder)}{'/' * path.is_dir()}": b"" if path.is_dir() else path.read_bytes()
            for path in folder.rglob("*")
            if path.is_file() or not any(path.iterdir())
        }

    def merged(name, ours, theirs):
        files, made = merge(tree(base), tree(ours), tree(theirs))
        for path in filter(lambda path: path.endswith("/"), files):
            (tmp_path / name / path).mkdir(parents=True)
        write(folder := tmp_path / name, {path: data for path, data in files.items() if not path.endswith("/")})
        git(folder, "fsck", "--full")
        assert not made.conflicts
        log = git(folder, "log", "--all", "--format=%s%d").decode()
        return sorted(log.splitlines()), git(folder, "status", "--short").decode(), made.notes

    (base := tmp_path / "base").mkdir()
    git(base, "init", "-qb", "main", "--template=")
    commit(base, "first")
    looked, committed, branched = copy("looked"), copy("committed"), copy("branched")
    git(looked, "status")
    commit(committed, "ours")
    git(committed, "gc", "-q")
    commit(branched, "theirs")
    git(branched, "checkout", "-qb", "topic")
    commit(branched, "more")
    git(branched, "gc", "-q")
    assert (
        merged("1", looked, committed) == merged("2", committed, looked) == (["first", "ours (HEAD -> main)"], "", [])
    )
    log, status, [note] = merged("3", committed, branched)
    assert (log, status) == (["first", "more (topic)", "ours (HEAD -> main)", "theirs"], "?? more\n?? theirs\n")
    assert git(branched, "rev-parse", "main").decode()[:12] in note
