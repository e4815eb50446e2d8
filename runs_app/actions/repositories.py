"""Actions on repositories, and the runs that clone and push."""

from collections.abc import Iterable
from typing import Any

from django.contrib.auth.models import Group
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import ProtectedError, QuerySet

from runs_app import access, audit
from runs_app.actions import runs
from runs_app.actions.field_errors import blaming
from runs_app.actions.sessions import require_idle, require_open
from runs_app.builtin_tools.repositories import LONGEST_MESSAGE
from runs_app.engine import authors, git_runs, queue
from runs_app.models import Repository, Run, git_names
from runs_app.repositories import origins, rights
from sessions_app import tree
from sessions_app.changes import changing
from sessions_app.errors import Conflict
from sessions_app.models import Session
from sessions_app.text import clean
from sessions_app.users import User


def usable(user: User) -> QuerySet[Repository]:
    return access.usable_repositories(user, Repository.objects.all())


def save(
    repository: Repository,
    secret: str | None = None,
    users: Iterable[User] | None = None,
    groups: Iterable[Group] | None = None,
) -> Repository:
    """Create or change a repository. What is None stays as it is, and what is empty is cleared."""
    with audit.saving("repository", repository):
        repository.full_clean()
        repository.set_secret(secret)
        repository.save()
        if users is not None:
            repository.users.set(users)
        if groups is not None:
            repository.groups.set(groups)
    return repository


def delete(repository: Repository) -> None:
    """Sessions keep the files that they cloned. Each worker removes its mirror within a minute or so."""
    try:
        with audit.deleting("repository", repository):
            repository.delete()
    except ProtectedError as error:
        names = ", ".join(sorted(map(str, error.protected_objects))[:5])
        raise Conflict("in_use", f"Schedules still clone this repository: {names}.") from None


def clone(session_id: str, repository: Repository, ref: str = "", by: User | None = None) -> Run:
    """Queue a run that puts a branch, a tag or a commit in the workspace. By default that is the default branch."""
    if ref:
        with blaming("ref"):
            git_names.check_ref(ref)
    with changing(session_id) as change:
        if not rights.may_use(change.session, repository, by):
            raise ValidationError({"repository": rights.refusal(change.session, repository.name)})
        require_open(change.session)
        text = f"Clone the repository {repository.name}{f' at {ref}' if ref else ''} into the workspace."
        options = {"arguments": {"repository": repository.name} | ({"ref": ref} if ref else {})}
        author_id = authors.id_for(change.session, by)
        return runs.enqueue(change, mode=Run.Mode.CLONE, pending_input=text, options=options, author_id=author_id)


def push(session_id: str, branch: str, message: str, head: str | None = None, by: User | None = None) -> Run:
    """Queue a run that commits what has changed since the clone, and pushes it.

    `head` is the snapshot that the person reviewed. Raises Conflict unless the files are still that snapshot's.
    """
    with blaming("branch"):
        git_names.check_branch(branch)
    if not (message := clean(message)).strip() or len(message) > LONGEST_MESSAGE:
        raise ValidationError({"message": f"Write the commit's message, in at most {LONGEST_MESSAGE:,} characters."})
    with changing(session_id) as change:
        session = change.session
        require_open(session)
        options: dict[str, Any] = {"arguments": {"branch": branch, "message": message}}
        if head:
            require_idle(session)
            options["seen_files"] = tree.find(session, head).files_id
            if options["seen_files"] != session.head.files_id:
                raise Conflict("files_changed", git_runs.FILES_CHANGED)
        if not queue.unended(session_id).filter(mode=Run.Mode.CLONE).exists():  # Or else only the run can tell.
            prefix = _destination(session, by).branch_prefix
            with blaming("branch"):
                git_names.check_branch(branch, prefix)
        text = f"Push the changes to the branch {branch}."
        author_id = authors.id_for(session, by)
        return runs.enqueue(change, mode=Run.Mode.PUSH, pending_input=text, options=options, author_id=author_id)


def _destination(session: Session, by: User | None) -> Repository:
    if (origin := origins.at(session.head_id)) is None or origin.repository is None:
        raise Conflict("not_cloned", origins.DELETED if origin else origins.NOT_CLONED)
    if not rights.may_use(session, origin.repository, by):
        raise PermissionDenied(rights.refusal(session, origin.repository.name))
    return origin.repository
