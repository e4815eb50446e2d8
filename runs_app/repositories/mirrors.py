"""The worker's bare mirrors under AGENTSITE_HOME. They are a cache, and their locks are the kernel's.

A job holds a mirror's folder with a shared lock, and its `fetch.lock` alone while it writes to the mirror.
"""

import fcntl
import hashlib
import logging
import os
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from runs_app.conf import app_settings
from runs_app.models import Repository
from runs_app.repositories.git import Git, GitError, Job
from runs_app.repositories.remotes import Listing, Remote
from sessions_app.db import threads

logger = logging.getLogger(__name__)

IDLE_SECONDS = 30 * 24 * 3600
RETRY_SECONDS = 0.1

_DAMAGED = re.compile(r"^(error|fatal): .*(corrupt|is empty|bad object|bad config|inflate|packfile|pack-)", re.M)


class Mirror:
    """A mirror in use. `git` is the job's own scratch repository, which borrows the mirror's objects."""

    def __init__(self, repository: Repository, job: Job, place: Path, scratch: Path) -> None:
        self.remote = Remote(repository, scratch, place / "known_hosts")
        self.git = Git(job, scratch / "job.git", scratch)
        self._cache = Git(job, place / "mirror.git", scratch)
        self._lock = place / "fetch.lock"
        self._format = ""

    def list_refs(self, *patterns: str) -> Listing:
        """Ask the server for its refs. The first answer tells which kind of repository `git` has to be."""
        listing = self.remote.refs(self.git, *patterns)
        if not self._format:
            self._format = listing.object_format
            self._create(self.git)
            with self._writing():
                self._create(self._cache, unless_there=True)
            alternates = self.git.folder / "objects/info/alternates"
            alternates.write_text(os.path.relpath(self._cache.folder / "objects", self.git.folder / "objects"))
        return listing

    def fetch(self, *refspecs: str) -> None:
        """Bring what these name into the mirror. One that is damaged is made anew."""
        options = ("--progress", "--prune", "--no-tags", "--no-recurse-submodules", "--update-shallow")
        words = ("fetch", *options, "--", self.remote.url)
        with self._writing():
            for left in self._cache.folder.rglob("*"):  # By a fetch that was killed.
                if (left.suffix == ".lock" or left.match("objects/pack/tmp_*")) and left.is_file():
                    left.unlink()
            try:
                self.remote.run(self._cache, *words, *refspecs)
            except GitError as error:
                if not _DAMAGED.search(str(error)):
                    raise
                self._create(self._cache)
                self.remote.run(self._cache, *words, *refspecs)
            if (shallow := self._cache.folder / "shallow").exists():  # The server has only the latest commits.
                shutil.copy(shallow, self.git.folder)

    def fetch_all(self) -> None:
        """Fetch every branch and tag."""
        self.fetch("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")

    def fetch_commit(self, sha: str) -> bool:
        """Fetch one commit by its full id, unless the mirror has it. Returns whether it has it then."""
        if not self.has(sha):
            with suppress(GitError):
                self.fetch(f"{sha}:refs/asked/{sha}")
        return self.has(sha)

    def has(self, sha: str) -> bool:
        """Whether the commit is here with all that it needs, which a fetch that broke off may have left out."""
        return self._cache.succeeds("rev-list", "--quiet", "--objects", f"{sha}^{{commit}}", "--not", "--all")

    def tags_within(self, sha: str) -> dict[str, str]:
        """Return the tags in a commit's history, by their full names."""
        lines = self._cache.run("for-each-ref", f"--merged={sha}", "--format=%(refname) %(objectname)", "refs/tags/")
        return dict(line.split(" ") for line in lines.split("\n") if line)

    def _create(self, git: Git, *, unless_there: bool = False) -> None:
        if not (unless_there and git.succeeds("rev-parse", "--git-dir")):
            shutil.rmtree(git.folder, ignore_errors=True)
            git.run("init", "--quiet", "--bare", "--template=", f"--object-format={self._format}")

    @contextmanager
    def _writing(self) -> Iterator[None]:
        self._lock.touch()
        while True:
            with _locked(self._lock, fcntl.LOCK_EX) as locked:
                if locked:
                    yield
                    return
            self.git.job.cancelled.wait(RETRY_SECONDS)
            self.git.job.check()


@contextmanager
def borrow(repository: Repository, job: Job) -> Iterator[Mirror]:
    place = _root() / _name(repository.pk, repository.url)
    _root().mkdir(mode=0o700, exist_ok=True)
    while True:
        place.mkdir(exist_ok=True)
        with _locked(place, fcntl.LOCK_SH) as locked:
            if locked:
                with TemporaryDirectory(prefix="job-", dir=place) as scratch:
                    yield Mirror(repository, job, place, Path(scratch))
                return
        job.cancelled.wait(RETRY_SECONDS)
        job.check()


def sweep() -> None:
    """Remove the mirrors of repositories that are gone or have moved, idle ones, and what killed jobs left."""
    if not (places := list(_root().glob("*"))):
        return
    wanted = threads.read_now(lambda: {_name(*row) for row in Repository.objects.values_list("pk", "url")})
    for place in places:
        try:
            with _locked(place, fcntl.LOCK_EX) as locked:
                if locked:
                    kept = place.name in wanted and place.stat().st_mtime > time.time() - IDLE_SECONDS
                    for folder in list(place.glob("job-*")) if kept else [place]:
                        shutil.rmtree(folder)
        except OSError as error:
            logger.warning("The mirror %s could not be removed: %s", place, error)


def _root() -> Path:
    return Path(app_settings.AGENTSITE_HOME, "mirrors").absolute()


def _name(repository_id: int, url: str) -> str:
    return f"{repository_id}-{hashlib.sha256(url.encode()).hexdigest()[:16]}"


@contextmanager
def _locked(path: Path, kind: int) -> Iterator[bool]:
    descriptor, locked = None, False
    try:
        with suppress(BlockingIOError, FileNotFoundError):
            descriptor = os.open(path, os.O_RDONLY)
            fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
            locked = os.path.samestat(os.fstat(descriptor), path.stat())  # A sweep may have removed it just now.
        yield locked
    finally:
        if descriptor is not None:
            os.close(descriptor)
