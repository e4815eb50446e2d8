"""Turning a request into actions on its thread's session, all in one transaction."""

from dataclasses import dataclass, replace

from ag_ui import core as ag
from django.core.exceptions import PermissionDenied, ValidationError

from agentsite.protocols.agui import interrupts, shared_state, threads
from agentsite.protocols.agui.inputs import Input, Said
from agentsite.protocols.agui.matching import best_match
from agentsite.protocols.agui.messages import text_of
from agentsite.protocols.agui.threads import Thread
from agentsite.protocols.histories import digest
from runs_app import access
from runs_app.actions import resuming, runs, sessions, workspaces
from runs_app.actions.run_requests import OnBusy
from runs_app.engine import queue
from runs_app.models import Agent, Run, ToolCall
from runs_app.streams.waits import waiting_calls
from runs_app.streams.watch import StartPosition
from sessions_app.changes import writing
from sessions_app.errors import Conflict


@dataclass(frozen=True)
class Accepted:
    """What there is to stream.

    `runs` are followed in their order, each after the event that `after` names for it. `earlier` are the thread's
    messages before those that the client sent, and `call_ids` gives AG-UI's id for each of the branch's calls.
    """

    thread: Thread
    runs: list[Run]
    after: dict[str, int]
    since: StartPosition
    state: shared_state.Document
    earlier: list[ag.Message]
    call_ids: dict[str, str]
    own_results: dict[str, str]


def accept(caller: access.Caller, agent: Agent, asked: Input) -> Accepted | None:
    """Return None for a request that only looks at a thread which has not begun."""
    asked = replace(asked, options=asked.options.sent_by(caller))
    with writing():
        thread = threads.find(caller, agent, asked.body.thread_id)
        if not (thread or asked.said or asked.body.resume):
            return None
        return _Request(caller, thread or threads.start(caller, agent, asked.body.thread_id), asked).carry_out()


