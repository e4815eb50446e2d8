"""Building a git tree from a stored workspace: the cloned commit's, with what has changed since the clone."""

import os
from collections.abc import Mapping

from runs_app.repositories import trees
from runs_app.repositories.git import Git, GitError
from runs_app.tools import storage
from sessions_app import blobs, files, ignoring
from sessions_app.files import File


def build_tree(git: Git, commit: str, cloned_id: str | None, files_id: str | None) -> tuple[str, list[str]]:
    """Return the tree's id, and the changed paths that lie in submodules and so are left out."""
    base = trees.read(git, commit)
    changes = _changes(cloned_id, files_id, base)
    submodules = tuple(f"{path}/" for path, entry in base.items() if entry.mode == trees.SUBMODULE)
    left_out = [path for path in changes if path.startswith(submodules)]
    written = {path: file for path, file in changes.items() if file and not path.startswith(submodules)}
    ids = _write_objects(git, {file.digest: file for file in written.values()})
    records = [f"0 {'0' * len(commit)}\t{path}" for path, file in changes.items() if not file and path in base]
    records += [f"{_mode(file)} {ids[file.digest]}\t{path}" for path, file in written.items()]
    git.run("read-tree", commit)
    git.run("update-index", "-z", "--index-info", given=b"".join(os.fsencode(record) + b"\0" for record in records))
    # It passes over a path that it holds to be unsafe, such as one that some systems would take for .git.
    if refused := sorted(written.keys() - git.run("ls-files", "-z").split("\0")):
        raise GitError(f"Git does not allow these paths in a commit: {trees.name_some(refused)}. Rename them.")
    return git.run("write-tree"), left_out


def _changes(cloned_id: str | None, files_id: str | None, base: Mapping[str, trees.Entry]) -> dict[str, File | None]:
    """Return the differences that belong in a commit. What the cloned commit has is never ignored."""
    cloned, now = (storage.listing(each) if each else {} for each in (cloned_id, files_id))
    ignored, differences = ignoring.of(now, storage.read), files.differences(cloned, now)
    return {path: file for path, file in differences.items() if path in base or (file and not ignored.hides(path))}


def _mode(file: File) -> str:
    return trees.LINK if file.link else trees.EXECUTABLE if file.executable else trees.FILE


def _write_objects(git: Git, contents: Mapping[str, File]) -> dict[str, str]:
    """Give git the contents byte for byte, and return its ids by their digests."""
    (folder := git.scratch / "contents").mkdir()
    small = {digest: file for digest, file in contents.items() if file.size <= blobs.PIECE_BYTES}
    for digest, data in storage.read_many(small):
        git.job.check()
        (folder / digest).write_bytes(data)
    for digest in contents.keys() - small.keys():
        with (folder / digest).open("wb") as copy:
            for piece in storage.stream(digest):
                git.job.check()
                copy.write(piece)
    paths = "".join(f"contents/{digest}\n" for digest in contents).encode()
    ids = git.run("hash-object", "-w", "--no-filters", "--stdin-paths", given=paths).split()
    return dict(zip(contents, ids, strict=True))
