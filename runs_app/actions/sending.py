"""Putting an input, or other work, in a session's queue."""

import hashlib
from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError

from runs_app import access
from runs_app.actions import agent_rights, catalog, client_tools, end_users, placement
from runs_app.actions.run_requests import RunRequest
from runs_app.actions.sessions import require_idle, require_open
from runs_app.conf import app_settings
from runs_app.engine import attachments, authors, ending, plan, queue, uploads
from runs_app.models import IdempotencyKey, Run, allowances
from runs_app.models.catalog import require_prices
from runs_app.models.runs import GIT_MODES, RunOptions
from sessions_app import recording, tree
from sessions_app.changes import Change, changing
from sessions_app.errors import Conflict, TooMany
from sessions_app.ids import new_id
from sessions_app.models import Session
from sessions_app.text import clean
from sessions_app.users import User


def send(session_id: str, request: RunRequest, idempotency_key: str = "") -> Run:
    """Return the run that answers the input: a new one, the one it steers, or the one that this key made before."""
    with changing(session_id) as change:
        if not idempotency_key:
            return _accept(change, request)
        if author_id := authors.id_for(change.session, request.author):  # Each person has keys of their own.
            idempotency_key = f"{author_id} {hashlib.sha256(ascii(idempotency_key).encode()).hexdigest()}"
        if used := IdempotencyKey.objects.filter(session=session_id, key=idempotency_key).first():
            if used.digest != request.digest():
                raise Conflict("idempotency_key_reused", "This Idempotency-Key was used with another body.")
            return Run.objects.get(id=used.run_id)
        run = _accept(change, request)
        IdempotencyKey.objects.create(
            session_id=session_id, key=idempotency_key, digest=request.digest(), run_id=run.id
        )
        return run


def resend(session_id: str, snapshot_id: str, request: RunRequest) -> Run:
    """Send an input in the place of the one that this snapshot holds, which stays on its branch."""
    with changing(session_id) as change:
        replaced = tree.find(change.session, snapshot_id)
        require_open(change.session)
        require_idle(change.session)
        recording.move_head(change, replaced.parent or replaced)
        return _accept(change, request)


def compact(session_id: str, by: User | None = None) -> Run:
    """Queue a run that lays a summary over all but the latest turns."""
    with changing(session_id) as change:
        require_open(change.session)
        return enqueue(change, mode=Run.Mode.COMPACT, author_id=authors.id_for(change.session, by))


def enqueue(change: Change, **fields: Any) -> Run:
    """Add a run with these fields. Raises unless its sender's rights and all caps allow it."""
    original = fields.get("retry_of") or fields.get("replay_of")
    is_owners = not (fields.get("author") or fields.get("author_id"))
    if original and is_owners and authors.repeats_colleague(original, change.session.owner_id):
        fields["options"] = fields["options"] | {"taken_over": True}
    first = change.session.status == Session.Status.IDLE
    ahead = [] if first else list(queue.unended(change.session.id).values_list("status", "mode", "author"))
    if not first:
        _require_room(sum(status == Run.Status.QUEUED for status, *_ in ahead))
    run = queue.append(change, first=first, **fields)
    chosen = plan.for_run(run)
    _require_sender(change.session, run, chosen)
    if run.is_git:  # It calls no model, so no budget or cap is about it.
        return run
    agent_rights.require_pin(chosen.agent, run.agent or chosen.setup.agent)  # The live version may have changed since.
    if chosen.budget.max_cost:
        require_prices(chosen.model)
    attachments.require_support(chosen.model, run.attachments)
    client_tools.require_distinct(chosen.agent, run.options.get("client_tools", []))
    starts = all(mode in GIT_MODES or author_id != run.author_id for _, mode, author_id in ahead)
    allowances.require_room(change.session, chosen.model, run.author_id, starts=starts)
    return run


