"""Full listings of a workspace, stored every so often, so that reading one replays only the changes since."""

import json
import zlib
from collections.abc import Mapping
from typing import NamedTuple


class File(NamedTuple):
    """The content of a symbolic `link` is its target."""

    digest: str
    size: int
    executable: bool
    link: bool = False


def is_due(backlog: int, count: int) -> bool:
    """Whether so many changes to a workspace of `count` files call for a new manifest.

    In proportion to the workspace, so that manifests add a constant number of bytes to each change.
    """
    return backlog > max(64, count // 8)


def encode(files: Mapping[str, File]) -> bytes:
    rows = {path: file if file.link else file[:3] for path, file in sorted(files.items())}
    return zlib.compress(json.dumps(rows, separators=(",", ":")).encode(), 1)


def decode(data: bytes) -> dict[str, File]:
    return {path: File(*fields) for path, fields in json.loads(zlib.decompress(data)).items()}
