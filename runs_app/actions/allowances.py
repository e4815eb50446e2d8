"""Actions on the caps of users and end users."""

from runs_app import audit
from runs_app.models import Allowance, EndUserAllowance
from sessions_app.changes import writing
from sessions_app.errors import Conflict
from sessions_app.users import User


def change(user: User, **caps: float | None) -> Allowance:
    """Set `daily_cost` and `concurrent_runs`; None lifts a cap."""
    with writing():
        allowance, _ = Allowance.objects.select_for_update().get_or_create(user=user)
        before = {name: getattr(allowance, name) for name in caps}
        for name, value in caps.items():
            setattr(allowance, name, value)
        allowance.full_clean()
        allowance.save()
        if changes := audit.differences(before, caps):
            audit.record("allowance.changed", user.get_username(), changes)
        return allowance


def delete(allowance: Allowance) -> None:
    with audit.deleting("allowance", allowance, allowance.user.get_username()):
        allowance.delete()


def save_for_end_user(allowance: EndUserAllowance) -> EndUserAllowance:
    with audit.saving("end_user_allowance", allowance, _capped(allowance)):
        same = EndUserAllowance.objects.filter(owner=allowance.owner_id, end_user=allowance.end_user)
        if other := same.exclude(id=allowance.id).first():
            raise Conflict("already_capped", f"There are such caps already. Change them instead: {other.id}.")
        allowance.full_clean()
        allowance.save()
        return allowance


def delete_for_end_user(allowance: EndUserAllowance) -> None:
    with audit.deleting("end_user_allowance", allowance, _capped(allowance)):
        allowance.delete()


def _capped(allowance: EndUserAllowance) -> str:
    return f"{allowance.owner.get_username()}/{allowance.end_user or '*'}"
