"""What a session's page shows around the transcript."""

from typing import Any

from django.db.models import QuerySet

from agentsite.dashboard import end_users, listing, questions
from runs_app import access
from runs_app.actions import runs
from runs_app.models import Agent, LanguageModel, Run
from sessions_app import tree
from sessions_app.models import Session, Snapshot
from sessions_app.users import User


def sessions(user: User) -> QuerySet[Session]:
    """The sessions that the user may read, with all that their pages need of them."""
    return listing.described(access.readable_sessions(user)).select_related("head", "draft", "project")


def tip(session: Session) -> Snapshot:
    return session.draft or session.head


def rights(user: User, session: Session) -> dict[str, Any]:
    """`rights` are the policy's verdicts. `may_write` and `may_configure` also need a session that can go on."""
    verdicts = access.rights_in(user, session)
    is_open = session.status != Session.Status.ENDED and session.purpose != Session.Purpose.EVALUATION
    return {
        "user": user,
        "session": session,
        "rights": verdicts,
        "is_owner": session.owner_id == user.pk,
        "may_write": verdicts.write and is_open,
        "may_configure": verdicts.configure and is_open,
        "may_operate": verdicts.operate,
        "may_fork": verdicts.fork,
        "may_manage": verdicts.manage,
        "read_only": not verdicts.decide,
        "busy": session.status in (Session.Status.RUNNING, Session.Status.WAITING),
    }


def context(user: User, session: Session) -> dict[str, Any]:
    queue = list(session.runs.filter(ended_at=None).select_related("prompt", "author").order_by("seq"))
    has_later = session.status == Session.Status.IDLE and tree.snapshots(session).filter(parent=session.head).exists()
    model = session.setup.model_in_effect
    agents = access.agents_for(user, session.project_id, Agent.objects.active()) | Agent.objects.filter(
        pk=session.setup.agent_id
    )
    return rights(user, session) | {
        "steerers": _steerers(queue),
        "queue": queue,
        "awaits_client": bool(end_users.awaiting_client([session])),
        "stopping": any(run.status == Run.Status.CANCELLING for run in queue),
        "unstarted": list(runs.unsent(session.id)),
        "last_run": queue[-1].seq if queue else 0,
        "question": questions.first(session.id) if queue else None,
        "has_later": has_later,
        "model": model,
        "model_names": list(LanguageModel.objects.active(keep=model.pk).values_list("name", flat=True)),
        "agent_names": list(agents.values_list("name", flat=True)),
    }


def _steerers(queue: list[Run]) -> list[User]:
    """Those besides the owner whose steering texts have not yet joined the history."""
    authors = {steer["author"] for run in queue for steer in run.steering if steer.get("author")}
    return list(User._default_manager.filter(pk__in=authors))
