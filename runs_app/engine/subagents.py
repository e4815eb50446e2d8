"""A `task` call starts a child session and waits, with no worker, for the child's run to end.

Children work side by side, as a turn's other calls do. So they share what is left of their parent's tokens and
cost, while each may take all of its remaining seconds, and the parent's clock moves on by the longest of them.
"""

import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import takewhile
from typing import Any, NamedTuple

from django.db import transaction

from runs_app.builtin_tools.control import TASK
from runs_app.engine import calls, ledger, plan, queue, replays, setups, subagent_results
from runs_app.loop.budget import Budget
from runs_app.models import Agent, Run, ToolCall
from sessions_app import lifecycle
from sessions_app.changes import Change, changing
from sessions_app.db import threads
from sessions_app.models import Session
from sessions_app.text import parse_arguments

logger = logging.getLogger(__name__)

MAX_DEPTH = 2
MAX_CHILDREN = 20
INHERITED_OPTIONS = ("context", "token_agents", "isolated", "taken_over")

_merger = ThreadPoolExecutor(1, "merge")


class _FilesMoved(Exception):
    """The parent's files changed while a child's were being merged into them."""


class Progress(NamedTuple):
    """A run's work so far.

    `turns` are those of a run's subagents, at any depth. `seconds` are the run's, with their work.
    """

    turns: int
    seconds: float


def start(change: Change, run: Run, made: Sequence[ToolCall]) -> None:
    """Start the children of the `task` calls that may start."""
    reached = takewhile(lambda call: not _changes_files_first(call), made)
    cleared = [call for call in reached if call.name == TASK and call.status == ToolCall.Status.PENDING]
    if not cleared:
        return
    chosen = plan.for_run(run)
    budget = _share(run, chosen.budget, sum(call.name == TASK and not call.is_settled for call in made))
    for place, call in enumerate(cleared):
        arguments = parse_arguments(call.raw_arguments)
        agent = plan.subagents(chosen.agent, run).select_related("model").filter(name=arguments["agent"]).first()
        if agent is None:
            offer = plan.offer(chosen.agent, run)
            calls.settle(change, call, ToolCall.Status.FAILED, f"There is no such agent. {offer}")
        elif fault := _fault(run, place, agent, arguments["prompt"], budget):
            calls.settle(change, call, ToolCall.Status.FAILED, fault)
        else:
            seconds = min(budget["max_seconds"], Budget.narrowed(agent.budget).max_seconds)
            _spawn(change, run, call, chosen.agent, agent, arguments["prompt"], budget | {"max_seconds": seconds})


def report(child_id: str) -> None:
    """Give an ended child's outcome to its parent, once. A parent that has ended meanwhile only gets its spend.

    It is a transaction of its own, because the child's end holds the child's lock, and the parent's comes first.
    A merge that takes long goes to a thread of its own, since this one may be the only one that writes.
    """
    if (sides := subagent_results.sides(child_id)) and not sides.is_quick():
        _merger.submit(threads.closing_connections, partial(_report_apart, child_id))
    elif not _try_report(child_id, sides):
        report(child_id)


def report_later(run: Run) -> None:
    """Have a subagent's run reported once this transaction commits, or by a sweep if the process dies first."""
    if run.parent_call_id:
        run.unreported = True
        transaction.on_commit(partial(report, run.id), robust=True)


def progress(run: Run) -> Progress:
    """How far the run has come with its subagents, also those that are still at work."""
    turns, seconds = 0, run.worked_seconds
    children = Run.objects.filter(parent_call__run=run)
    of_children = {row[0]: row[1:] for row in children.values_list("id", "turns", "seconds_before", "worked_seconds")}
    for own_turns, before, worked in of_children.values():
        turns, seconds = turns + own_turns, max(seconds, before + worked)
    if of_children:
        below = Run.objects.filter(parent_call__run__in=children)
        for child, own_turns, before, worked in below.values_list(
            "parent_call__run", "turns", "seconds_before", "worked_seconds"
        ):
            above = of_children[child][1] if child in of_children else 0
            turns, seconds = turns + own_turns, max(seconds, above + before + worked)
    return Progress(turns, seconds)


def _report_apart(child_id: str) -> None:
    try:
        while not _try_report(child_id, subagent_results.sides(child_id)):
            pass
    except Exception:
        logger.exception("A subagent's files could not be merged. A sweep will try again")


def _try_report(child_id: str, sides: subagent_results.Sides | None) -> bool:
    """Return False, with nothing stored, if another call or a person changed the parent's files meanwhile."""
    unreported = Run.objects.filter(id=child_id, unreported=True)
    if parent_id := unreported.values_list("parent_call__session", flat=True).first():
        try:
            with (
                suppress(Session.DoesNotExist),
                subagent_results.merging_files(parent_id, sides) as merged,
                changing(parent_id) as change,
            ):
                callers = ToolCall.objects.filter(child_run=child_id).select_related("run", "message", "turn__snapshot")
                if call := callers.first():
                    _deliver_result(change, call, Run.objects.get(id=child_id), merged)
        except _FilesMoved:
            return False
    unreported.update(unreported=False)
    return True


def _changes_files_first(call: ToolCall) -> bool:
    """Whether a subagent must wait for this call.

    A child gets the files as the serial calls before it leave them. Being serial, `task` waits for them.
    """
    return call.serial and call.name != TASK and call.status in (ToolCall.Status.PENDING, ToolCall.Status.RUNNING)


def _share(run: Run, limits: Budget, ways: int) -> dict[str, Any]:
    share: dict[str, Any] = {"max_seconds": limits.max_seconds - run.worked_seconds}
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


def _spawn(
    change: Change, run: Run, call: ToolCall, caller: Agent, agent: Agent, prompt: str, budget: dict[str, Any]
) -> None:
    assert call.turn
    parent = change.session
    about = {"owner_id": parent.owner_id, "parent": parent, "title": " ".join(prompt.split())[:80]}
    about |= {"end_user": parent.end_user, "purpose": parent.purpose, "project_id": parent.project_id}
    inherited: dict[str, Any] = {"depth": run.depth + 1, "priority": run.priority, "seconds_before": run.worked_seconds}
    inherited["options"] = {name: run.options[name] for name in INHERITED_OPTIONS if name in run.options}
    inherited |= {"author_id": run.author_id, "replay_of_id": replays.original_subagent(run, call)}
    call.started_at = change.now
    calls.save_all([call])
    with lifecycle.creating(None, call.turn.snapshot.files_id, source=Session.Source.SUBAGENT, **about) as creation:
        setups.add(creation, agent, None, parent.setup.ignore_rules, started_by=caller)
        queue.append(creation, first=True, pending_input=prompt, parent_call=call, budget=budget, **inherited)
    calls.wait(change, call, ToolCall.Wait.SUBAGENT)


def _deliver_result(change: Change, call: ToolCall, child: Run, merged: subagent_results.Merged | None) -> None:
    run = call.run
    awaited = call.status == ToolCall.Status.WAITING and call.waiting_for == ToolCall.Wait.SUBAGENT
    if awaited and merged and call.turn and merged.onto != call.turn.snapshot.files_id:
        raise _FilesMoved
    if ledger.charge_subagents(change, run) and run.has_ended:
        report_later(run)
    if awaited:
        run.worked_seconds = max(run.worked_seconds, child.seconds_before + child.worked_seconds)
    run.save_changes()
    if awaited:
        calls.finish(change, call, subagent_results.of(child, call, merged))
        call.save_changes()
        queue.wake(change, run, call)
