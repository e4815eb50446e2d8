"""Tools and a hook for the site `lab`. Some let a test use the site's ORM."""

from django.contrib.auth.models import User
from django.utils import timezone

from runs_app.actions import schedules
from runs_app.engine import subagents
from runs_app.hooks import Ask, hook
from runs_app.models import Run, Schedule
from runs_app.tools import OutcomeUnknown, ToolError, tool
from tests.support.probes import Probe


@tool(approval="always")
def vanish(probe: str) -> None:
    """Take effect, and lose the outcome."""
    Probe(probe).record("ran")
    raise OutcomeUnknown


@tool
def screened(fails: bool = False) -> str:
    """Give a result that waits for a person."""
    if fails:
        raise ToolError("It broke.")
    return "Private."


@hook("after_tool")
def screen(event):
    return Ask() if event.name == "screened" else None


@tool
def fire(schedule: str) -> None:
    """Bring a schedule's next tick forward to now."""
    Schedule.objects.filter(id=schedule).update(next_at=timezone.now())
    schedules.fire(schedule)


@tool
def progress(run: str) -> list:
    """What a page is told of a run's subagents."""
    return list(subagents.progress(Run.objects.get(id=run)))


@tool
def set_active(username: str, active: bool) -> int:
    """Disable or enable an account, past every signal and form."""
    return User.objects.filter(username=username).update(is_active=active)
