"""What a comparison's page shows."""

from collections.abc import Callable
from typing import Any

from django.db.models import Prefetch, QuerySet

from agentsite.dashboard.branches import lanes
from runs_app import access
from runs_app.models import Comparison, Run
from sessions_app.users import User

LATEST_TURNS = 12


def readable(user: User) -> QuerySet[Comparison]:
    """List comparisons with their `entrants`. The forks belong to whoever compared, and the owner may not read them."""
    runs = lanes.runs(user).order_by("created_at", "id")
    found = Comparison.objects.filter(session__in=access.readable_sessions(user))
    found = found.filter(runs__session__in=access.readable_sessions(user)).distinct()
    return found.prefetch_related(Prefetch("runs", runs, to_attr="entrants")).order_by("-created_at")


def entrants(user: User, comparison_id: str) -> list[Run]:
    """Return the comparison's runs. Raises Comparison.DoesNotExist."""
    if found := list(lanes.runs(user).filter(comparisons=comparison_id).order_by("created_at", "id")):
        return found
    raise Comparison.DoesNotExist


def context(user: User, comparison_id: str) -> dict[str, Any]:
    columns = [lanes.Lane(run) for run in entrants(user, comparison_id)]
    for lane in columns:
        lane.show(slice(-LATEST_TURNS, None))
    is_over = all(lane.run.has_ended for lane in columns)
    completed = [lane for lane in columns if is_over and lane.run.status == Run.Status.COMPLETED]
    compared = access.readable_sessions(user).filter(comparisons=comparison_id).defer("metadata").first()
    return {
        "user": user,
        "read_only": not all(access.may_decide_in(user, lane.run.session) for lane in columns),
        "merge_into": compared if compared and access.may_write(user, compared) else None,
        "comparison_id": comparison_id,
        "lanes": columns,
        "live": columns,
        "is_over": is_over,
        "fastest": _best(completed, lambda lane: lane.worked_ms),
        "cheapest": _best(completed, lambda lane: None if lane.totals.spent.unpriced else lane.totals.spent.cost),
    }


def _best(among: list[lanes.Lane], measure: Callable[[lanes.Lane], float | None]) -> lanes.Lane | None:
    """The one with the least, unless that is a tie or some measure is unknown."""
    known = sorted((value, number) for number, lane in enumerate(among) if (value := measure(lane)) is not None)
    return among[known[0][1]] if len(known) == len(among) > 1 and known[0][0] < known[1][0] else None
