"""The source tree that is measured."""

import io
import subprocess
import sys
import tarfile
import time
from pathlib import Path

from benchmarks.target import Spoiled

Tree = dict[str, bytes]

GIT = ("git", "-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0")


def download(folder: Path) -> Path:
    """Fetch Django's source distribution with pip, from the index that pip is set to use."""
    options = ("--quiet", "--no-binary", "django", "--no-deps", "--dest", str(folder))
    done = subprocess.run([sys.executable, "-m", "pip", "download", *options, "django"], capture_output=True, text=True)
    if done.returncode:
        raise Spoiled(f"pip could not download Django; give an archive with --source. {done.stderr[-500:]}")
    return next(folder.glob("*.tar.gz"))


def read(archive: Path, scale: float) -> Tree:
    """Its files without their top folder. A scale below 1 takes that share of them."""
    with tarfile.open(archive) as source:
        files = [(member.name, file.read()) for member in source if (file := source.extractfile(member))]
    return {name.partition("/")[2]: data for name, data in files[: max(1, round(len(files) * scale))]}


def variant(tree: Tree, number: int) -> Tree:
    """The tree with contents that the site has not stored before. Files that were alike stay so."""
    return {path: data and data + b"\n#%d\n" % number for path, data in tree.items()}


def packed(tree: Tree) -> bytes:
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz", compresslevel=1) as archive:
        for path, data in tree.items():
            member = tarfile.TarInfo(path)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


def git_seconds(tree: Tree, folder: Path) -> float:
    """The time of `git add -A && git commit` in a new repository, once the files are on disk."""
    for path, data in tree.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data)
    subprocess.run([*GIT, "init", "-q"], cwd=folder, check=True, capture_output=True)
    began = time.perf_counter()
    subprocess.run([*GIT, "add", "-A"], cwd=folder, check=True, capture_output=True)
    subprocess.run([*GIT, "commit", "-qm", "All", "--no-gpg-sign"], cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - began
