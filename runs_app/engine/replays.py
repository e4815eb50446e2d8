"""In a replay, a call that could reach outside the snapshot gets the recorded result of the same call.

An isolated run, such as an evaluation's, also asks nobody: a call without a record fails, unless its tool only reads.
"""

import dataclasses
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import QuerySet

from runs_app.builtin_tools.control import TASK
from runs_app.builtin_tools.skills import is_loader
from runs_app.engine import calls
from runs_app.loop.types import Verdict
from runs_app.models import Run, ToolCall
from runs_app.models.calls import EXTEND_BUDGET
from sessions_app import payloads
from sessions_app.changes import Change
from sessions_app.models import Message
from sessions_app.text import parse_arguments

AS_USUAL = ("write_file", "read_file", "edit_file", "list_files", "search_files", "update_state", "done")
FETCH_URL = "fetch_url"
NOT_RUN = ("answer", "client")
ACTIONS: dict[str, Any] = {"succeeded": "give", "failed": "fail", "denied": "deny"}

UNRECORDED = "The call did not run: this run is isolated, and no result of the same call was recorded."

Records = dict[str, list[ToolCall]]


def judge(run: Run, message: Message, verdicts: Sequence[Verdict]) -> Sequence[Verdict]:
    """Swap in recorded results, if the run is a replay or isolated.

    The n-th time that a call is made it gets the n-th record, or the last.
    """
    isolated = run.options.get("isolated")
    if not (isolated or run.replay_of_id):
        return verdicts
    records = _records(run)
    made = Counter(signature(call.name, call.raw_arguments) for call in calls_of(run.id)) if records else Counter()
    judged = []
    for part, verdict in zip(message.calls, verdicts, strict=True):
        mark = signature(part["name"], part["arguments"])
        record = same[min(made[mark], len(same) - 1)] if (same := records.get(mark)) else None
        if verdict.action in ("invalid", "deny"):
            judged.append(verdict)
        else:
            judged.append((_in_isolation if isolated else _in_replay)(part["name"], verdict, record))
        made[mark] += 1
    return judged


def ask_for_budget(change: Change, run: Run, call: ToolCall, wait_seconds: float | None) -> None:
    """Ask whether the run may go on. An isolated one gets the answer that its original got, and else sums up."""
    if not run.options.get("isolated"):
        calls.wait(change, call, ToolCall.Wait.BUDGET, wait_seconds)
        return
    asked = _finished(_tries(run.replay_of_id)).filter(turn=None, name=EXTEND_BUDGET, index__gte=call.index)
    status = asked.order_by("index").values_list("status", flat=True).first()
    call.caveat = ToolCall.Caveat.REPLAYED if status else ToolCall.Caveat.UNRECORDED
    calls.settle(change, call, status or ToolCall.Status.DENIED, "")


def original_subagent(run: Run, call: ToolCall) -> str | None:
    """Return the id of the subagent's run that did this task for the original, or else of the most like it."""
    if not (run.options.get("isolated") and run.replay_of_id):
        return None
    started = ToolCall.objects.filter(run__in=_tries(run.replay_of_id), name=TASK, child_run__isnull=False)
    tasks = list(started.select_related("message", "child_run").order_by("created_at"))
    taken = set(Run.objects.filter(parent_call__run=run).values_list("replay_of", flat=True))
    wanted = parse_arguments(call.raw_arguments)

    def likeness(task: ToolCall) -> tuple[bool, ...]:
        given = parse_arguments(task.raw_arguments)
        return given == wanted, given["agent"] == wanted["agent"], task.child_run.id not in taken

    return max(tasks, key=likeness).child_run.id if tasks else None


def calls_of(run_id: str) -> list[ToolCall]:
    """The finished calls of a run and of the runs that it retried, in order, each once."""
    return _in_order(_tries(run_id))


def signature(name: str, raw_arguments: str) -> str:
    return json.dumps([name, payloads.arguments(raw_arguments)], sort_keys=True)


def _in_replay(name: str, verdict: Verdict, record: ToolCall | None) -> Verdict:
    """Without a record, a person decides."""
    if _is_usual(name, verdict):
        return verdict
    if record:
        return _recorded(verdict, record)
    return verdict if verdict.action in NOT_RUN else dataclasses.replace(verdict, action="ask")


def _in_isolation(name: str, verdict: Verdict, record: ToolCall | None) -> Verdict:
    """What stays in the run's own files runs unasked, unless it needs a second person or was refused before."""
    asks = verdict.action != "run"
    if (verdict.reach == "workspace" or _is_usual(name, verdict)) and not verdict.needs_other:
        refused = record and (record.status == ToolCall.Status.DENIED or record.caveat == ToolCall.Caveat.ANSWERED)
        if not (asks and refused):
            return dataclasses.replace(verdict, action="run")
    if record:
        return dataclasses.replace(_recorded(verdict, record), changes=record.changes)
    # The approval of a fetch guards what its URL would carry out.
    if verdict.reach == "read_only" and not verdict.needs_other and not (asks and name == FETCH_URL):
        return dataclasses.replace(verdict, action="run")
    return dataclasses.replace(verdict, action="fail", text=UNRECORDED, caveat="unrecorded", needs_other=False)


def _is_usual(name: str, verdict: Verdict) -> bool:
    return (name in AS_USUAL or is_loader(name)) and verdict.action != "client"


def _recorded(verdict: Verdict, record: ToolCall) -> Verdict:
    assert record.result
    action, text, parts = ACTIONS[record.status], record.result.text, record.result.parts
    return dataclasses.replace(verdict, action=action, text=text, parts=parts, caveat="replayed", needs_other=False)


def _records(run: Run) -> Records:
    """Return the original's calls by signature. A subagent also gets those of the original's other subagents."""
    if not run.replay_of_id:
        return {}
    own = _by_signature(calls_of(run.replay_of_id))
    if not run.depth:
        return own
    caller = Run.objects.filter(id=run.replay_of_id).values_list("parent_call__run", flat=True).first()
    siblings = Run.objects.filter(parent_call__run__in=_tries(caller)).values_list("id", flat=True)
    return _by_signature(_in_order(siblings)) | own


def _by_signature(made: Iterable[ToolCall]) -> Records:
    records: Records = defaultdict(list)
    for call in made:
        if call.caveat != ToolCall.Caveat.UNRECORDED:
            records[signature(call.name, call.raw_arguments)].append(call)
    return records


def _tries(run_id: str | None) -> list[str]:
    """Return the ids of a run and of the runs that it retried."""
    ids = []
    while run_id:
        ids.append(run_id)
        run_id = Run.objects.filter(id=run_id).values_list("retry_of", flat=True).first()
    return ids


def _finished(run_ids: Iterable[str]) -> QuerySet[ToolCall]:
    return ToolCall.objects.filter(run__in=run_ids, status__in=ACTIONS, invalid=False)


def _in_order(run_ids: Iterable[str]) -> list[ToolCall]:
    rows = _finished(run_ids).exclude(message=None).select_related("result").prefetch_related("message")
    return list({call.key: call for call in rows.order_by("created_at")}.values())
