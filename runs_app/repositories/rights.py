"""Which repositories a session may clone and push to."""

from django.db.models import QuerySet

from runs_app import access
from runs_app.models import Repository
from sessions_app.models import Session
from sessions_app.users import User


def usable(session: Session, user: User | None = None) -> QuerySet[Repository]:
    """Return those of the user who acts, by default its owner, whoever cloned. An end user's session has none."""
    if session.end_user:
        return Repository.objects.none()
    return access.repositories_for(user or session.owner, session.project_id, Repository.objects.all())


def may_use(session: Session, repository: Repository | None, user: User | None = None) -> bool:
    return repository is not None and usable(session, user).filter(pk=repository.pk).exists()


def refusal(session: Session, name: str) -> str:
    """Word a refusal so that it does not tell whether the repository exists."""
    if session.end_user:
        return "An end user's session cannot clone or push."
    return f"There is no repository named {name[:100]!r} that you may use in this session."
