"""Caps on what a user, and each of their end users, may spend and run at once. A day ends at midnight UTC."""

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MinValueValidator
from django.db import models
from django.db.models import QuerySet, Sum
from django.utils import timezone

from runs_app.models.catalog import LanguageModel
from runs_app.models.ledger import ModelCall
from sessions_app.db.statements import Prepared
from sessions_app.errors import TooMany
from sessions_app.models import Session
from sessions_app.models.base import Row
from sessions_app.models.session import end_user_field

_LOCKED = Prepared(lambda user_id: Allowance.objects.select_for_update().filter(user=user_id), int)


class Caps(models.Model):
    """Subclasses say which model calls and sessions count."""

    daily_cost = models.FloatField(null=True, blank=True, validators=[MinValueValidator(0)], help_text="USD.")
    concurrent_runs = models.PositiveIntegerField(null=True, blank=True, help_text="Subagents' runs do not count.")

    class Meta:
        abstract = True

    def counted_calls(self) -> QuerySet[ModelCall]:
        raise NotImplementedError

    def counted_sessions(self) -> QuerySet[Session]:
        raise NotImplementedError

    def spent_today(self) -> float:
        midnight = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0)
        return float(self.counted_calls().filter(at__gte=midnight).aggregate(sum=Sum("cost", default=0))["sum"])

    def is_spent(self, model: LanguageModel) -> bool:
        """A model without prices cannot be held under a cap."""
        if self.daily_cost is None:
            return False
        return not all(link.is_priced for link in model.chain()) or self.spent_today() >= self.daily_cost

    def require_room(self, model: LanguageModel, *, starts: bool, session_id: str = "") -> None:
        """Raise unless one more run is allowed. Lock this row first.

        `starts` says that it waits behind no other run that was counted, so its own session is not counted either.
        """
        if self.daily_cost is not None and (unpriced := [link for link in model.chain() if not link.is_priced]):
            raise ValidationError({"model": f"Your daily cost is capped, and the prices of {unpriced[0]} are unknown."})
        if self.is_spent(model):
            raise TooMany("daily_cost", f"You have spent your ${self.daily_cost:g} for today (UTC).")
        if starts and self.concurrent_runs is not None:
            busy = self.counted_sessions().filter(status__in=["running", "waiting"]).exclude(id=session_id)
            if busy.exclude(source=Session.Source.SUBAGENT).count() >= self.concurrent_runs:
                raise TooMany(
                    "concurrent_runs", f"You may have {self.concurrent_runs} runs at once. Wait, or cancel one."
                )


class Allowance(Caps):
    """The caps that staff set for one user. What their end users do counts too."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="allowance")

    def __str__(self) -> str:
        return f"Allowance of {self.user}"

    @staticmethod
    def locked(user_id: int) -> "Allowance | None":
        return _LOCKED.first(user_id)

    def counted_calls(self) -> QuerySet[ModelCall]:
        return ModelCall.objects.filter(owner=self.user_id)

    def counted_sessions(self) -> QuerySet[Session]:
        return Session.objects.filter(owner=self.user_id)


class EndUserAllowance(Row, Caps):
    """The caps that a user sets for one of their end users. Only live sessions count."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", db_index=False)
    end_user = end_user_field("Empty: each end user who has no caps of their own.")
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        verbose_name = "end-user allowance"
        constraints = [models.UniqueConstraint(fields=["owner", "end_user"], name="end_user_capped_once")]

    def __str__(self) -> str:
        return f"Allowance of {self.end_user or 'each end user'}"

    @staticmethod
    def of(session: Session, *, lock: bool = False) -> "EndUserAllowance | None":
        """Return the caps that hold for the session's end user, as a row that is not to be saved."""
        if not session.end_user or session.purpose != Session.Purpose.LIVE:
            return None
        rows = EndUserAllowance.objects.filter(owner=session.owner_id, end_user__in=[session.end_user, ""])
        if found := (rows.select_for_update() if lock else rows).order_by("end_user").last():
            found.end_user = session.end_user
        return found

    def counted_calls(self) -> QuerySet[ModelCall]:
        return ModelCall.objects.filter(owner=self.owner_id, end_user=self.end_user, session_purpose="live")

    def counted_sessions(self) -> QuerySet[Session]:
        return Session.objects.filter(owner=self.owner_id, end_user=self.end_user, purpose=Session.Purpose.LIVE)


def is_end_users_spent(session: Session, model: LanguageModel) -> bool:
    """Whether the session has an end user who has reached their daily cost."""
    return bool((caps := EndUserAllowance.of(session)) and caps.is_spent(model))
