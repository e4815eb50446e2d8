"""Sharing one session with a colleague."""

from functools import partial

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from runs_app import audit
from runs_app.actions import evaluations
from sessions_app.changes import changing, writing
from sessions_app.models import Role, Session, Share
from sessions_app.users import User

ROLES = (Role.VIEWER.value, Role.OPERATOR.value)


def of(session_id: str) -> QuerySet[Share]:
    return Share.objects.filter(session=session_id).select_related("user").order_by("created_at", "id")


def share(session_id: str, user: User, role: str) -> Share:
    """Let the user read the session and its subagents, and as an operator also work in them."""
    if role not in ROLES:
        raise ValidationError({"role": f"Choose {' or '.join(ROLES)}."})
    with changing(session_id) as change:
        row = Share.objects.filter(session=session_id, user=user).first() or Share(session_id=session_id, user=user)
        if row.pk is None:
            require_colleague(change.session, user)
        if changes := audit.differences({"role": row.role or None}, {"role": role}):
            action, row.role = "share.changed" if row.pk else "share.added", role
            row.save()
            audit.record(action, _target(row), changes)
        return row


def require_colleague(session: Session, user: User) -> None:
    """Raise ValidationError unless the session can be shared with this user."""
    if user.pk == session.owner_id:
        raise ValidationError({"user": f"{user.get_username()} owns this session."})
    if not user.is_active:
        raise ValidationError({"user": f"The account of {user.get_username()} is disabled."})


def unshare(session_id: str, user: User) -> None:
    """Within seconds, their streams close and their runs in it are cancelled. Harmless if they have no share."""
    if row := Share.objects.filter(session=session_id, user=user).first():
        remove(row)


def remove(row: Share) -> None:
    with writing():
        if Share.objects.filter(pk=row.pk).delete()[0]:
            audit.record("share.removed", _target(row), {"role": {"from": row.role, "to": None}})
            transaction.on_commit(partial(evaluations.delete_unreadable_forks, row.user))


def _target(row: Share) -> str:
    return f"{row.session_id}/{row.user.get_username()}"
