"""Thumbs and comments on runs. Whoever may read a run may give one."""

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils import timezone

from runs_app import access
from runs_app.models import Feedback, Run
from sessions_app.changes import changing
from sessions_app.errors import Conflict

LONGEST_COMMENT = 5000


def give(run: Run, by: access.Caller, score: int, comment: str | None = None) -> tuple[Feedback, bool]:
    """Store the person's feedback, and say whether it is their first on the run. Without a `comment`, theirs stays."""
    if score not in (1, -1):
        raise ValidationError({"score": "It must be 1 or -1."})
    if comment and len(comment) > LONGEST_COMMENT:
        raise ValidationError({"comment": f"It may be {LONGEST_COMMENT:,} characters long."})
    if not run.has_ended:
        raise Conflict("run_not_ended", "This run has not ended, so there is no answer to rate yet.")
    user_id, end_user = access.identity(by)
    values = {"score": score, "at": timezone.now()} | ({} if comment is None else {"comment": comment})
    with changing(run.session_id):
        return Feedback.objects.update_or_create(values, run=run, user_id=user_id, end_user=end_user)


def remove(run: Run, by: access.Caller) -> None:
    """Take the person's feedback back. Harmless if they gave none."""
    with changing(run.session_id):
        given_by(by).filter(run=run).delete()


def given_by(person: access.Caller) -> QuerySet[Feedback]:
    user_id, end_user = access.identity(person)
    return Feedback.objects.filter(user=user_id, end_user=end_user)
