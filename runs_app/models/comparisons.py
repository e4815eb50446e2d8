from django.db import models
from django.utils import timezone

from runs_app.models.runs import Run
from sessions_app.models import Session
from sessions_app.models.base import Row


class Comparison(Row):
    """One input, sent to several models in a fork each."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="comparisons")
    runs = models.ManyToManyField(Run, related_name="comparisons")
    created_at = models.DateTimeField(default=timezone.now)
