"""In a replay, a call that could reach outside the snapshot gets the recorded result of the same call."""

import dataclasses
import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet

from runs_app.builtin_tools.skills import is_loader
from runs_app.loop.types import Verdict
from runs_app.models import Run, ToolCall
from sessions_app import payloads
from sessions_app.models import Message

AS_USUAL = ("write_file", "read_file", "edit_file", "list_files", "search_files", "update_state", "done")
NOT_RUN = ("answer", "client")
ACTIONS: dict[str, Any] = {"succeeded": "give", "failed": "fail", "denied": "deny"}


def judge(run: Run, message: Message, verdicts: Sequence[Verdict]) -> list[Verdict]:
    """Swap in recorded results.

    The n-th time that a call is made it gets the n-th record, or the last. Without one, a person decides.
    """
    assert run.replay_of_id
    records: defaultdict[str, list[ToolCall]] = defaultdict(list)
    for call in calls_of(run.replay_of_id):
        records[signature(call.name, call.raw_arguments)].append(call)
    made = Counter(signature(call.name, call.raw_arguments) for call in calls_of(run.id))
    judged = []
    for part, verdict in zip(message.calls, verdicts, strict=True):
        mark = signature(part["name"], part["arguments"])
        is_usual = part["name"] in AS_USUAL or is_loader(part["name"])
        if (is_usual and verdict.action != "client") or verdict.action in ("invalid", "deny"):
            judged.append(verdict)
        elif same := records[mark]:
            record = same[min(made[mark], len(same) - 1)]
            assert record.result
            action, text, parts = ACTIONS[record.status], record.result.text, record.result.parts
            judged.append(dataclasses.replace(verdict, action=action, text=text, parts=parts, caveat="replayed"))
        else:
            judged.append(verdict if verdict.action in NOT_RUN else dataclasses.replace(verdict, action="ask"))
        made[mark] += 1
    return judged


def calls_of(run_id: str) -> list[ToolCall]:
    """The finished calls of a run and of the runs that it retried, in order, each once."""
    ids = [run_id]
    while earlier := Run.objects.filter(id=ids[-1]).values_list("retry_of", flat=True).first():
        ids.append(earlier)
    finished: QuerySet[ToolCall] = ToolCall.objects.filter(run__in=ids, status__in=ACTIONS, invalid=False)
    rows = finished.exclude(message=None).select_related("result").prefetch_related("message").order_by("created_at")
    return list({call.key: call for call in rows}.values())


def signature(name: str, raw_arguments: str) -> str:
    return json.dumps([name, payloads.arguments(raw_arguments)], sort_keys=True)
