"""Tools and a hook for the site `lab`. Some let a test use the site's ORM."""

from dataclasses import asdict

from django.contrib.auth.models import User

from runs_app import usage
from runs_app.hooks import Ask, hook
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
def ledger(session: str, key: str) -> dict:
    """Sum the ledger for a session."""
    return {name: asdict(total) for name, total in usage.by(key, usage.session_calls([session])).items()}


@tool
def set_active(username: str, active: bool) -> int:
    """Disable or enable an account, past every signal and form."""
    return User.objects.filter(username=username).update(is_active=active)
