"""Store what a worker reports, and read the next step from the run's rows.

A report may be given twice, as it is when a commit's confirmation is lost: what is already stored is passed over.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from runs_app.builtin_tools.control import DONE, TASK, says_reached
from runs_app.engine import (
    authors,
    calls,
    ending,
    evaluation_costs,
    notes,
    outputs,
    plan,
    queue,
    replays,
    subagents,
    turns,
)
from runs_app.loop import stuck
from runs_app.loop.draft import Draft
from runs_app.loop.failures import BudgetExhausted, RunFailure
from runs_app.loop.types import (
    Answer,
    CallModel,
    Checked,
    CheckOutput,
    Compacted,
    Fail,
    NextStep,
    Result,
    RunTools,
    Stop,
)
from runs_app.models import Run, ToolCall, allowances
from runs_app.models.calls import EXTEND_BUDGET
from sessions_app import recording
from sessions_app.changes import Change
from sessions_app.ids import new_id
from sessions_app.models import Message, Turn
from sessions_app.text import parse_arguments

Status = ToolCall.Status

GO_ON = "Go on toward the goal. Call `done` once it is reached, or once you see that it cannot be."
SUM_UP = "The budget is used up. Without calling a tool, sum up what you have done and what remains."


@dataclass(frozen=True)
class Report:
    """What a worker has to store.

    `asked` and `draft` are those of a model call that is not stored yet, and `answer` is its whole reply.
    `outputs` is what each running call has shown so far, by its id. `checked` answers a CheckOutput.
    """

    seconds: float
    results: Sequence[Result] = ()
    in_flight: Collection[str] = ()
    asked: CallModel | None = None
    draft: Draft | None = None
    answer: Answer | Compacted | None = None
    leaving: bool = False
    outputs: Mapping[str, str] = field(default_factory=dict)
    checked: Checked | None = None

    def draft_of(self, turn: Turn | None) -> Draft | None:
        return self.draft if turn and self.asked and self.asked.turn == turn.id else None


def advance(change: Change, run: Run, report: Report) -> NextStep:
    if run.depth > 1 and Run.objects.filter(id=run.id, parent_call__run__ended_at__isnull=False).exists():
        ending.cancel(change, run, Run.Reason.PARENT)  # It starts nothing while it waits for the sweep.
    if run.status == Run.Status.CANCELLING:
        stop(change, run, report, run.cancel_reason)
        return Stop()
    try:
        turn = turns.current(run)
        return _continue_turn(change, run, turn, report) if turn else _next_turn(change, run, report)
    except RunFailure as failure:
        return Fail(failure)  # Raised here, it would roll back what was just stored.


def stop(change: Change, run: Run, report: Report, reason: str, detail: str = "") -> None:
    """End the run, with every result that came in time."""
    store_results(change, run, report.results)
    for call_id, text in report.outputs.items():
        run.calls.filter(id=call_id, status=Status.RUNNING).update(output=text)
    ending.end(change, run, reason, detail, report.draft_of(turns.current(run)))


def release(change: Change, run: Run, report: Report) -> None:
    """Let another worker go on. A half-streamed answer is paid for and dropped."""
    if run.status == Run.Status.CANCELLING:
        stop(change, run, report, run.cancel_reason)
        return
    store_results(change, run, report.results)
    if (turn := turns.current(run)) and (draft := report.draft_of(turn)):
        turns.account(change, run, turn, draft)
        turn.save_changes()
    queue.mark_ready(run)


def store_results(change: Change, run: Run, results: Sequence[Result]) -> None:
    if results and (turn := turns.current(run)):
        made = calls.active(turn)
        _finish_calls(change, run, made, results)
        calls.save_all(made)


def _continue_turn(change: Change, run: Run, turn: Turn, report: Report) -> NextStep:
    if made := calls.active(turn) or ([] if report.answer else calls.of_turn(turn)):
        return _advance_calls(change, run, turn, made, report)
    if report.answer and (draft := report.draft_of(turn)):
        run.deaths = 0
        if isinstance(report.answer, Answer):
            return _answered(change, run, turn, report, report.answer, draft)
        summary = report.answer.summary
        if summary and summary.id != turn.snapshot.summary_id:
            turns.account(change, run, turn, draft)
            turn.save_changes()
            recording.add_summary(change, turn.snapshot, summary.id, summary.text, summary.through)
        if run.mode == Run.Mode.COMPACT:
            turns.complete(change, run, turn, [], valid=True)
            ending.end(change, run, Run.Reason.DONE)
            return Stop()
    return Stop() if report.leaving else plan.model_call(plan.for_run(run), run, turn)


def _answered(change: Change, run: Run, turn: Turn, report: Report, answer: Answer, draft: Draft) -> NextStep:
    assert report.asked
    turns.account(change, run, turn, draft)
    message = turns.add_answer(change, turn, answer, draft)
    if run.summing_up:
        run.answer = message
    if message and answer.calls:
        turn.save_changes()
        verdicts = replays.judge(run, message, answer.verdicts)
        made = calls.open_all(change, run, message, verdicts, report.asked.budget.wait_seconds)
        return _advance_calls(change, run, turn, made, report)
    said = bool(answer.text.strip())
    turns.complete(change, run, turn, [], valid=said)
    # On the way to a goal the model may talk, but JSON is meant as its answer.
    final = run.mode == Run.Mode.CHAT or (answer.checked and not answer.checked.is_prose)
    if said and final and not run.steering and not run.summing_up and outputs.accept(run, answer.checked):
        return _complete(change, run, message, _missed_done(run))
    return _next_turn(change, run, report, GO_ON if run.mode == Run.Mode.GOAL else "")


def _advance_calls(change: Change, run: Run, turn: Turn, made: list[ToolCall], report: Report) -> NextStep:
    _finish_calls(change, run, made, report.results)
    calls.recover(change, made, report.in_flight)
    subagents.start(change, run, [call for call in made if not call.pins_files])
    if any(call.pins_files for call in made):
        calls.ask_in_order(change, made, turn.snapshot, plan.for_run(run).budget.wait_seconds)
    started = [] if report.leaving else calls.start(change, made, turn.snapshot)
    calls.save_all(made)
    # A call that has yet to pin the files needs no worker while one before it waits.
    statuses = {call.status for call in made if call.is_settled or not call.pins_files}
    if Status.RUNNING in statuses:
        return RunTools(started)
    if Status.PENDING in statuses:
        return Stop()
    if Status.WAITING in statuses:
        queue.suspend(change, run)
        return Stop()
    assert made[0].message
    if run.is_git:
        return _end_git_run(change, run, turn, made[0])
    whole = len(made) == len(made[0].message.calls)
    return _after_calls(change, run, turn, made if whole else calls.of_turn(turn), report)


def _finish_calls(change: Change, run: Run, made: Sequence[ToolCall], results: Sequence[Result]) -> None:
    running = {call.id: call for call in made if call.status == Status.RUNNING}
    for result in results:
        if call := running.pop(result.call, None):
            calls.finish(change, call, result)
            run.deaths = 0


def _after_calls(change: Change, run: Run, turn: Turn, made: Sequence[ToolCall], report: Report) -> NextStep:
    succeeded = (call for call in made if call.name == DONE and call.status == Status.SUCCEEDED)
    done = None if run.steering else next(succeeded, None)
    if done and not report.checked and (schema := plan.output_schema(plan.for_run(run), run)) is not None:
        assert done.result
        return CheckOutput(done.result.text, schema)
    turns.complete(change, run, turn, made, valid=not all(call.invalid for call in made))
    if done and outputs.accept(run, report.checked):
        return _complete(change, run, done.result, done)
    if any(call.name == TASK for call in made) and (seconds := subagents.progress(run).seconds) > report.seconds:
        # A child ended while this worker held the run, so its clock lacks the child's time. The next claim has it.
        run.worked_seconds = seconds
        _next_turn(change, run, replace(report, seconds=seconds, leaving=True))
        if not run.has_ended:
            queue.mark_ready(run)
        return Stop()
    return _next_turn(change, run, report)


def _end_git_run(change: Change, run: Run, turn: Turn, call: ToolCall) -> Stop:
    assert call.result
    if call.status == Status.SUCCEEDED:
        turns.close(change, run, turn, Turn.Status.COMPLETED)
        run.answer = call.result
        ending.end(change, run, Run.Reason.DONE)
    else:
        ending.end(change, run, Run.Reason.GIT_ERROR, call.result.text)
    return Stop()


def _complete(change: Change, run: Run, answer: Message | None, done: ToolCall | None) -> Stop:
    run.answer, run.goal_reached = answer, says_reached(parse_arguments(done.raw_arguments)) if done else None
    ending.end(change, run, Run.Reason.DONE if done else Run.Reason.ANSWERED)
    return Stop()


def _missed_done(run: Run) -> ToolCall | None:
    """The call of `done` that a plain answer corrects. It still says whether the goal was reached."""
    made = run.calls.filter(name=DONE, status=Status.SUCCEEDED)
    return made.order_by("created_at").last() if run.output_misses else None


def _next_turn(change: Change, run: Run, report: Report, notice: str = "") -> NextStep:
    if run.summing_up:
        raise BudgetExhausted("soft_turns")
    stuck.check(run.invalid_turns, run.streaks)
    chosen = plan.for_run(run)
    if reason := authors.reason_to_stop(change.session, run, chosen.owner_active):
        ending.end(change, run, reason)
        return Stop()
    tokens = run.input_tokens + run.output_tokens
    chosen.budget.check(turns=run.turns, seconds=report.seconds, tokens=tokens, cost=run.cost)
    evaluation_costs.check(change.session, run)
    if allowances.is_spent(change.session, chosen.model, run.author_id, capped=chosen.capped):
        raise BudgetExhausted("daily_cost")
    if report.leaving:
        return Stop()
    note = ""
    if (every := chosen.budget.soft_turns) and run.turns and run.turns % every == 0:
        extension = _extension(change, run, chosen)
        if extension.status == Status.WAITING:
            queue.suspend(change, run)
            return Stop()
        run.summing_up, note = extension.status == Status.DENIED, notes.on_budget(extension)
    notice = outputs.take_notice(run) or notice
    for steer in run.steering:
        turns.add_input(change, run, steer["text"], steer["parts"])
        notice = ""
    run.steering = []
    notice = SUM_UP if run.summing_up else stuck.warning(run.streaks) or notice
    turn = turns.open_next(change, run, chosen, f"{notice}\n\n{note}".strip())
    return plan.model_call(chosen, run, turn)


def _extension(change: Change, run: Run, chosen: plan.Plan) -> ToolCall:
    """The question whether to go on after this many turns, asked now if it has not been."""
    call = run.calls.filter(turn=None, name=EXTEND_BUDGET, index=run.turns).first()
    if call is None:
        key = new_id()
        call = ToolCall(id=key, key=key, session_id=run.session_id, run=run, name=EXTEND_BUDGET, index=run.turns)
        replays.ask_for_budget(change, run, call, chosen.budget.wait_seconds)
        call.save(force_insert=True)
    return call
