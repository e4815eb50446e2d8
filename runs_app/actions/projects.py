"""Actions on projects and their members."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import IntegrityError
from django.db.models import QuerySet

from runs_app import audit
from runs_app.actions import shares
from runs_app.models import validators
from sessions_app.changes import writing
from sessions_app.errors import Conflict
from sessions_app.models import Membership, Project, Role, Session, Share
from sessions_app.users import User

MOST_NAMED = 5


def save(project: Project) -> Project:
    """Create or change a project."""
    try:
        validators.validate_name(project.name)
    except ValidationError as error:
        raise ValidationError({"name": error.messages}) from None
    with audit.saving("project", project):
        project.full_clean()
        project.save()
    return project


def delete(project: Project) -> None:
    """Delete a project with its members' roles. Raises Conflict, naming them, while things belong to it."""
    try:
        with audit.deleting("project", project):
            if found := uses(project):
                raise Conflict("in_use", f"The project {project.name} still has {'; '.join(found)}.")
            project.delete()
    except IntegrityError:
        raise Conflict("in_use", f"The project {project.name} has just been put to use.") from None


def uses(project: Project) -> list[str]:
    """Describe what belongs to the project, as in "3 sessions" and "2 agents (billing, support)"."""
    found = []
    for relation in Project._meta.related_objects:
        table: Any = relation.related_model
        rows = table._base_manager.filter(**{relation.field.name: project})
        if table is not Membership and (count := rows.count()):
            noun = table._meta.verbose_name if count == 1 else table._meta.verbose_name_plural
            names = [] if table is Session else sorted(map(str, rows[:MOST_NAMED])) + ["..."] * (count > MOST_NAMED)
            found.append(f"{count:,} {noun} ({', '.join(names)})" if names else f"{count:,} {noun}")
    return found


def members_of(project: Project) -> QuerySet[Membership]:
    return project.memberships.select_related("user").order_by(f"user__{User.USERNAME_FIELD}")


def set_member(project: Project, user: User, role: str, *, from_sso: bool = False) -> Membership:
    """Give the user a role. A groups claim leaves alone a role that staff gave, and staff take over a claim's."""
    if role not in Role.values:
        raise ValidationError({"role": f"Choose one of {', '.join(Role.values)}."})
    with writing():
        member = _locked_member(project, user) or Membership(project=project, user=user, from_sso=from_sso)
        if from_sso and not member.from_sso:
            return member
        before = {"role": member.role or None, "from_sso": member.from_sso and member.pk is not None}
        member.role, member.from_sso = role, from_sso
        if changes := audit.differences(before, {"role": role, "from_sso": from_sso}):
            member.save()
            action = "member.changed" if before["role"] else "member.added"
            audit.record(action, f"{project.name}/{user.get_username()}", changes)
        return member


def remove_member(project: Project, user: User, *, from_sso: bool = False) -> None:
    """Take away the user's role, and their shares of the project's sessions. A groups claim takes only what one gave.

    Within seconds, their streams close and their runs in the project are cancelled. Harmless if they have no role.
    """
    with writing():
        if (member := _locked_member(project, user)) is None or (from_sso and not member.from_sso):
            return
        member.delete()
        audit.record(
            "member.removed", f"{project.name}/{user.get_username()}", {"role": {"from": member.role, "to": None}}
        )
        for share in Share.objects.filter(user=user, session__project=project):
            shares.remove(share)


def _locked_member(project: Project, user: User) -> Membership | None:
    """The project's row is locked, since the member's may not exist yet."""
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)
    return Membership.objects.filter(project=project, user=user).first()
