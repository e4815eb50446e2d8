"""A workspace's listing in memory, which checks each change at a cost that depends only on that change."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from sessions_app.conf import app_settings
from sessions_app.errors import TooLarge
from sessions_app.manifests import File


class Workspace:
    def __init__(self, files: dict[str, File]) -> None:
        self.files = files
        self.size = sum(file.size for file in files.values())
        self._files_below = Counter(_folders(files))

    def apply(self, wanted: Mapping[str, File | None]) -> dict[str, File | None]:
        """Write and remove files, and return what changed.

        Raises TooLarge past a limit, and ValueError if the files could not lie on a disk. It is of no use after that.
        """
        changed = {path: file for path, file in wanted.items() if file != self.files.get(path)}
        written = {path: file for path, file in changed.items() if file}
        # A folder that now holds something needs no entry of its own.
        above = {f"{folder}/" for folder in _folders(path.removesuffix("/") for path in written)}
        changed |= dict.fromkeys(above & self.files.keys())
        replaced = {path: self.files.pop(path) for path in changed if path in self.files}
        self.files |= written
        self.size += sum(file.size for file in written.values()) - sum(file.size for file in replaced.values())
        self._files_below.subtract(_folders(replaced))
        self._files_below.update(_folders(written))
        if written:
            self._check(written)
        return changed

    def _check(self, written: Mapping[str, File]) -> None:
        for path, file in written.items():
            if file.size > (limit := app_settings.AGENTSITE_MAX_FILE_BYTES):
                raise TooLarge("file_too_large", f"{path} has {file.size:,} bytes; a file may have {limit:,}.")
        if (count := len(self.files)) > (limit := app_settings.AGENTSITE_MAX_FILES):
            raise TooLarge("too_many_files", f"The workspace would hold {count:,} files; it may hold {limit:,}.")
        if (size := self.size) > (limit := app_settings.AGENTSITE_MAX_WORKSPACE_BYTES):
            raise TooLarge("workspace_too_large", f"The workspace would hold {size:,} bytes; it may hold {limit:,}.")
        if clashes := [
            path for path in {*written, *_folders(written)} if path in self.files and self._files_below[path]
        ]:
            raise ValueError(f"{min(clashes)!r} cannot be both a file and a folder.")


def _folders(paths: Iterable[str]) -> Iterator[str]:
    """The folders above each path, at every level."""
    for path in paths:
        while path := path.rpartition("/")[0]:
            yield path
