"""Which runs can be retried, and from where."""

from django.core.exceptions import PermissionDenied

from runs_app import access
from runs_app.actions.sessions import require_idle, require_open
from runs_app.models import Run
from runs_app.repositories import origins, rights
from sessions_app.errors import Conflict
from sessions_app.models import Session
from sessions_app.users import User

STOPPED = (Run.Status.FAILED, Run.Status.CANCELLED)
INHERITED = (
    *("pending_input", "attachments", "prompt", "agent", "agent_version", "mode"),
    *("replay_of_id", "priority", "options"),
)


def starting_point(session: Session, run: Run) -> Run:
    """The run that a retry of this one goes on from. Raises Conflict if it cannot be retried in that session."""
    if run.status not in STOPPED:
        raise Conflict("not_retryable", f"Only a failed or cancelled run can be retried; this one is {run.status}.")
    require_open(session)
    stopped = run
    if run.prompt_id and not run.started_at:  # A retry that never started stands for the run that it was to go on with.
        stopped = Run.objects.filter(id=run.retry_of_id).first() or run
    if stopped.started_at:
        require_idle(session)
        if session.head_id != stopped.snapshot_id:
            raise Conflict("head_moved", "The session has moved on. Rewind it to where the run stopped first.")
    elif run.session_id != session.id or run.prompt_id:
        raise Conflict("not_retryable", "The run never started, and has no place in this session to go on from.")
    elif session.runs.filter(retry_of=run).exists():
        raise Conflict("already_retried", "This run has been retried already.")
    return stopped


def author(session: Session, run: Run, by: User | None) -> User | None:
    """Return the `author` of the run's retry in that session. A colleague who retries takes the run over.

    A retry by the owner, or by staff who may not write there, keeps the run's own. In a fork it is the fork's owner's.
    """
    if by and by.pk != session.owner_id and access.may_write(by, session):
        return by
    return run.author if run.session_id == session.id else None


def require_rights(session: Session, run: Run, user: User | None) -> None:
    """Raise PermissionDenied unless the user, by default the owner, may use the repository of this clone or push."""
    name = run.options["arguments"].get("repository")
    if run.mode == Run.Mode.PUSH and (origin := origins.at(session.head_id)) and origin.repository:
        name = origin.repository.name
    if name and not rights.usable(session, user).filter(name=name).exists():
        raise PermissionDenied(rights.refusal(session, name))


def inherited_stop(session: Session) -> Run | None:
    """Another session's failed or cancelled run that stopped at this fork's head, and so can be retried here."""
    if session.status != Session.Status.IDLE or session.head.session_id in (None, session.id):
        return None
    stopped = Run.objects.filter(session=session.head.session_id, snapshot=session.head_id, status__in=STOPPED)
    return stopped.exclude(mode=Run.Mode.COMPACT).order_by("seq").last()
