"""Actions on users' caps."""

from runs_app.models import Allowance
from sessions_app.changes import writing
from sessions_app.users import User


def change(user: User, **caps: float | None) -> Allowance:
    """Set `daily_cost` and `concurrent_runs`; None lifts a cap."""
    with writing():
        allowance, _ = Allowance.objects.select_for_update().get_or_create(user=user)
        for name, value in caps.items():
            setattr(allowance, name, value)
        allowance.full_clean()
        allowance.save()
        return allowance
