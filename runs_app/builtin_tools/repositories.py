"""The tools behind clone and push runs. Agents can name `push`, which always asks; only a run's mode starts `clone`."""

import asyncio
import math
from collections.abc import Callable
from functools import cache, partial
from typing import Annotated, cast

from django.utils import timezone
from pydantic import Field

from runs_app.loop.types import CommitRef, FileEdit
from runs_app.models import Commit, Repository, Run, ToolCall
from runs_app.repositories import cloning, origins, pushing, rights
from runs_app.repositories.git import GitError, Job
from runs_app.repositories.git_folder import Author
from runs_app.tools import ToolContext, ToolError, registry, tool
from runs_app.tools.registry import Terms, Tool
from runs_app.tools.results import Committed
from runs_app.user_code import isolation
from sessions_app.db import threads
from sessions_app.models import Session
from sessions_app.text import clean
from sessions_app.users import User

SECONDS = 3600
LONGEST_MESSAGE = 50_000

Branch = Annotated[str, Field(description="The branch's name. It usually has to start with agent/.")]
CommitMessage = Annotated[str, Field(description="The commit's message.", max_length=LONGEST_MESSAGE)]


async def clone(ctx: ToolContext, repository: str, ref: str = "") -> Committed:
    """Put a repository's files and history in the workspace."""
    return await _in_thread(partial(_clone, ctx, repository, ref), Job(ctx.show))


@tool(
    effect="repeatable",
    approval="always",
    serial=True,
    timeout=SECONDS,
    terms=lambda options: Terms("repeatable", always_ask=True, pins_files=True),
)
async def push(ctx: ToolContext, branch: Branch, message: CommitMessage) -> Committed:
    """Commit all that has changed in the workspace since its repository was cloned, and push it to a branch.

    A person approves each push. Ignored files are left out, and commits that you made yourself become part of this one.
    Pushing to the same branch again adds a commit.
    """
    if not message.strip():
        raise ToolError("A commit needs a message.")
    return await _in_thread(partial(_push, ctx, branch, clean(message)), Job(ctx.show))


@cache
def of_mode(mode: str) -> Tool:
    """Return the tool that a run of this mode calls, whatever else has its name."""
    return registry.make(clone if mode == Run.Mode.CLONE else push, effect="repeatable", timeout=SECONDS)


async def _in_thread(work: Callable[[Job], Committed], job: Job) -> Committed:
    task = asyncio.create_task(isolation.attempt(partial(work, job), math.inf))
    try:
        outcome = await asyncio.shield(task)
    except asyncio.CancelledError:
        job.cancel()
        await asyncio.wait([task])
        raise
    if isinstance(outcome, GitError):
        raise ToolError(str(outcome))
    if isinstance(outcome, BaseException):
        raise outcome
    return cast(Committed, outcome[0])


def _clone(ctx: ToolContext, name: str, ref: str, job: Job) -> Committed:
    repository = threads.read_now(_usable, ctx, name)
    cloned = cloning.clone(repository, ref, ctx.session_id, ctx.place.files_id, _author(ctx.user), job)
    for path, file in cloned.changes.items():
        edit = FileEdit(b"", file.executable, file.digest, file.size, file.link) if file else FileEdit(None)
        ctx.files.edits[path] = edit
    return Committed(cloned.report, CommitRef(repository.pk, Commit.Kind.CLONED, cloned.sha, clean(cloned.ref)[:255]))


def _push(ctx: ToolContext, branch: str, message: str, job: Job) -> Committed:
    origin, request = threads.read_now(_request, ctx, branch, message)
    sha, report = pushing.push(origin, ctx.place.files_id, request, job)
    return Committed(report, CommitRef(cast(int, origin.clone.repository_id), Commit.Kind.PUSHED, sha, branch))


def _usable(ctx: ToolContext, name: str) -> Repository:
    session = Session.objects.select_related("owner").get(id=ctx.session_id)
    if (repository := rights.usable(session, ctx.user).filter(name=name).first()) is None:
        raise GitError(rights.refusal(session, name))
    return repository


def _request(ctx: ToolContext, branch: str, message: str) -> tuple[origins.Origin, pushing.Push]:
    """Return where the call's session pushes to, and the push. It is dated to when the call was first made."""
    snapshot_id = Run.objects.values_list("turn__snapshot", flat=True).get(id=ctx.run_id)
    if (origin := origins.at(snapshot_id)) is None:
        raise GitError(origins.NOT_CLONED)
    if origin.repository is None:
        raise GitError(origins.DELETED)
    _usable(ctx, origin.repository.name)
    made = ToolCall.objects.filter(session=ctx.session_id, key=ctx.call_id).order_by("created_at")
    at = made.values_list("created_at", flat=True).first() or timezone.now()
    return origin, pushing.Push(branch, message, _author(ctx.user), at, origins.last_push(origin, snapshot_id, branch))


def _author(user: User) -> Author:
    username = user.get_username()
    return Author(
        user.get_full_name().strip() or username, user.email or f"{username.partition('@')[0]}@agentsite.invalid"
    )
