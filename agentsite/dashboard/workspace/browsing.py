"""A flat list of paths, one folder at a time. An empty folder's path ends with a slash."""

import posixpath
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from runs_app import media
from sessions_app import blobs, ignoring
from sessions_app.files import File

ROWS = 200
PICTURES = media.IMAGES - {"image/tiff"}  # What browsers can show.


@dataclass
class Entry:
    """A file, or without one a folder with all that it has `held`."""

    path: str
    name: str
    file: File | None = None
    held: Mapping[str, File] = field(default_factory=dict)
    target: str = ""

    @cached_property
    def inside(self) -> int:
        return sum(path[-1] != "/" for path in self.held)

    @cached_property
    def version(self) -> str:
        """A digest that changes with its contents."""
        return version({self.path: self.file} if self.file else self.held)


def children(listing: Mapping[str, File], folder: str, limit: int) -> tuple[list[Entry], int]:
    """Return the folder's first entries, with folders ahead of files, and how many it has."""
    prefix = f"{folder}/" if folder else ""
    folders: defaultdict[str, dict[str, File]] = defaultdict(dict)
    loose = []
    for path, file in listing.items():
        if path.startswith(prefix):
            name, slash, _ = path.removeprefix(prefix).partition("/")
            if slash:
                folders[name][path] = file
            elif name:
                loose.append(name)
    first = [Entry(prefix + name, name, None, held) for name, held in islice(folders.items(), limit)]
    first += [Entry(prefix + name, name, listing[prefix + name]) for name in loose[: limit - len(first)]]
    return _with_targets(first), len(folders) + len(loose)


def matches(listing: Mapping[str, File], words: str, limit: int) -> tuple[list[Entry], int]:
    """Return the first files whose paths have all the words, and how many do. `.git` and ignored ones come last."""
    found, ignored = [path for path in listing if path[-1] != "/"], ignoring.of(listing)
    for word in words.casefold().split():
        found = [path for path in found if word in path.casefold()]
    first = dict.fromkeys(islice((path for path in found if not ignored.hides(path)), limit))
    first |= dict.fromkeys(found[:limit])
    return _with_targets([Entry(path, path, listing[path]) for path in islice(first, limit)]), len(found)


def under(listing: Mapping[str, File], path: str) -> dict[str, File]:
    """The file of that path, or all in that folder."""
    prefix = f"{path}/"
    return {each: file for each, file in listing.items() if each == path or each.startswith(prefix)}


def version(held: Mapping[str, File]) -> str:
    return blobs.digest("\0".join(f"{path}\0{held[path].digest}" for path in sorted(held)).encode())[:16]


def nearest_folder(listing: Mapping[str, File], folder: str) -> str:
    """Find the closest folder that exists. A rewind can take away the folder that is open."""
    folder = folder[:1024].strip("/")
    while folder and not any(path.startswith(f"{folder}/") for path in listing):
        folder = posixpath.dirname(folder)
    return folder


def trail(folder: str) -> list[Entry]:
    names = folder.split("/") if folder else []
    return [Entry("/".join(names[: index + 1]), name) for index, name in enumerate(names)]


def _with_targets(entries: list[Entry]) -> list[Entry]:
    links = [(entry, entry.file.digest) for entry in entries if entry.file and entry.file.link]
    for batch in blobs.batches(links, lambda link: 0):
        targets = blobs.read_many({digest for _, digest in batch})
        for entry, digest in batch:
            entry.target = targets[digest].decode(errors="replace")
    return entries
