"""In whose name a run works: its author's if a colleague took over, and else that of its session's owner.

An owner's run outside projects takes no query here.
"""

from django.db.models import Q, QuerySet

from runs_app import access
from runs_app.models import Agent, Errand, Run
from sessions_app.models import Session
from sessions_app.users import User


def id_for(session: Session, user: access.Caller | None) -> int | None:
    """Return the `author` of a run that this caller sends."""
    return None if user is None or isinstance(user, access.EndUser) or user.pk == session.owner_id else user.pk


def sender(run: Run) -> User:
    return run.author or run.session.owner


def writer(run: Run) -> str | None:
    """Return a new run's `written_by`: who wrote its input, which a retry and a replay only repeat.

    None stands for an end user, whose words the owner's program may be passing on.
    """
    if first_id := run.retry_of_id or run.replay_of_id:
        return Run.objects.filter(id=first_id).values_list("written_by", flat=True).first()
    return name_of_sender(run)


def repeats_colleague(original: Run, sender_id: int) -> bool:
    """Whether a retry or a replay that runs in this user's name would do what a colleague asked when taking over."""
    return original.author_id not in (None, sender_id)


def name_of_sender(run: Run) -> str | None:
    return None if run.author_id is None and run.session.end_user else sender(run).get_username()


def of_errand(errand: Errand) -> int | None:
    """Return the colleague whose caps an errand counts against. A title goes with the run that it follows."""
    if errand.kind != Errand.Kind.TITLE:
        return None
    completed = Run.objects.filter(session=errand.session_id, status=Run.Status.COMPLETED)
    return completed.order_by("seq").values_list("author", flat=True).last()


def reason_to_stop(session: Session, run: Run, owner_active: bool) -> str:
    """Return the reason to end the run with if its sender may no longer work in the session, and else ""."""
    if run.author_id is None and not owner_active:
        return Run.Reason.DISABLED
    if run.author_id is None and session.project_id is None:
        return ""
    user = run.author or session.owner
    return "" if user.is_active and access.may_write(user, session) else Run.Reason.REVOKED


def delegable(agents: QuerySet[Agent], run: Run, *, listed: bool) -> QuerySet[Agent]:
    """Narrow the agents that the run's `task` may name to those of its session's project, and those of none.

    Somebody who has only a share gets the project's if the agent `listed` them, and not otherwise.
    """
    project = Session.objects.filter(id=run.session_id).values("project")
    agents = agents.filter(Q(project=None) | Q(project__in=project))
    return access.usable_agents(run.author, agents) if run.author and not listed else agents
