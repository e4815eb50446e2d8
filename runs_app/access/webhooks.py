"""Whose webhooks are told of a session."""

from django.db.models import Q

from sessions_app.models import Membership
from sessions_app.users import User


def may_subscribe_to_all(user: User) -> bool:
    """Have a webhook that is told of everyone's sessions."""
    return user.is_staff


def webhooks_told_of(owner_id: int, project_id: int | None = None) -> Q:
    """Match the webhooks that may be told of a session of this owner. In a project, the owner must still be in it."""
    own = Q(owner=owner_id)
    if project_id is not None:
        own &= _is_in(project_id)
    return (own | Q(all_sessions=True, owner__is_staff=True)) & Q(owner__is_active=True)


def webhooks_of_members(project_id: int) -> Q:
    """Match the webhooks whose owners may follow all sessions of a project."""
    return _is_in(project_id) & Q(owner__is_active=True)


def _is_in(project_id: int) -> Q:
    return Q(owner__in=Membership.objects.filter(project=project_id).values("user")) | Q(owner__is_staff=True)
