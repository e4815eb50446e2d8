"""Actions on sessions. Those that delete one are written in `deleting`."""

from collections.abc import Sequence
from typing import Any, TypedDict, Unpack

from django.core.exceptions import PermissionDenied, ValidationError

from runs_app import access, encryption
from runs_app.actions import catalog, end_users, placement
from runs_app.actions.deleting import delete as delete
from runs_app.actions.deleting import remove as remove
from runs_app.actions.deleting import remove_locked as remove_locked
from runs_app.engine import ending, follow_ups, second_person, seeding, setups
from runs_app.models import Agent, LanguageModel, Run, Setup
from sessions_app import lifecycle, recording, tree
from sessions_app.changes import changing
from sessions_app.errors import Conflict
from sessions_app.models import Project, Session
from sessions_app.text import clean
from sessions_app.users import User


class Changes(TypedDict, total=False):
    """A `model` of None makes the session follow its agent's. `secrets` join those that it has; None removes one."""

    title: str
    metadata: dict[str, Any]
    ignore_rules: bool
    agent: Agent
    agent_version: int | None
    model: LanguageModel | None
    context: dict[str, Any]
    instructions: str
    secrets: dict[str, str | None]


def create(
    caller: access.Caller,
    source: str,
    *,
    end_user: str | None = None,
    messages: Sequence[seeding.PastMessage] = (),
    state: dict[str, Any] | None = None,
    project: Project | None = None,
    purpose: str = Session.Purpose.LIVE,
    **given: Unpack[Changes],
) -> Session:
    """Start a session, perhaps with a history and a state. An end user's gets their name and their token's context.

    With a project's agent it belongs to that project.
    """
    if isinstance(caller, access.EndUser):
        _require_allowed(caller, given, end_user=end_user, messages=messages or None, state=state, project=project)
        end_user = caller.name
        # They could have the agent write the rules, which would then be instructions.
        given |= {"agent": given.get("agent") or _first_agent(caller), "context": caller.context, "ignore_rules": True}
    project = placement.project_for(caller, given.get("agent"), project)
    catalog.require_active(given.get("agent"), given.get("model"))
    agent = given.get("agent") or placement.default_agent(project)
    if agent is None:
        raise ValidationError({"agent": "There is no agent yet: add a model first."})
    about = {"title": clean(given.get("title", "")), "metadata": given.get("metadata", {}), "end_user": end_user or ""}
    further: dict[str, Any] = _provided(Setup(), given) | {"agent_version": _version(agent, None, given)}
    owner = access.owner_of(caller)
    with lifecycle.creating(owner=owner, source=source, project=project, purpose=purpose, **about) as change:
        setups.add(change, agent, given.get("model"), given.get("ignore_rules", False), **further)
        if state:
            seeding.replace_state(change, recording.add_snapshot(change), state)
        seeding.add_messages(change, messages)
        if state or messages:
            change.emit("session.updated", {"head": change.session.head_id})
        return change.session


def update(session_id: str, **given: Unpack[Changes]) -> Session:
    """Change the session's settings.

    A new model or agent holds from the next turn, also in mid-run. A new agent brings its model.
    """
    with changing(session_id) as change:
        session, setup = change.session, change.session.setup
        before = setups.describe(session, setup)
        session.title = clean(given.get("title", session.title))
        session.metadata = given.get("metadata", session.metadata)
        agent, model = _choose(session, given)
        version = _version(agent, setup, given)
        if (agent, version) != (setup.agent, setup.agent_version):
            second_person.keep(setup)
        setup.agent, setup.model, setup.agent_version = agent, model, version
        setup.ignore_rules = given.get("ignore_rules", setup.ignore_rules)
        for name, value in _provided(setup, given).items():
            setattr(setup, name, value)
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
    session_id: str,
    owner: User,
    source: str,
    snapshot_id: str | None = None,
    purpose: str = Session.Purpose.LIVE,
    **given: Unpack[Changes],
) -> Session:
    """Start a session from a snapshot, by default the head. It shares the history, and stays in the project."""
    with changing(session_id) as change:
        parent = change.session
        snapshot = tree.find(parent, snapshot_id) if snapshot_id else parent.head
        fields = {"title": clean(given.get("title", parent.title)), "metadata": given.get("metadata", parent.metadata)}
        if parent.end_user and owner.pk != parent.owner_id and purpose == Session.Purpose.LIVE:
            purpose = Session.Purpose.REPLAY  # To its new owner, that id may mean another person.
        fields |= {"end_user": parent.end_user, "purpose": purpose, "project_id": parent.project_id}
        agent, model = _choose(parent, given)
        version = _version(agent, parent.setup, given)
        with lifecycle.creating(snapshot, owner=owner, source=source, parent=parent, **fields) as creation:
            child = setups.add(creation, agent, model, parent.setup.ignore_rules, agent_version=version)
        if purpose != Session.Purpose.EVALUATION:  # That is no activity of the session's.
            change.emit("session.forked", {"fork": child.id, "snapshot": snapshot.id})
        return child


