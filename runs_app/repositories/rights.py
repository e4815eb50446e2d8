"""Which repositories a session may clone and push to."""

from django.db.models import QuerySet

from runs_app import access
from runs_app.models import Repository
from sessions_app.models import Session


def usable(session: Session) -> QuerySet[Repository]:
    """Return those of its own owner, whoever cloned before it was forked. An end user's session has none."""
    if session.end_user:
        return Repository.objects.none()
    return access.usable_repositories(session.owner, Repository.objects.all())


def may_use(session: Session, repository: Repository | None) -> bool:
    return repository is not None and usable(session).filter(pk=repository.pk).exists()


def refusal(session: Session, name: str) -> str:
    """Word a refusal so that it does not tell whether the repository exists."""
    if session.end_user:
        return "An end user's session cannot clone or push."
    return f"There is no repository named {name[:100]!r} that the session's owner may use."
