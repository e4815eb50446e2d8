"""What users are told by email."""

from django.conf import settings
from django.db import models

from runs_app.models.calls import ToolCall
from runs_app.models.runs import Run


class EmailPreference(models.Model):
    """A user without a row gets both kinds."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="+")
    waiting = models.BooleanField("A call waits for me", default=True)
    failed = models.BooleanField("An unattended run of mine fails", default=True)

    def __str__(self) -> str:
        return f"Email for {self.user}"


class Notification(models.Model):
    """A call's wait or a run's failure that a user has yet to be told of. The row goes once they have been."""

    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+", help_text="Chosen when it falls due."
    )
    run = models.ForeignKey(Run, models.CASCADE, related_name="+")
    call = models.ForeignKey(ToolCall, models.CASCADE, null=True, related_name="+", help_text="Empty for a failure.")
    attempts = models.PositiveSmallIntegerField(default=0)
    due_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return f"{'Wait' if self.call_id else 'Failure'} in run {self.run_id}"
