"""A flat list of paths, one folder at a time."""

import posixpath
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from runs_app import media
from sessions_app import blobs
from sessions_app.files import File

ROWS = 200
PICTURES = media.IMAGES - {"image/tiff"}  # What browsers can show.


class Entry(NamedTuple):
    """A file, or without one a folder that holds `inside` files. `version` changes with their contents."""

    path: str
    name: str
    file: File | None = None
    inside: int = 0
    version: str = ""


def children(listing: Mapping[str, File], folder: str) -> list[Entry]:
    """Folders first."""
    prefix = f"{folder}/" if folder else ""
    folders: defaultdict[str, dict[str, File]] = defaultdict(dict)
    loose = []
    for path, file in listing.items():
        if path.startswith(prefix):
            name, slash, _ = path.removeprefix(prefix).partition("/")
            if slash:
                folders[name][path] = file
            else:
                loose.append(_file(path, name, file))
    return [Entry(prefix + name, name, None, len(held), version(held)) for name, held in folders.items()] + loose


def under(listing: Mapping[str, File], path: str) -> dict[str, File]:
    """The file of that path, or all in that folder."""
    return {each: file for each, file in listing.items() if each == path or each.startswith(f"{path}/")}


def version(held: Mapping[str, File]) -> str:
    return blobs.digest("\0".join(f"{path}\0{held[path].digest}" for path in sorted(held)).encode())[:16]


def matches(listing: Mapping[str, File], words: str) -> list[Entry]:
    wanted = words.casefold().split()
    return [_file(path, path, file) for path, file in listing.items() if all(w in path.casefold() for w in wanted)]


def nearest_folder(listing: Mapping[str, File], folder: str) -> str:
    """Find the closest folder that exists. A rewind can take away the folder that is open."""
    folder = folder[:1024].strip("/")
    while folder and not any(path.startswith(f"{folder}/") for path in listing):
        folder = posixpath.dirname(folder)
    return folder


def trail(folder: str) -> list[Entry]:
    names = folder.split("/") if folder else []
    return [Entry("/".join(names[: index + 1]), name) for index, name in enumerate(names)]


def _file(path: str, name: str, file: File) -> Entry:
    return Entry(path, name, file, version=version({path: file}))
