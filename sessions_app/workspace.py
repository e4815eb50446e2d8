"""A workspace's listing in memory, which checks each change at a cost that depends only on that change."""

from collections import Counter
from collections.abc import Iterable, Mapping

from sessions_app.conf import app_settings
from sessions_app.errors import TooLarge
from sessions_app.manifests import File


class Workspace:
    def __init__(self, files: dict[str, File]) -> None:
        self.files = files
        self.size = sum(file.size for file in files.values())
        self._is_sorted = False
        self._below: Counter[str] | None = None

    def copy(self) -> "Workspace":
        other = Workspace({})
        other._is_sorted, other.size = self._is_sorted, self.size  # First: another thread may be sorting the files.
        other.files, other._below = self.files.copy(), self._entries_below().copy()
        return other

    def in_order(self) -> dict[str, File]:
        """Return a copy of the files, sorted by path."""
        if not self._is_sorted:
            files = self.files
            self.files, self._is_sorted = {path: files[path] for path in sorted(files)}, True
        return self.files.copy()

    def apply(self, wanted: Mapping[str, File | None]) -> dict[str, File | None]:
        """Write and remove files, and return what changed.

        Raises TooLarge past a limit, and ValueError if the files could not lie on a disk. It is of no use after that.
        """
        below = self._entries_below()
        changed = {path: file for path, file in wanted.items() if file != self.files.get(path)}
        self.replay(changed)
        written = {path: file for path, file in changed.items() if file}
        above = _count_by_folder(written)
        # A folder that holds something needs no entry of its own.
        filled = [entry for folder in above if below[folder] > 1 and (entry := f"{folder}/") in self.files]
        self.replay(dict.fromkeys(filled))
        for entry in filled:
            if changed.pop(entry, None) is None:
                changed[entry] = None
        if written:
            self._check(written)
        if clashes := [path for path in (*written, *above) if path in self.files and below[path]]:
            raise ValueError(f"{min(clashes)!r} cannot be both a file and a folder.")
        return changed

    def replay(self, changed: Mapping[str, File | None]) -> None:
        """Make changes without checking them."""
        added, removed = [], []
        for path, file in changed.items():
            old = self.files.get(path)
            self.size += (file.size if file else 0) - (old.size if old else 0)
            if file:
                self.files[path] = file
                if not old:
                    added.append(path)
            elif old:
                del self.files[path]
                removed.append(path)
        if added:
            self._is_sorted = False
        if self._below is not None:
            self._below.update(_count_by_folder(added))
            self._below.subtract(_count_by_folder(removed))

    def _entries_below(self) -> Counter[str]:
        if self._below is None:
            self._below = _count_by_folder(self.files)
        return self._below

    def _check(self, written: Mapping[str, File]) -> None:
        for path, file in written.items():
            require_file_size(path, file.size)
        require_room(len(self.files), self.size)


def require_file_size(path: str, size: int) -> None:
    if size > (limit := app_settings.AGENTSITE_MAX_FILE_BYTES):
        raise TooLarge("file_too_large", f"{path} has {size:,} bytes; a file may have {limit:,}.")


def require_room(count: int, size: int) -> None:
    if count > (limit := app_settings.AGENTSITE_MAX_FILES):
        raise TooLarge("too_many_files", f"The workspace would hold {count:,} files; it may hold {limit:,}.")
    if size > (limit := app_settings.AGENTSITE_MAX_WORKSPACE_BYTES):
        raise TooLarge("workspace_too_large", f"The workspace would hold {size:,} bytes; it may hold {limit:,}.")


def _count_by_folder(paths: Iterable[str]) -> Counter[str]:
    """Count the paths below each folder, at any depth. An empty folder's entry lies below that folder."""
    counts: Counter[str] = Counter()
    for folder, count in Counter(path.rpartition("/")[0] for path in paths).items():
        while folder:
            counts[folder] += count
            folder = folder.rpartition("/")[0]
    return counts
