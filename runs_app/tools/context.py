"""What a tool sees of its session. Its changes stay private until they commit with its result."""

import copy
import json
from collections.abc import Callable, Iterable, Iterator, MutableMapping
from importlib import import_module
from typing import TYPE_CHECKING, Any

import jsonpatch
from django.utils.functional import (
    SimpleLazyObject,
    cached_property,  # Before 3.12, functools has one lock for all instances.
)
from pydantic_core import to_jsonable_python

from runs_app.loop.types import Caveat, FileEdit, ToolInvocation
from runs_app.tools.scope import RunScope
from sessions_app.text import clean_json

if TYPE_CHECKING:
    from django.contrib.auth.models import User

    from runs_app.tools import storage
    from sessions_app.files import File
else:  # It imports models, and a module of tools must be importable before Django is set up.
    storage = SimpleLazyObject(lambda: import_module("runs_app.tools.storage"))

MOUNT = "/workspace"


class Files(MutableMapping[str, bytes]):
    """The workspace, from path to bytes. A file's content is read only when it is asked for.

    A path may start with /workspace/, as the shell shows it. A symbolic link reads as its target, and writing over
    one replaces it. Empty folders are not among the keys.
    """

    def __init__(self, file_set_id: str | None) -> None:
        self.edits: dict[str, FileEdit] = {}
        self._file_set_id = file_set_id

    @cached_property
    def entries(self) -> dict[str, "File"]:
        """Like `stored`, with the empty folders, whose paths end with a slash."""
        return storage.entries(self._file_set_id) if self._file_set_id else {}

    @cached_property
    def stored(self) -> dict[str, "File"]:
        """The files and links as they were when the call started."""
        return storage.listing(self._file_set_id) if self._file_set_id else {}

    def __getitem__(self, path: str) -> bytes:
        return b"".join(self.stream(path))

    def __setitem__(self, path: str, data: bytes) -> None:
        self.write(path, data)

    def __delitem__(self, path: str) -> None:
        if path not in self:
            raise KeyError(path)
        path = normalize(path)
        self.edits[path] = FileEdit(None)

    def __contains__(self, path: object) -> bool:
        if not isinstance(path, str):
            return False
        path = normalize(path)
        return self.edits[path].data is not None if path in self.edits else path in self.stored

    def __iter__(self) -> Iterator[str]:
        removed = {path for path, edit in self.edits.items() if edit.data is None or path.endswith("/")}
        return iter(sorted((self.stored.keys() | self.edits.keys()) - removed))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def describe(self, path: str) -> "File":
        """Return a file's `digest`, `size`, `executable` and `link` as they are now. Raises KeyError."""
        if path not in self:
            raise KeyError(path)
        path = normalize(path)
        return storage.describe(self.edits[path], self.stored.get(path)) if path in self.edits else self.stored[path]

    def stream(self, path: str) -> Iterator[bytes]:
        """Return a file's content as it is now, in pieces of a few megabytes. Raises KeyError."""
        if path not in self:
            raise KeyError(path)
        path = normalize(path)
        if (edit := self.edits.get(path)) is None:
            return storage.stream(self.stored[path].digest)
        return storage.stream(edit.digest) if edit.digest else iter([edit.data or b""])

    def read_many(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """Files as they were when the call started, fetched a few megabytes at a time, and each one whole."""
        return storage.read_many({path: self.stored[path] for path in paths})

    def write(self, path: str, data: bytes, executable: bool | None = None) -> None:
        """Like assignment, and can set or clear the executable bit."""
        if not isinstance(data, bytes | bytearray | memoryview):
            raise TypeError(f"A file holds bytes, not {type(data).__name__}.")
        path = normalize(path)
        if executable is None and path in self.edits:
            executable = self.edits[path].executable
        self.edits[path] = FileEdit(bytes(data), executable)

    def write_link(self, path: str, target: str | bytes) -> None:
        """Make a symbolic link. Only commands in the sandbox follow it."""
        data = target.encode(errors="surrogateescape") if isinstance(target, str) else bytes(target)
        storage.require_target(path, data)
        self.edits[normalize(path)] = FileEdit(data, executable=False, link=True)

    def write_stored(self, path: str, file: "File") -> None:
        """Write a file whose content is stored already: another file's, or one that `staging.hold_file` holds."""
        self.edits[normalize(path)] = FileEdit(b"", file.executable, file.digest, file.size, file.link)

    def make_folder(self, path: str) -> None:
        """Keep a folder even though it holds nothing."""
        self.edits[f"{normalize(path.removesuffix('/'))}/"] = FileEdit(b"", executable=False)

    def remove_folder(self, path: str) -> None:
        """Remove an empty folder. One that holds files goes with the last of them."""
        self.edits[f"{normalize(path.removesuffix('/'))}/"] = FileEdit(None)


class ToolContext:
    """Given to a tool that has a parameter of this type.

    `call_id` stays the same when a call is run again, so it serves as an idempotency key.
    """

    def __init__(
        self,
        call: ToolInvocation,
        session_id: str,
        run_id: str,
        user: "User",
        show: Callable[[str], None],
        context_window: int | None = None,
        scope: RunScope | None = None,
    ) -> None:
        self._scope = scope or RunScope()
        self.end_user = self._scope.end_user
        self.isolated = self._scope.isolated
        self.taken_over = self._scope.taken_over
        self.context_window = context_window
        self.caveat: Caveat = ""
        self.call_id = call.key
        self.options = call.options
        self.session_id = session_id
        self.run_id = run_id
        self.user = user
        self.files = Files(call.place.files_id)
        self.place = call.place
        self.state_id = call.place.state_id
        self._show = show

    def show(self, text: str) -> None:
        """Stream output to those who watch, from any thread. The model does not see it."""
        self._show(text)

    @cached_property
    def context(self) -> dict[str, Any]:
        """The session's context, with the run's keys over it. The model never sees it, and changes are not kept."""
        return copy.deepcopy(dict(self._scope.context))

    @cached_property
    def metadata(self) -> dict[str, Any]:
        """The session's metadata, or in a subagent that of the session at the top. Changes are not kept."""
        return copy.deepcopy(dict(self._scope.metadata))

    @cached_property
    def secrets(self) -> dict[str, str]:
        return self._scope.secrets()

    @cached_property
    def state(self) -> dict[str, Any]:
        # Two of a tool's threads may be the first to ask.
        document: dict[str, Any] = self.__dict__.setdefault("state", copy.deepcopy(self._state_before))
        return document

    def state_patch(self) -> list[dict[str, Any]]:
        """What the tool did to the state. Raises ValueError if it put in something that is not JSON."""
        if "state" not in self.__dict__:
            return []
        try:
            after = clean_json(json.loads(json.dumps(self.state, default=to_jsonable_python)))
        except (TypeError, ValueError, RecursionError) as error:
            raise ValueError(f"The state must be JSON: {error}") from None
        return list(jsonpatch.make_patch(self._state_before, after))

    @cached_property
    def _state_before(self) -> dict[str, Any]:
        return storage.read_state(self.state_id) if self.state_id else {}


def normalize(path: str) -> str:
    """The workspace's spelling of a path that a model gave. Raises ValueError for one that names no file in it."""
    return storage.normalize(path.removeprefix(f"{MOUNT}/"))
