"""A `task` call starts a child session and waits, with no worker, for the child's run to end."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile
from typing import Any

from runs_app.engine import calls, line, plan, setups
from runs_app.loop.moves import FileEdit, Result
from runs_app.models import Agent, Run, ToolCall
from runs_app.tools.builtin.control import TASK
from runs_app.tools.results import storable
from sessions_app import blobs, files, lifecycle
from sessions_app.changes import Change, changing
from sessions_app.models import Message, Session, Snapshot
from sessions_app.text import parse_arguments

MAX_DEPTH = 2
MAX_CHILDREN = 20


def start(change: Change, run: Run, made: Sequence[ToolCall]) -> None:
    """Start the children of the `task` calls that may start. They share what is left of the run's tokens and cost."""
    reached = takewhile(lambda call: not _changes_files_first(call), made)
    cleared = [call for call in reached if call.name == TASK and call.status == ToolCall.Status.PENDING]
    if not cleared:
        return
    budget = _share(run, sum(call.name == TASK and not call.is_settled for call in made))
    for place, call in enumerate(cleared):
        arguments = parse_arguments(call.raw_arguments)
        agent = Agent.objects.select_related("model").filter(name=arguments["agent"]).first()
        if agent and not (fault := _fault(run, place, agent, arguments["prompt"], budget)):
            _spawn(change, run, call, agent, arguments["prompt"], budget)
        else:
            calls.settle(change, call, ToolCall.Status.FAILED, fault if agent else _no_such_agent())


def report(child_id: str) -> None:
    """Give an ended child's outcome to its parent, once.

    It is a transaction of its own, because the child's end holds the child's lock, and the parent's comes first.
    """
    unreported = Run.objects.filter(id=child_id, unreported=True)
    if parent_id := unreported.values_list("parent_call__session", flat=True).first():
        with suppress(Session.DoesNotExist), changing(parent_id) as change:
            waiting = ToolCall.objects.filter(child_run=child_id, status="waiting", waiting_for=ToolCall.Wait.SUBAGENT)
            if call := waiting.select_related("run", "message", "turn__snapshot").first():
                _hand_in(change, call, Run.objects.get(id=child_id))
    unreported.update(unreported=False)


def charge(change: Change, run: Run, child: Run) -> None:
    for row in (run, change.session):
        row.charge(child.input_tokens, child.output_tokens, child.cost)


def _changes_files_first(call: ToolCall) -> bool:
    """A child gets the files as the serial calls before it leave them. Being serial, `task` waits for them."""
    return call.serial and call.name != TASK and call.status in (ToolCall.Status.PENDING, ToolCall.Status.RUNNING)


def _share(run: Run, ways: int) -> dict[str, Any]:
    limits = plan.for_run(run).budget
    share: dict[str, Any] = {}
    if limits.max_tokens:
        share["max_tokens"] = (limits.max_tokens - run.input_tokens - run.output_tokens) // ways
    if limits.max_cost:
        share["max_cost"] = 0 if run.cost is None else (limits.max_cost - run.cost) / ways
    return share


def _fault(run: Run, place: int, agent: Agent, prompt: str, budget: dict[str, Any]) -> str:
    if run.depth >= MAX_DEPTH:
        return f"Subagents nest only to depth {MAX_DEPTH}. Do this task yourself."
    if place >= MAX_CHILDREN:
        return f"One turn may start {MAX_CHILDREN} subagents. Start this one in a later turn."
    if not prompt.strip():
        return "The prompt is empty."
    if any(share <= 0 for share in budget.values()):
        return "No budget is left for a subagent."
    if "max_cost" in budget and not all(link.is_priced for link in agent.model.chain()):
        return f"This run has a max_cost, and the prices of {agent.name}'s model are unknown."
    return ""


def _no_such_agent() -> str:
    return f"There is no such agent. The agents are: {', '.join(Agent.objects.values_list('name', flat=True)[:100])}."


def _spawn(change: Change, run: Run, call: ToolCall, agent: Agent, prompt: str, budget: dict[str, Any]) -> None:
    assert call.turn
    parent = change.session
    about = {"owner_id": parent.owner_id, "parent": parent, "title": " ".join(prompt.split())[:80]}
    call.started_at = change.now
    calls.save_all([call])
    with lifecycle.creating(None, call.turn.snapshot.files_id, source=Session.Source.SUBAGENT, **about) as birth:
        setups.add(birth, agent, None, parent.setup.ignore_rules)
        line.join(birth, first=True, pending_input=prompt, budget=budget, parent_call=call, depth=run.depth + 1)
    calls.wait(change, call, ToolCall.Wait.SUBAGENT)


def _hand_in(change: Change, call: ToolCall, child: Run) -> None:
    assert call.turn
    charge(change, call.run, child)
    call.run.save_changes()
    edits, clashes = _changed_files(child, call.turn.snapshot) if child.status == Run.Status.COMPLETED else ({}, [])
    text = _outcome(child)
    if clashes:
        text += f"\n\nIts changes to {', '.join(clashes)} were not kept: those files changed here meanwhile."
    status: Any = "succeeded" if child.status == Run.Status.COMPLETED else "failed"
    calls.finish(change, call, Result(call.id, status, storable(text), edits))
    call.save_changes()
    line.wake(change, call.run, call)


def _outcome(child: Run) -> str:
    if child.status == Run.Status.COMPLETED:
        return child.output or ""
    said = Message.objects.filter(snapshot__session=child.session_id, role=Message.Role.ASSISTANT).exclude(text="")
    last = said.order_by("-position").values_list("text", flat=True).first()
    cause = f"{child.end_reason}: {child.detail}" if child.detail else f"{child.status}: {child.end_reason}"
    words = f"\n\nThe last thing it said:\n{last}" if last else ""
    return f"The subagent stopped early ({cause}). Its work is partial, and its files stay in its own session.{words}"


def _changed_files(child: Run, draft: Snapshot) -> tuple[dict[str, FileEdit], list[str]]:
    """What the child did to the files, apart from those paths that its parent has changed too."""
    assert child.snapshot
    root = Snapshot.objects.get(session=child.session_id, parent=None)
    if root.files_id == child.snapshot.files_id:
        return {}, []
    given, now = files.listing(root.files_id), files.listing(draft.files_id)
    changed = files.differences(given, files.listing(child.snapshot.files_id))
    clashes = [path for path, file in changed.items() if now.get(path) not in (given.get(path), file)]
    edits = {
        path: FileEdit(blobs.read(file.digest), file.executable) if file else FileEdit(None)
        for path, file in changed.items()
        if path not in clashes
    }
    return edits, clashes
