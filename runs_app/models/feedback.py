from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from runs_app.models.runs import Run
from sessions_app.models.session import end_user_field


class Feedback(models.Model):
    """What one person thinks of a run's answer. An end user's has their owner as its `user`."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="feedback", db_index=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    end_user = end_user_field()
    score = models.SmallIntegerField(choices={1: "Good", -1: "Bad"})
    comment = models.TextField(blank=True)
    at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        verbose_name_plural = "feedback"
        constraints = [
            models.UniqueConstraint(fields=["run", "user", "end_user"], name="feedback_given_once"),
            models.CheckConstraint(name="feedback_is_up_or_down", condition=Q(score__in=(1, -1))),
        ]

    def __str__(self) -> str:
        return f"{self.score:+} for {self.run_id}"
