"""The paths in a .git/index.

dulwich's reader is not used: it has no bounds, and misreads version 4 after a name of 128 bytes or more.
"""

import struct
from collections.abc import Iterator
from contextlib import suppress

MAX_INDEX_BYTES = 32 * 2**20

_EXTENDED, _LENGTH = 0x4000, 0xFFF


def tracked(index: bytes) -> set[str]:
    """Return the paths that git tracks. Of a damaged index, those before the damage."""
    found: list[set[str]] = []
    for hash_bytes in (20, 32):  # Only the repository's configuration says whether it uses SHA-1 or SHA-256.
        paths: set[str] = set()
        found.append(paths)
        with suppress(ValueError, IndexError, struct.error):
            paths.update(name.decode(errors="surrogateescape") for name in _names(index, hash_bytes) if name)
            return paths
    return max(found, key=len)


def _names(index: bytes, hash_bytes: int) -> Iterator[bytes]:
    signature, version, count = struct.unpack_from(">4sLL", index)
    if signature != b"DIRC" or version not in (2, 3, 4):
        return
    start, name, total = 12, b"", 0
    for _ in range(count):
        [flags] = struct.unpack_from(">H", index, start + 40 + hash_bytes)
        at, kept = start + 42 + hash_bytes + (2 if flags & _EXTENDED else 0), b""
        if version == 4:
            dropped = index[at] & 0x7F
            while index[at] & 0x80 and dropped < _LENGTH:
                at += 1
                dropped = (dropped + 1) << 7 | index[at] & 0x7F
            at, kept = at + 1, name[: len(name) - dropped]
        end = index.index(b"\0", at)
        name = kept + index[at:end]
        total += len(name) + 62
        if min(len(name), _LENGTH) != flags & _LENGTH or total > 2 * MAX_INDEX_BYTES:
            raise ValueError("The index is damaged.")
        yield name
        start = end + 1 if version == 4 else start + ((end - start + 8) & ~7)
