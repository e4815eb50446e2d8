"""What a stretch of turns spent, by the ledger."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from django.db.models import Q

from runs_app.models import ModelCall
from runs_app.usage import Total
from sessions_app.models import Turn


@dataclass(frozen=True)
class Totals:
    """What some turns spent.

    `models` are those that the turns themselves called. The sums include what their subagents spent.
    """

    turns: int
    models: list[str]
    by_model: dict[str, Total]
    subagents: Total

    @property
    def spent(self) -> Total:
        return sum(self.by_model.values(), Total())

    @classmethod
    def of(cls, turns: Sequence[Turn], until: datetime | None = None) -> Self:
        """Sum consecutive turns, selected with their `snapshot`. If the last one's run goes on, give its next start."""
        own: defaultdict[str, list[ModelCall]] = defaultdict(list)
        by_model: defaultdict[str, Total] = defaultdict(Total)
        subagents, models = Total(), []
        ids = {turn.id for turn in turns}
        for call in _calls(turns):
            if call.turn_id in ids:
                own[call.turn_id].append(call)
            elif _was_delegated(call, turns, until):
                by_model[call.model] += _total(call)
                subagents += _total(call)
        for turn in turns:
            # An imported turn is not in the ledger, and an inherited one cannot be looked up once its session is gone.
            sources: Sequence[ModelCall | Turn] = own[turn.id] or [turn]
            models += [source.model for source in sources] + [turn.model]
            for source in sources:
                if source.input_tokens or source.output_tokens:
                    by_model[source.model] += _total(source)
        return cls(len(turns), list(dict.fromkeys(filter(None, models))), dict(by_model), subagents)


def _calls(turns: Sequence[Turn]) -> list[ModelCall]:
    """The calls of the turns' whole runs, and of those runs' subagents."""
    runs = {turn.run_id for turn in turns} - {""}
    own = Q(session_id__in={turn.snapshot.session_id for turn in turns} - {None}, run_id__in=runs)
    return list(ModelCall.objects.filter(own | Q(parent_run_id__in=runs) | Q(root_run_id__in=runs)).order_by("id"))


def _was_delegated(call: ModelCall, turns: Sequence[Turn], until: datetime | None) -> bool:
    """Whether a subagent of these turns made the call. Only the first and the last run can have other turns."""
    first, last = turns[0], turns[-1]
    above = (call.parent_run_id, call.root_run_id)
    if call.run_id in (first.run_id, last.run_id):
        return False
    if first.run_id in above and call.at < first.started_at:
        return False
    return not (until and last.run_id in above and call.at > until)


def _total(source: ModelCall | Turn) -> Total:
    cost, unpriced = source.cost or 0.0, int(source.cost is None)
    return Total(source.input_tokens, source.output_tokens, cost=cost, unpriced=unpriced, calls=1)
