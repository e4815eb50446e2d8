"""What a session's page shows around the transcript."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery

from agentsite.dashboard import listing
from runs_app import access
from runs_app.models import Agent, LanguageModel, Run
from sessions_app import tree
from sessions_app.models import Session, Snapshot


def sessions(user: User) -> QuerySet[Session]:
    """Those that the user may read, with all that their pages need of them."""
    return listing.described(Session.objects.readable_by(user)).select_related("head", "draft")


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
    line = list(session.runs.filter(ended_at=None).select_related("prompt").order_by("seq"))
    has_later = session.status == Session.Status.IDLE and tree.snapshots(session).filter(parent=session.head).exists()
    model = session.setup.model_in_effect
    return rights(user, session) | {
        "line": line,
        "stopping": any(run.status == Run.Status.CANCELLING for run in line),
        "unstarted": list(_unstarted(session)),
        "has_later": has_later,
        "model": model,
        "model_names": list(LanguageModel.objects.active(keep=model.pk).values_list("name", flat=True)),
        "agent_names": list(Agent.objects.active(keep=session.setup.agent_id).values_list("name", flat=True)),
    }


def _unstarted(session: Session) -> QuerySet[Run]:
    """Inputs that were cancelled in the queue. They stay in view until retried, or until a new message is sent."""
    runs = session.runs.all()
    sent = runs.filter(Q(started_at__isnull=False) | Q(ended_at=None), retry_of=None).order_by("-seq")
    retried = runs.filter(Q(retry_of=OuterRef("id")) | Q(retry_of=OuterRef("retry_of")), seq__gt=OuterRef("seq"))
    return (
        runs.alias(last_sent=Subquery(sent.values("created_at")[:1]))
        .filter(Q(last_sent=None) | Q(last_sent__lte=F("ended_at")), ~Exists(retried))
        .filter(started_at=None, ended_at__isnull=False)
        .select_related("prompt")
        .order_by("seq")
    )
