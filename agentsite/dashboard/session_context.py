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
    return listing.described(access.readable_sessions(user)).select_related("head", "draft")


def tip(session: Session) -> Snapshot:
    return session.draft or session.head


def rights(user: User, session: Session) -> dict[str, Any]:
    return {
        "user": user,
        "session": session,
        "is_owner": access.may_write(user, session),
        "may_write": access.may_write(user, session) and session.status != Session.Status.ENDED,
        "may_manage": access.may_manage(user, session),
        "busy": session.status in (Session.Status.RUNNING, Session.Status.WAITING),
    }


def context(user: User, session: Session) -> dict[str, Any]:
    queue = list(session.runs.filter(ended_at=None).select_related("prompt").order_by("seq"))
    has_later = session.status == Session.Status.IDLE and tree.snapshots(session).filter(parent=session.head).exists()
    model = session.setup.model_in_effect
    return rights(user, session) | {
        "queue": queue,
        "awaits_client": bool(end_users.awaiting_client([session])),
        "stopping": any(run.status == Run.Status.CANCELLING for run in queue),
        "unstarted": list(runs.unsent(session.id)),
        "last_run": queue[-1].seq if queue else 0,
        "question": questions.first(session.id) if queue else None,
        "has_later": has_later,
        "model": model,
        "model_names": list(LanguageModel.objects.active(keep=model.pk).values_list("name", flat=True)),
        "agent_names": list(Agent.objects.active(keep=session.setup.agent_id).values_list("name", flat=True)),
    }
