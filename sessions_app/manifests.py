"""Full listings of a workspace, stored every so often, so that reading one replays only the changes since."""

import json
import zlib
from collections.abc import Mapping
from typing import NamedTuple


class File(NamedTuple):
    digest: str
    size: int
    executable: bool


def is_due(backlog: int, count: int) -> bool:
    """Whether so many changes to a workspace of `count` files call for a new manifest.

    In proportion to the workspace, so that manifests add a constant number of bytes to each change.
    """
    return backlog > max(64, count // 8)


def encode(files: Mapping[str, File]) -> bytes:
    return zlib.compress(json.dumps(dict(sorted(files.items())), separators=(",", ":")).encode(), 1)


def decode(data: bytes) -> dict[str, File]:
    return {path: File(*fields) for path, fields in json.loads(zlib.decompress(data)).items()}
