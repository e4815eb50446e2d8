"""Writing model calls into the ledger, and into the running totals that budgets and the API read."""

from collections.abc import Sequence
from typing import Any

from runs_app import usage
from runs_app.loop.draft import Charge
from runs_app.models import ModelCall, Run, ToolCall
from sessions_app.changes import Change
from sessions_app.db import statements
from sessions_app.models import Turn

_PARENTS = statements.Prepared(
    lambda call_id: ToolCall.objects.filter(id=call_id).values_list(
        "session", "run", "run__parent_call__session", "run__parent_call__run"
    ),
    str,
)


def charge_turn(change: Change, run: Run, turn: Turn, charges: Sequence[Charge]) -> None:
    """Record the model calls that were made for a turn. The caller saves the turn and the run."""
    for spend in charges:
        for row in (turn, run):
            row.charge(spend.input_tokens, spend.output_tokens, spend.cost)
    about = {"run_id": run.id, "turn_id": turn.id, "agent_version": turn.agent_version}
    _record(change, charges, turn.agent, run.author_id, **about, **_ancestors(run))


def charge_errand(change: Change, charges: Sequence[Charge], author_id: int | None = None) -> None:
    """Record the model calls that were made for a title or for memories, by default as the owner's."""
    _record(change, charges, change.session.setup.agent.name, author_id)


def charge_subagents(change: Change, run: Run) -> bool:
    """Bring the run's and its session's totals up to the ledger's, which has what its subagents spent.

    It can be repeated. Returns whether anything was added; the caller saves the run.
    """
    spent = usage.of_run(run)
    read, written = spent.input_tokens - run.input_tokens, spent.output_tokens - run.output_tokens
    if read <= 0 and written <= 0:
        return False
    cost = None if spent.unpriced or run.cost is None else spent.cost - run.cost
    for row in (run, change.session):
        row.charge(read, written, cost)
    return True


def _record(change: Change, charges: Sequence[Charge], agent: str, author_id: int | None = None, **ids: Any) -> None:
    """What a colleague's run spends is theirs, and neither the owner's nor an end user's."""
    session, rows = change.session, []
    for spend in charges:
        if spend.input_tokens or spend.output_tokens or spend.cost:
            session.charge(spend.input_tokens, spend.output_tokens, spend.cost)
            rows.append(
                ModelCall(
                    owner_id=author_id or session.owner_id,
                    end_user="" if author_id else session.end_user,
                    project_id=session.project_id,
                    session_id=session.id,
                    session_purpose=session.purpose,
                    model=spend.model,
                    agent=agent,
                    purpose=spend.purpose,
                    input_tokens=spend.input_tokens,
                    output_tokens=spend.output_tokens,
                    cached_tokens=spend.cached_tokens,
                    cost=spend.cost,
                    at=change.now,
                    **ids,
                )
            )
    statements.insert(rows)


def _ancestors(run: Run) -> dict[str, str]:
    if not (found := run.parent_call_id and _PARENTS.first(run.parent_call_id)):
        return {}
    session_id, run_id, root_session_id, root_run_id = found
    return {
        "parent_session_id": session_id,
        "parent_run_id": run_id,
        "root_session_id": root_session_id or session_id,
        "root_run_id": root_run_id or run_id,
    }
