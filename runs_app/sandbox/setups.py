"""When an environment's setup is due in a checkout, and when the checkout's cache must go first."""

import json
import re
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from runs_app.models import Environment
from runs_app.sandbox.capturing import Changes
from runs_app.sandbox.checkout import Checkout
from runs_app.tools import storage
from runs_app.tools.context import Files
from sessions_app import blobs, tree
from sessions_app.files import File
from sessions_app.models import FileSet

# Lock files, and the manifests of projects that have none.
LOCK_NAMES = (
    *("package.json", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "bun.lockb"),
    *("pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "environment.yml", "conda-lock.yml"),
    *("go.mod", "go.sum", "Cargo.toml", "Gemfile", "composer.json", "pom.xml", "build.gradle", "build.gradle.kts"),
    *("gradle.lockfile", "packages.lock.json", "Package.resolved"),
)
_LOCK_ENDINGS = (*LOCK_NAMES, ".lock", ".txt", ".in", ".toml")
_LOCK = re.compile(
    rf"(?:^|/)(?:{'|'.join(map(re.escape, LOCK_NAMES))}|[^/]+\.lock|pylock[^/]*\.toml"
    r"|(?:[^/]*(?:requirements|constraints)[^/]*|requirements/[^/]+)\.(?:txt|in))\Z"
)
_FOREIGN = re.compile(r"(?:^|/)(?:\.git|node_modules|site-packages)/")


@dataclass
class Record:
    """What a checkout remembers of its cache."""

    environment: int | None = None
    files_id: str | None = None  # Where the last call started.
    unfinished: bool = False  # A setup has begun, and not succeeded.
    definition: str = ""  # A digest of the setup that succeeded last.
    locks: str = ""  # A digest of the lock files as it left them.
    cached: list[str] = field(default_factory=list)  # What it added to the cache.
    replaced: dict[str, tuple[Any, ...] | None] = field(default_factory=dict)  # The stored files that it changed.


class Setup:
    def __init__(self, checkout: Checkout, environment: Environment | None, files_id: str | None) -> None:
        self._checkout, self._files_id = checkout, files_id
        self.name, self.script = (environment.name, environment.setup) if environment else ("", "")
        self._environment = environment.pk if environment else None
        parts = environment and [environment.setup, environment.variables, environment.encrypted_secrets]
        self._definition = blobs.digest(json.dumps(parts, sort_keys=True).encode())
        self._record = Record(**checkout.setup)
        self._cached_before: set[str] = set()

    def sync(self, files: Files, cancel: threading.Event) -> bool:
        """Bring the checkout to these files, without a cache that does not fit them. Returns whether setup is due."""
        if self._record.environment != self._environment or self._record.unfinished:
            self._drop_cache()
        differed = self._checkout.sync(files, cancel)
        if self._checkout.cached and self._went_back(differed):
            self._drop_cache()
            self._checkout.sync(files, cancel)
        self._record.files_id = self._files_id
        self._checkout.setup = vars(self._record)
        return bool(self.script.strip()) and not self._is_done()

    def begin(self) -> None:
        self._record.unfinished, self._cached_before = True, self._checkout.cached
        self._checkout.save()

    def finish(self, changes: Changes) -> None:
        record, cached = self._record, self._checkout.cached
        record.unfinished, record.definition, record.locks = False, self._definition, _locks(self._checkout.entries)
        record.cached = sorted((cached - self._cached_before) | cached.intersection(record.cached))
        record.replaced = {
            path: before and tuple(before) for path, (before, after) in changes.items() if after or path[-1] != "/"
        }
        self._checkout.save()

    def note_command(self, changes: Changes) -> None:
        """A command that undoes what setup stored means to, so setup does not run again for it."""
        if changes:
            replaced = self._record.replaced
            self._record.replaced = {path: before for path, before in replaced.items() if self._differs(path, before)}

    def _is_done(self) -> bool:
        """Its work may have been undone since: by a command that cleaned up, a cancelled call or a rewind."""
        record, checkout = self._record, self._checkout
        return (
            (record.definition, record.locks) == (self._definition, _locks(checkout.entries))
            and all(map(checkout.has, record.cached))
            and all(self._differs(path, before) for path, before in record.replaced.items())
        )

    def _differs(self, path: str, before: tuple[Any, ...] | None) -> bool:
        """A folder that setup made may have been filled since, and then has no entry of its own."""
        return path[:-1] in self._checkout.folders if path[-1] == "/" else self._checkout.entries.get(path) != before

    def _went_back(self, differed: set[str]) -> bool:
        """Whether the cache is from a future that was given up, with other lock files or other ignored paths."""
        locks_differed = any(map(_is_lock, differed))
        if locks_differed and self._record.locks == _locks(self._checkout.entries):
            return True
        if not locks_differed and not any(path.endswith(".gitignore") for path in differed):
            return False
        return not storage.query(_descends, self._files_id, self._record.files_id)

    def _drop_cache(self) -> None:
        """The next sync removes it. It is forgotten on disk first, should that be interrupted."""
        self._record = Record(self._environment)
        self._checkout.cached, self._checkout.setup = set(), vars(self._record)
        self._checkout.save()


def _is_lock(path: str) -> bool:
    return path.endswith(_LOCK_ENDINGS) and bool(_LOCK.search(path)) and not _FOREIGN.search(path)


def _locks(entries: Mapping[str, File]) -> str:
    found = sorted((path, entries[path].digest) for path in entries if path.endswith(_LOCK_ENDINGS) and _is_lock(path))
    return blobs.digest(json.dumps(found).encode())


def _descends(files_id: str | None, earlier_id: str | None) -> bool:
    if earlier_id is None or files_id is None:
        return earlier_id is None
    earlier = FileSet.objects.filter(id=earlier_id)
    depth = earlier.values_list("depth", flat=True).first()
    return depth is not None and earlier.filter(id__in=tree.lineage(FileSet, files_id, depth)).exists()