def cancel(session_id: str) -> Session:
    with changing(session_id) as change:
        ending.cancel_all(change, Run.Reason.USER)
        follow_ups.cancel_all(change)
        return change.session


def end(session_id: str) -> Session:
    """Close the session for good. It can still be read and forked."""
    with changing(session_id) as change:
        if change.session.status != Session.Status.ENDED:
            ending.cancel_all(change, Run.Reason.USER)
            change.session.status = Session.Status.ENDED
            change.emit("session.ended", {"status": "ended"})
            follow_ups.schedule_memory(change)
        return change.session


def require_open(session: Session) -> None:
    if session.status == Session.Status.ENDED:
        raise Conflict("session_ended", "The session has ended. Fork it to go on.")
    if session.purpose == Session.Purpose.EVALUATION:
        raise Conflict("session_ended", "The session is an evaluation's result. Fork it to go on.")


def require_idle(session: Session) -> None:
    if session.status != Session.Status.IDLE:
        raise Conflict("session_busy", "The session has a run that has not ended. Wait for it, or cancel it.")


def _require_allowed(caller: access.EndUser, given: Changes, **others: object) -> None:
    end_users.require_only([*given, *(name for name, value in others.items() if value is not None)], "session")
    if others.get("state") is not None and not access.may_write_state(caller):
        raise PermissionDenied("This token may not write the state.")
    if "agent" in given and given["agent"].name not in caller.agents:
        raise PermissionDenied("This token is not for that agent.")


def _first_agent(caller: access.EndUser) -> Agent:
    found = access.usable_agents(caller, Agent.objects.active()).in_bulk(field_name="name")
    if not found:
        raise PermissionDenied("None of this token's agents is in use any longer.")
    return next(found[name] for name in caller.agents if name in found)


def _provided(setup: Setup, given: Changes) -> dict[str, Any]:
    """Return the setup's context, instructions and secrets, with those that are given."""
    secrets = setup.encrypted_secrets | {
        name: None if value is None else encryption.encrypt(value) for name, value in given.get("secrets", {}).items()
    }
    return {
        "context": given.get("context", setup.context),
        "instructions": clean(given.get("instructions", setup.instructions)),
        "encrypted_secrets": {name: value for name, value in secrets.items() if value is not None},
    }


def _choose(session: Session, given: Changes) -> tuple[Agent, LanguageModel | None]:
    setup, chosen = session.setup, (given.get("agent"), given.get("model"))
    if given.get("agent") != setup.agent:
        placement.require_fits(given.get("agent"), session.project_id)
    catalog.require_active(*(entry for entry in chosen if entry not in (setup.agent, setup.model)))
    agent = given.get("agent") or setup.agent
    return agent, given.get("model", setup.model if agent == setup.agent else None)


def _version(agent: Agent, before: Setup | None, given: Changes) -> int | None:
    """Return the version to pin: the one that is given, or else the one that was pinned for the same agent."""
    if (number := given.get("agent_version")) is not None:
        catalog.require_version(agent, number)
    elif "agent_version" not in given and before and before.agent_id == agent.pk:
        return before.agent_version
    return number
