"""Which paths a workspace may have."""

import posixpath
import re

MAX_TARGET_BYTES = 4095

_UNFIT = re.compile(r"[\x00-\x1f\x7f\\\ud800-\udfff]")


def normalize(path: str) -> str:
    """The one spelling of a workspace path. Raises ValueError for a path that leaves it or fits no file system."""
    if _UNFIT.search(path):
        raise ValueError(f"The path {path!a} holds a control character or a backslash.")
    if path.startswith("/") or ".." in path.split("/"):
        raise ValueError(f"The path {path!r} leaves the workspace: give a relative one without '..'.")
    normal = posixpath.normpath(path)
    if normal == "." or path.endswith("/"):
        raise ValueError(f"The path {path!r} names no file.")
    if len(normal.encode()) > 1024 or any(len(name.encode()) > 255 for name in normal.split("/")):
        raise ValueError("A path may be 1,024 bytes long, and each name in it 255.")
    return normal


def normalize_entry(path: str) -> str:
    """Like `normalize`, but keep the slash that ends a folder's path."""
    return f"{normalize(folder)}/" if (folder := path.rstrip("/")) and folder != path else normalize(path)


def require_target(path: str, target: bytes) -> None:
    """Raise ValueError unless a file system could hold a symbolic link to this target."""
    if not 0 < len(target) <= MAX_TARGET_BYTES or b"\0" in target:
        raise ValueError(f"The link {path!r} needs a target of 1 to {MAX_TARGET_BYTES:,} bytes, none of them null.")
