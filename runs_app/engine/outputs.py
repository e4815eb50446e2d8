"""Keeping an answer's value, or counting a miss, for a run that has an output schema.

What was wrong waits in the run's `detail` until the next turn opens, which another worker may do, or days later.
Only an ended run's `detail` is shown.
"""

from runs_app.loop.failures import InvalidOutput
from runs_app.loop.output import MAX_MISSES
from runs_app.loop.types import Checked
from runs_app.models import Run

AGAIN = "Answer again, with only a JSON value that fits the schema."


def accept(run: Run, checked: Checked | None) -> bool:
    """Return whether the run may complete with this answer. Raises InvalidOutput at the last miss."""
    if checked is None:
        return True
    if not checked.faults:
        run.output_json = checked.value
        return True
    run.output_misses += 1
    if run.output_misses >= MAX_MISSES:
        raise InvalidOutput(f"{MAX_MISSES} answers did not fit the output schema. In the last, {checked.faults}.")
    run.detail = f"The answer does not fit the output schema: {checked.faults}."
    return False


def take_notice(run: Run) -> str:
    """Return what the model has yet to be told of its last miss, which in a retry is that of the failed run."""
    missed, run.detail = run.detail, ""
    if run.retry_of_id and not run.turns:
        failed = Run.objects.filter(id=run.retry_of_id, end_reason=Run.Reason.INVALID_OUTPUT)
        missed = failed.values_list("detail", flat=True).first() or ""
    return missed and f"{missed}\n\n{AGAIN}"