class _Request:
    def __init__(self, caller: access.Caller, thread: Thread, asked: Input) -> None:
        self._caller, self._thread, self._asked, self._id = caller, thread, asked, thread.session.id
        self._match = match = best_match(caller, thread, asked)
        self._resumed = [(interrupts.find(self._id, entry), entry) for entry in asked.body.resume or []]
        results = {each.tool_call_id: text_of(each) for each in asked.said if isinstance(each, ag.ToolMessage)}
        latest = {key: call for key, call in match.branch.calls.items() if call.entry == match.last and key in results}
        rows = ToolCall.objects.in_bulk([call.id for call in latest.values() if call.answerable])
        self._results = {rows[call.id]: results[key] for key, call in latest.items() if call.id in rows}

    def carry_out(self) -> Accepted:
        match, entries = self._match, self._match.branch.entries
        if match.foreign and isinstance(self._caller, access.EndUser):
            raise PermissionDenied("An end user's token may not send a history that the server did not write.")
        if sent := self._thread.sent_by_request(self._asked.body.run_id):
            if match.new and sent["digest"] != _digest(match.new):
                raise Conflict("run_id_reused", "This runId was used with another message. Give each run its own.")
            self._settle()
            return self._accepted(sent["run"])
        only_looks = not (self._asked.said or self._resumed)
        changed = not only_looks and shared_state.is_change(self._caller, self._thread, self._asked.body.state)
        if match.new:
            return self._accepted(self._send(match.new, self._cut(), changed), is_new=True)
        if match.repeated and not self._resumed and self._was_reported(entries[match.last].run_id):
            return self._accepted(self._send(match.repeated, entries[match.last].before, changed), is_new=True)
        if match.foreign and not (self._resumed or any(map(interrupts.is_open, self._results))):
            self._asked.as_history(match.foreign)
            raise ValidationError({"messages": "A new or edited history must end with a message of the user."})
        self._put_state(changed)
        self._settle()
        if self._resumed:
            return self._accepted(interrupts.outermost(self._resumed[-1][0]).run_id)
        if not only_looks:
            return self._accepted(entries[match.last].run_id if match.last >= 0 else "")
        return self._accepted(queue.unended(self._id).values_list("id", flat=True).last() or "")

    def _was_reported(self, run_id: str) -> bool:
        """Whether a client has seen this run end, so that sending its input again asks for another answer."""
        unended = queue.unended(self._id).values_list("id", flat=True)
        return not run_id or (run_id != self._thread.streamed.get("unreported") and run_id not in unended)

    def _cut(self) -> str:
        """Return the snapshot at which the client's history leaves the session's, or "" if it goes on at the head."""
        match, branch = self._match, self._match.branch
        edits_answer = match.foreign and not isinstance(match.foreign[0], ag.UserMessage)
        place = match.last + 1 if edits_answer else branch.next_input(match.last)
        return branch.entries[place].before if place is not None and place < len(branch.entries) else branch.leaf_id

    def _send(self, said: list[Said], cut: str, state_changed: bool) -> str:
        """Send the user's messages as one input, and return the run that takes it."""
        history, front = self._asked.as_history(self._match.foreign), queue.unended(self._id).first()
        waits = front is not None and front.status == Run.Status.WAITING
        if cut and front and waits:
            runs.cancel(front.id)
        if cut:
            sessions.rewind(self._id, cut)
        if history:
            resuming.add_history(self._id, history)
        self._put_state(state_changed)
        on_busy: OnBusy = "queue"
        if waits and not cut:
            on_busy = "steer"
            self._settle(moves_on=True)
        request = self._asked.as_request(said, on_busy)
        try:
            run = runs.send(self._id, request)
        except ValidationError as error:
            if not hasattr(error, "error_dict"):
                raise
            names = {"input": "messages", "attachments": "messages", "client_tools": "tools"}
            raise ValidationError({names.get(name, name): each for name, each in error.message_dict.items()}) from None
        place = self._match.branch.inputs_of_run[run.id]
        sent: threads.Sent = {"message": said[0].id, "digest": _digest(said), "run": run.id, "place": place}
        self._thread.add_request(self._asked.body.run_id, sent)
        return run.id

    def _put_state(self, changed: bool) -> None:
        if changed:
            workspaces.put_state(self._id, self._asked.body.state or {})

    def _settle(self, moves_on: bool = False) -> None:
        """Decide the calls that the request answers. A client that moves on has not run the rest of its own."""
        own = self._asked.options.client_tools or self._asked.options.instructions
        if own and (self._results or self._resumed or moves_on) and (front := queue.unended(self._id).first()):
            resuming.replace_options(front, self._asked.options)
        for call, text in self._results.items():
            interrupts.give_result(self._caller, call, text)
        for call, entry in self._resumed:
            interrupts.resolve(self._caller, call, entry)
        for call in waiting_calls(self._id).filter(waiting_for=ToolCall.Wait.CLIENT) if moves_on else []:
            interrupts.give_result(self._caller, call, None)

    def _accepted(self, run_id: str, is_new: bool = False) -> Accepted:
        session, match = self._thread.reload(), self._match
        answered = [*self._results, *(call for call, _ in self._resumed)]
        after = interrupts.first_pause(answered)
        last = session.runs.filter(id=run_id).first()
        # What was queued behind an interrupted run is owed to the client that takes that run up again.
        owed = self._thread.streamed.get("unreported", "")
        later = session.runs.filter(id=owed) if answered and not is_new else []
        followed = [last, *(run for run in later if run.seq > last.seq)] if last else []
        if followed and not followed[-1].has_ended:
            followed += queue.unended(self._id).filter(seq__lt=followed[-1].seq)
        ordered = sorted(set(followed), key=lambda run: run.seq)
        self._thread.note_start(run_id if is_new else owed if followed else "")
        earlier = self._earlier(ordered, after)
        call_ids = {call.id: key for key, call in match.branch.calls.items()}
        start, state = StartPosition.of(session), shared_state.current(session)
        own = interrupts.own_results(answered) if isinstance(self._caller, access.EndUser) else {}
        return Accepted(self._thread, ordered, after, start, state, earlier, call_ids, own)

    def _earlier(self, followed: list[Run], after: dict[str, int]) -> list[ag.Message]:
        """Return the messages that the client has left out, without those that it is about to be streamed."""
        skipped = {message.id for message in self._asked.body.messages}
        if self._asked.said or self._resumed:  # Otherwise it is sent them all at once.
            seq = min([after.get(run.id, run.seq) for run in followed], default=self._thread.session.last_seq)
            stored = self._thread.session.events.filter(type="message.created", seq__gt=seq)
            skipped.update(*(self._match.branch.ids.get(pk, ()) for pk in stored.values_list("subject", flat=True)))
        match = self._match
        entries = match.branch.entries[: match.first]
        if not any(isinstance(message, ag.AssistantMessage) for message in self._asked.said):
            its_own = match.branch.entries[match.first : match.branch.next_input(match.last)]
            entries += [entry for entry in its_own if not (entry.is_input or (match.repeated and not self._resumed))]
        return [message for entry in entries for message in entry.shown if message.id not in skipped]


def _digest(said: list[Said]) -> str:
    return digest([(message.id, text_of(message)) for message in said])
