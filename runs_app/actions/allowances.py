"""Actions on users' caps."""

from django.contrib.auth.models import User

from runs_app.models import Allowance
from sessions_app.changes import writing


def change(user: User, **caps: float | None) -> Allowance:
    """Set `daily_cost` and `concurrent_runs`; None lifts a cap."""
    with writing():
        allowance, _ = Allowance.objects.select_for_update().get_or_create(user=user)
        for name, value in caps.items():
            setattr(allowance, name, value)
        allowance.full_clean()
        allowance.save()
        return allowance
