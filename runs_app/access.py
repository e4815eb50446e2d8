"""Who may do what to a session that they can read. `Session.objects.readable_by` says which those are."""

from django.contrib.auth.models import User

from sessions_app.models import Session


def may_write(user: User, session: Session) -> bool:
    """Send, rewind, upload and change its settings: things that speak in the owner's name."""
    return session.owner_id == user.pk


def may_manage(user: User, session: Session) -> bool:
    """Cancel, retry, fork, end and delete."""
    return user.is_staff or may_write(user, session)
