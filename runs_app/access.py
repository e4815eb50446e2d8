"""Who may do what to a session. Each rule but the first is for those who may read it."""

from django.contrib.auth.models import User

from sessions_app.models import Session
from sessions_app.models.session import may_review


def may_read(user: User, session: Session) -> bool:
    """`Session.objects.readable_by`, for one session."""
    return session.owner_id == user.pk or may_review(user)


def may_write(user: User, session: Session) -> bool:
    """Send, rewind, upload and change its settings: things that speak in the owner's name."""
    return session.owner_id == user.pk


def may_manage(user: User, session: Session) -> bool:
    """Cancel, retry, fork, end and delete."""
    return user.is_staff or may_write(user, session)
