from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MinValueValidator
from django.db import models
from django.db.models import Sum
from django.utils import timezone

from runs_app.models.catalog import LanguageModel
from runs_app.models.ledger import ModelCall
from sessions_app.db.statements import Prepared
from sessions_app.errors import TooMany
from sessions_app.models import Session

_LOCKED = Prepared(lambda user_id: Allowance.objects.select_for_update().filter(user=user_id), int)


class Allowance(models.Model):
    """The caps that staff set for one user. A day ends at midnight UTC."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="allowance")
    daily_cost = models.FloatField(null=True, blank=True, validators=[MinValueValidator(0)], help_text="USD.")
    concurrent_runs = models.PositiveIntegerField(null=True, blank=True, help_text="Subagents' runs do not count.")

    def __str__(self) -> str:
        return f"Allowance of {self.user}"

    @staticmethod
    def locked(user_id: int) -> "Allowance | None":
        return _LOCKED.first(user_id)

    def spent_today(self) -> float:
        midnight = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0)
        today = ModelCall.objects.filter(owner=self.user_id, at__gte=midnight)
        return float(today.aggregate(sum=Sum("cost", default=0))["sum"])

    def is_spent(self, model: LanguageModel) -> bool:
        """A model without prices cannot be held under a cap."""
        if self.daily_cost is None:
            return False
        return not all(link.is_priced for link in model.chain()) or self.spent_today() >= self.daily_cost

    def require_room(self, model: LanguageModel, *, starts: bool) -> None:
        """Raise unless one more run is allowed. Lock this row first. `starts` says that it waits behind no other."""
        if self.daily_cost is not None and (unpriced := [link for link in model.chain() if not link.is_priced]):
            raise ValidationError({"model": f"Your daily cost is capped, and the prices of {unpriced[0]} are unknown."})
        if self.is_spent(model):
            raise TooMany("daily_cost", f"You have spent your ${self.daily_cost:g} for today (UTC).")
        if starts and self.concurrent_runs is not None:
            busy = Session.objects.filter(owner=self.user_id, status__in=["running", "waiting"])
            if busy.exclude(source=Session.Source.SUBAGENT).count() >= self.concurrent_runs:
                raise TooMany(
                    "concurrent_runs", f"You may have {self.concurrent_runs} runs at once. Wait, or cancel one."
                )