def _accept(change: Change, request: RunRequest) -> Run:
    if not (text := clean(request.input)).strip() and not request.attachments:
        raise ValidationError({"input": "Write a message first."})
    require_open(change.session)
    catalog.require_active(request.agent, request.model)
    if request.agent or request.agent_version:
        _require_usable(change.session, request)
    author_id = authors.id_for(change.session, request.author)
    if request.author and author_id is None:
        change.session.owner = request.author  # The same user, whose name then takes no query.
    if request.token_agents:
        end_users.require_uploaded(change.session, [each for each in request.attachments if isinstance(each, str)])
    parts, options = uploads.describe(change.session, request.attachments), request.options()
    if change.session.status != Session.Status.IDLE:
        if request.on_busy == "reject":
            require_idle(change.session)
        elif request.on_busy == "interrupt":
            ending.cancel_all(change, Run.Reason.SUPERSEDED)
        elif request.on_busy == "steer" and (steered := _steer(change, text, parts, options, author_id)):
            return steered
    fields: dict[str, Any] = {name: getattr(request, name) for name in ("model", "agent", "mode", "budget")}
    fields["author_id"] = author_id
    if request.agent_version is not None:
        agent = request.agent or change.session.setup.agent
        catalog.require_version(agent, request.agent_version)
        fields |= {"agent": agent, "agent_version": request.agent_version}
        if not request.agent:  # Naming a version keeps the model that the session has chosen.
            fields["model"] = request.model or change.session.setup.model
    return enqueue(change, pending_input=text, attachments=parts, priority=request.priority, options=options, **fields)


def _steer(
    change: Change, text: str, parts: list[dict[str, Any]], options: RunOptions, author_id: int | None
) -> Run | None:
    """Return None if the input is to be queued instead, as one is that would run under another's name or options."""
    run = queue.first_uncancelled(change)
    if run is None or run.summing_up or run.mode == Run.Mode.COMPACT or run.is_git:
        return None
    if run.author_id != author_id or run.options.get("isolated") or not _may_join(options, run.options):
        return None
    _require_room(len(run.steering))
    steer: dict[str, Any] = {"id": new_id(), "text": text, "parts": parts, "at": change.now.isoformat()}
    steer |= {name: value for name, value in (("options", options), ("author", author_id)) if value}
    run.steering = [*run.steering, steer]
    run.save_changes()
    change.emit("run.steered", {"id": run.id, "status": str(run.status), "steer": steer["id"]}, run.id)
    return run


def _may_join(given: RunOptions, running: RunOptions) -> bool:
    """An input need not repeat the run's options. An end user's always names their context, also an empty one."""
    wanted: dict[str, Any] = {"context": None, **given} if "token_agents" in given else dict(given)
    return all(running.get(name) == value for name, value in wanted.items())


def _require_usable(session: Session, request: RunRequest) -> None:
    """A share opens the session with the agent that it has, and none of its project's other agents or versions."""
    if (agent := request.agent or session.setup.agent).project_id is None:
        return
    if agent != session.setup.agent:
        placement.require_fits(agent, session.project_id)
    elif request.agent_version in (None, session.setup.agent_version or agent.version):
        return
    if request.author and not access.may_start_in(request.author, agent.project_id):
        raise PermissionDenied(f"Only operators and editors of {agent.project} choose among its agents and versions.")


def _require_sender(session: Session, run: Run, chosen: plan.Plan) -> None:
    """Raise unless the run's sender may work in the session, and with its agent, which may have changed projects."""
    if (reason := authors.reason_to_stop(session, run, chosen.owner_active)) == Run.Reason.DISABLED:
        raise Conflict("owner_disabled", "The session's owner is disabled.")
    if reason:
        raise Conflict("sender_revoked", f"{authors.sender(run).get_username()} may no longer work in this session.")
    project_id = chosen.agent.project_id
    if project_id != session.project_id and project_id and not access.may_start_in(authors.sender(run), project_id):
        raise Conflict("agent_moved", f"The agent {chosen.agent.name} now belongs to a project. Choose another.")


def _require_room(queued: int) -> None:
    if queued >= app_settings.AGENTSITE_MAX_QUEUED_RUNS:
        raise TooMany("queue_full", f"The session already has {queued} messages queued.")
