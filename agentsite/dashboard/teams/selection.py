"""Whose sessions a list or a search is about."""

from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.http import QueryDict

from runs_app import access
from sessions_app.models import Project, Session, Share
from sessions_app.users import User


@dataclass(frozen=True)
class Selection:
    """The user's own sessions, those `shared` with them, or `everyone`'s that they may read; in one project or in any.

    Within a project it is everyone's, unless the address has an empty `all`.
    """

    user: User
    project: Project | None
    everyone: bool
    shared: bool

    @classmethod
    def of(cls, user: User, query: QueryDict, project: Project | None) -> "Selection":
        shared, wanted = bool(query.get("shared")), not query.get("shared") and bool(query.get("all", project))
        return cls(user, project, wanted and (project is not None or _has_colleagues(user)), shared)

    def sessions(self) -> QuerySet[Session]:
        """Return them, without those of evaluations."""
        found = Session.objects.exclude(purpose=Session.Purpose.EVALUATION)
        if self.project:
            found = found.filter(project=self.project)
        if self.shared:
            return access.shared_with(self.user, found, "owner")
        if self.everyone:
            return found if self.project else access.readable(self.user, found, "owner")
        return access.own(self.user, found, "owner")

    @property
    def is_scattered(self) -> bool:
        """Whether they lie in several projects and shares, so that no one index has them in order."""
        return self.everyone and self.project is None and not access.may_review(self.user)

    @property
    def query(self) -> dict[str, str]:
        """The parameters that ask for this selection, whatever project is switched to meanwhile."""
        whose = {"shared": "1"} if self.shared else {"all": "1" * self.everyone}
        return {"project": self.project.name if self.project else ""} | whose

    def context(self) -> dict[str, Any]:
        return {"selection": self, "project": self.project, "everyone": self.everyone}

    def has_colleagues(self) -> bool:
        return self.everyone or self.project is not None or _has_colleagues(self.user)

    def has_shares(self) -> bool:
        shares = Share.objects.filter(user=self.user)
        return self.shared or (shares.filter(session__project=self.project) if self.project else shares).exists()


def _has_colleagues(user: User) -> bool:
    return access.may_review(user) or access.projects_of(user).exists()
