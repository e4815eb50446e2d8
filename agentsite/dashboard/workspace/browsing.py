"""A flat list of paths, one folder at a time."""

import posixpath
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from sessions_app.files import File

ROWS = 200


class Entry(NamedTuple):
    """A file, or without one a folder that holds `inside` files."""

    path: str
    name: str
    file: File | None = None
    inside: int = 0


def children(listing: Mapping[str, File], folder: str) -> list[Entry]:
    """Folders first."""
    prefix = f"{folder}/" if folder else ""
    below = {path.removeprefix(prefix): file for path, file in listing.items() if path.startswith(prefix)}
    folders = Counter(name.partition("/")[0] for name in below if "/" in name)
    return [Entry(prefix + name, name, inside=count) for name, count in folders.items()] + [
        Entry(prefix + name, name, file) for name, file in below.items() if "/" not in name
    ]


def matches(listing: Mapping[str, File], words: str) -> list[Entry]:
    wanted = words.casefold().split()
    return [Entry(path, path, file) for path, file in listing.items() if all(w in path.casefold() for w in wanted)]


def nearest_folder(listing: Mapping[str, File], folder: str) -> str:
    """A rewind can take away the folder that is open."""
    folder = folder[:1024].strip("/")
    while folder and not any(path.startswith(f"{folder}/") for path in listing):
        folder = posixpath.dirname(folder)
    return folder


def trail(folder: str) -> list[Entry]:
    names = folder.split("/") if folder else []
    return [Entry("/".join(names[: index + 1]), name) for index, name in enumerate(names)]
