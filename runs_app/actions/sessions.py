"""Actions on sessions."""

from typing import Any, TypedDict, Unpack

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError

from runs_app import broker
from runs_app.actions import catalog
from runs_app.engine import ending, errands, line, setups
from runs_app.models import Agent, Allowance, LanguageModel, Run, Setup, ToolCall
from sessions_app import files, lifecycle, recording, tree
from sessions_app.changes import Change, changing
from sessions_app.errors import Conflict
from sessions_app.models import Session, Snapshot
from sessions_app.text import clean


class Changes(TypedDict, total=False):
    """A `model` of None makes the session follow its agent's."""

    title: str
    metadata: dict[str, Any]
    ignore_rules: bool
    agent: Agent
    model: LanguageModel | None


def create(owner: User, source: str, **given: Unpack[Changes]) -> Session:
    agent = given.get("agent") or catalog.default_agent()
    if agent is None:
        raise ValidationError({"agent": "There is no agent yet: add a model first."})
    title, metadata = clean(given.get("title", "")), given.get("metadata", {})
    with lifecycle.creating(owner=owner, source=source, title=title, metadata=metadata) as change:
        return setups.add(change, agent, given.get("model"), given.get("ignore_rules", False))


def update(session_id: str, **given: Unpack[Changes]) -> Session:
    """A new model or agent holds from the next turn, also in mid-run. A new agent brings its model."""
    with changing(session_id) as change:
        session, setup = change.session, change.session.setup
        before = setups.describe(session, setup)
        session.title = clean(given.get("title", session.title))
        session.metadata = given.get("metadata", session.metadata)
        setup.agent, setup.model = _choose(setup, given)
        setup.ignore_rules = given.get("ignore_rules", setup.ignore_rules)
        setup.save()
        if changed := {name: value for name, value in setups.describe(session, setup).items() if value != before[name]}:
            change.emit("session.updated", changed)
        return session


def rewind(session_id: str, snapshot_id: str) -> Session:
    """Move the head to any of the session's snapshots. Nothing is deleted."""
    with changing(session_id) as change:
        snapshot = tree.find(change.session, snapshot_id)
        require_open(change.session)
        require_idle(change.session)
        recording.move_head(change, snapshot)
        return change.session


def fork(
    session_id: str, owner: User, source: str, snapshot_id: str | None = None, **given: Unpack[Changes]
) -> Session:
    """Start a session from a snapshot, by default the head. It shares the history and copies none of it."""
    with changing(session_id) as change:
        parent = change.session
        snapshot = tree.find(parent, snapshot_id) if snapshot_id else parent.head
        fields = {"title": clean(given.get("title", parent.title)), "metadata": given.get("metadata", parent.metadata)}
        with lifecycle.creating(snapshot, owner=owner, source=source, parent=parent, **fields) as birth:
            child = setups.add(birth, *_choose(parent.setup, given), parent.setup.ignore_rules)
        change.emit("session.forked", {"fork": child.id, "snapshot": snapshot.id})
        return child


def cancel(session_id: str) -> Session:
    with changing(session_id) as change:
        ending.cancel_all(change, Run.Reason.USER)
        errands.cancel_all(change)
        return change.session


def end(session_id: str) -> Session:
    """Close the session for good. It can still be read and forked."""
    with changing(session_id) as change:
        if change.session.status != Session.Status.ENDED:
            ending.cancel_all(change, Run.Reason.USER)
            change.session.status = Session.Status.ENDED
            change.emit("session.ended", {"status": "ended"})
            errands.mine(change)
        return change.session


def delete(session_id: str) -> None:
    """Stop its runs and delete it, with its subagents' sessions. Its forks keep the history that they share."""
    with changing(session_id) as change:
        if change.session.runs.filter(parent_call__status=ToolCall.Status.WAITING).exists():
            raise Conflict("session_busy", "Its parent waits for this subagent. Cancel it first.")
        _delete(change)


def put_files(session_id: str, contents: dict[str, files.Content]) -> Snapshot:
    """Write files in a new snapshot; or, while a run waits, in its open turn. Returns that snapshot."""
    try:
        edits = {files.normalize(path): content for path, content in contents.items()}
        with changing(session_id) as change:
            require_open(change.session)
            if change.session.status != Session.Status.WAITING:
                require_idle(change.session)
            snapshot = change.session.draft or recording.add_snapshot(change)
            files.edit(change, snapshot, edits)
            if not change.session.draft:
                line.unended(session_id).filter(status=Run.Status.WAITING).update(snapshot=snapshot)
                change.emit("session.updated", {"head": snapshot.id})
            return snapshot
    except ValueError as error:
        raise ValidationError({"path": str(error)}) from None


def require_open(session: Session) -> None:
    if session.status == Session.Status.ENDED:
        raise Conflict("session_ended", "The session has ended. Fork it to go on.")


def require_idle(session: Session) -> None:
    if session.status != Session.Status.IDLE:
        raise Conflict("session_busy", "The session has a run that has not ended. Wait for it, or cancel it.")


def _delete(change: Change) -> None:
    session = change.session
    for child_id in session.children.filter(source=Session.Source.SUBAGENT).values_list("id", flat=True):
        with changing(child_id) as child:
            _delete(child)
    for run_id in line.unended(session.id).exclude(worker=None).values_list("id", flat=True):
        broker.nudge(run_id, "cancel")
    if allowance := Allowance.locked(session.owner_id):
        allowance.remember_spend_of(session)
    lifecycle.delete(change)


def _choose(setup: Setup, given: Changes) -> tuple[Agent, LanguageModel | None]:
    agent = given.get("agent") or setup.agent
    return agent, given.get("model", setup.model if agent == setup.agent else None)
