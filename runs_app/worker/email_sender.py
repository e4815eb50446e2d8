"""Sending the notifications that are due. All of one user's go in one email."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from smtplib import SMTPRecipientsRefused

from django.conf import settings
from django.core import mail
from django.db.models import F, QuerySet
from django.utils import timezone

from runs_app import access, links
from runs_app.actions import decisions, emails
from runs_app.engine import authors
from runs_app.models import Notification, Run, ToolCall
from sessions_app.changes import changing, writing
from sessions_app.models import Session
from sessions_app.users import User

logger = logging.getLogger(__name__)

TIMEOUT = 15
CLAIM = timedelta(minutes=5)  # Also the pause before the next attempt.
ATTEMPTS = 24
BATCH, LISTED = 500, 20


def due() -> QuerySet[Notification]:
    return Notification.objects.filter(due_at__lte=timezone.now())


def send_due() -> None:
    for notification_id, session_id in list(due().filter(user=None).values_list("id", "run__session")[:BATCH]):
        with suppress(Session.DoesNotExist), changing(session_id):  # Whoever deletes it would miss the new rows.
            _address(notification_id)
    for user in User.objects.filter(pk__in=due().values("user")):
        if claimed := _claim(user):
            _attempt(user, claimed)


def _address(notification_id: int) -> None:
    """Replace a notification by one for each user whom it concerns now."""
    if found := Notification.objects.filter(id=notification_id).first():
        found.delete()
        about = {"run_id": found.run_id, "call_id": found.call_id, "due_at": found.due_at}
        Notification.objects.bulk_create(Notification(user=user, **about) for user in _concerned(found))


def _concerned(notification: Notification) -> list[User]:
    run = notification.run
    if notification.call:
        return [] if run.status == Run.Status.CANCELLING else decisions.awaited_users(notification.call)
    sender = authors.sender(run)
    is_retried = Run.objects.filter(session=run.session_id, retry_of=run.id).exists()
    return [sender] if sender.is_active and access.may_read(sender, run.session) and not is_retried else []


def _claim(user: User) -> list[Notification]:
    """Moving `due_at` is the claim: if this worker dies, they fall due again."""
    with writing():
        ids = list(due().filter(user=user).select_for_update().order_by("id").values_list("id", flat=True)[:BATCH])
        claimed = Notification.objects.filter(id__in=ids)
        claimed.update(due_at=timezone.now() + CLAIM, attempts=F("attempts") + 1)
    return list(claimed.select_related("call", "run__session").order_by("id"))


def _attempt(user: User, claimed: Sequence[Notification]) -> None:
    preference = emails.preference_of(user)
    wanted = [each for each in claimed if (preference.waiting if each.call else preference.failed)]
    done = claimed
    try:
        if user.email and (current := [each for each in wanted if user in _concerned(each)]):
            _message(user, current).send()
    except Exception as error:  # Each backend has exceptions of its own.
        logger.warning("An email to %s could not be sent: %r", user.get_username(), error)
        if not _is_refused_for_good(error):
            done = [each for each in claimed if each.attempts >= ATTEMPTS]
    with writing():
        Notification.objects.filter(id__in=[each.id for each in done]).delete()


def _is_refused_for_good(error: Exception) -> bool:
    return isinstance(error, SMTPRecipientsRefused) and all(code >= 500 for code, _ in error.recipients.values())


def _message(user: User, notifications: Sequence[Notification]) -> mail.EmailMessage:
    """Compose it. Nothing that a person or a model wrote leaves the site this way, apart from sessions' titles."""
    waits = sum(each.call_id is not None for each in notifications)
    subjects = (
        _counted(waits, "A call waits for you", "calls wait for you"),
        _counted(len(notifications) - waits, "A run failed", "runs failed"),
    )
    paragraphs = [_describe(user, each) for each in notifications[:LISTED]]
    if (more := len(notifications) - LISTED) > 0:
        paragraphs.append(_linked(f"And {more} more.", "inbox" if waits else "overview"))
    if settings_page := links.page("account"):
        paragraphs.append(f"To stop these emails:\n{settings_page}")
    return mail.EmailMessage(
        f"[Agentsite] {'. '.join(filter(None, subjects))}",
        "\n\n".join(paragraphs) + "\n",
        to=[user.email],
        headers={"Auto-Submitted": "auto-generated"},
        connection=mail.get_connection(timeout=settings.EMAIL_TIMEOUT or TIMEOUT),
    )


def _describe(user: User, notification: Notification) -> str:
    run, call = notification.run, notification.call
    if call is None:
        what = f"a run failed. {run.outcome}"
    elif call.waiting_for in (ToolCall.Wait.ANSWER, ToolCall.Wait.BUDGET):
        what = f"the agent waits for {decisions.AWAITED[call.waiting_for]}"
    else:
        what = f"a call of {call.name} waits for {decisions.AWAITED[call.waiting_for]}"
    return _linked(f"In {_name(user, run.session)}, {what}.", "session", run.session_id)


def _name(user: User, session: Session) -> str:
    """A subagent's title is the start of its prompt, which the reader has never seen and which stays on the site."""
    if session.source != Session.Source.SUBAGENT:
        return f'"{" ".join(str(session).split())}"'
    parent = session.parent
    return f"a subagent of {_name(user, parent)}" if parent and access.may_read(user, parent) else "a subagent"


def _linked(text: str, page: str, *arguments: str) -> str:
    """Put the page's address under the text, unless the project leaves the dashboard out."""
    return "\n".join(filter(None, [text, links.page(page, *arguments)]))


def _counted(count: int, one: str, many: str) -> str:
    return "" if not count else one if count == 1 else f"{count} {many}"
