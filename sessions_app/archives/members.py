"""What the readers of zip and tar files have in common."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO, Literal, Protocol

from sessions_app.conf import app_settings
from sessions_app.errors import TooLarge

CUT_OFF = "The archive is cut off or damaged. Make it anew, and upload all of it."

Kind = Literal["file", "folder", "link", "hard link", "special"]


@dataclass(frozen=True, slots=True, eq=False)
class Member:
    """An entry of an archive, under the name that it has there. `executable` is None if the archive does not say.

    `open` gives the content of a file or the target of a link. A hard link's `source` names an earlier member.
    """

    name: str
    kind: Kind
    size: int
    executable: bool | None
    position: int
    open: Callable[[], IO[bytes]]
    source: str = ""


class Reader(Protocol):
    def members(self) -> Iterator[Member]:
        """Yield the members in order, once. Raises ValueError or TooLarge. Reading them in that order is fastest."""


def most_members() -> int:
    """An archive may have more members than a workspace has files: its folders, and what is skipped."""
    return max(3 * app_settings.AGENTSITE_MAX_FILES, 10_000)


def require_few(count: int) -> None:
    if count > most_members():
        limit = app_settings.AGENTSITE_MAX_FILES
        message = f"The archive has over {most_members():,} entries; a workspace may hold {limit:,} files."
        raise TooLarge("too_many_files", message)


def require_small(size: int) -> None:
    """Bound what is read of an archive, with all that is skipped."""
    limit = app_settings.AGENTSITE_MAX_WORKSPACE_BYTES
    if size > 2 * limit + 2048 * most_members():
        raise TooLarge("workspace_too_large", f"The archive unpacks to {size:,} bytes; a workspace may hold {limit:,}.")
