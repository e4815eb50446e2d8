"""Going on from where a client's history ends: in the run that waits, at the session's head, or on a branch."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.core.exceptions import PermissionDenied, ValidationError

from agentsite.models import Exchange
from agentsite.protocols import histories, waiting
from agentsite.protocols.histories import Item, Result, UserText
from agentsite.protocols.openai import matching
from agentsite.protocols.openai.matching import Match
from runs_app import access
from runs_app.actions import decisions, resuming, runs, sessions
from runs_app.actions.run_requests import OnBusy
from runs_app.models import Agent, Decision, Run, ToolCall
from runs_app.streams.waits import waiting_calls
from runs_app.tools.results import storable
from sessions_app.errors import Conflict
from sessions_app.models import Session, Snapshot

Wait = ToolCall.Wait

GO_ON = UserText("Go on.")  # A run needs an input, which a history that ends in results lacks.


@dataclass(frozen=True)
class Continuation:
    """Each method returns an exchange that is not saved yet. The session must be locked."""

    caller: access.Caller
    agent: Agent
    request: runs.RunRequest
    may_rewind: bool

    def start(self, items: Sequence[Item], end_user: str) -> Exchange:
        session = sessions.create(self.caller, Session.Source.API, agent=self.agent, end_user=end_user or None)
        return self._send_all(session, items)

    def follow(self, match: Match) -> Exchange:
        exchange, run, session = match.exchange, match.exchange.run, match.exchange.session
        if not match.faithful:
            return self._send_all(self._branch(session, _after_input(exchange)), match.rest)
        results, rest = _take_results(match)
        if later := matching.successor(exchange):
            if not results:
                results, rest = _take_answer(match, later)
            return self._send_all(self._branch_within(session, later, results), rest)
        history, said = histories.split_input(rest)
        if not run.has_ended and not history and (results or matching.is_latest(exchange)):
            return self._join(match, results, said)
        if not rest:
            _require_same(results)
            return _resumed(match)
        if not run.has_ended:
            histories.as_messages(history)  # A result for no call is the likelier fault, and gets its own error.
            raise Conflict("session_busy", "The run that this history goes on from has not ended. Wait, or cancel it.")
        if not matching.is_latest(exchange):
            if run.snapshot is None:
                raise Conflict("never_started", "That request was cancelled before it started. Send it again.")
            session = self._branch(session, run.snapshot)
        sent = self._send_all(session, rest)
        if not matching.has_schema(sent.run):
            sent.preface = "\n\n".join(text for _, text in match.unseen)
        return sent

    def _join(self, match: Match, results: dict[ToolCall, str], said: UserText | None) -> Exchange:
        """Give results and a message to the run, which has not ended."""
        run, session = match.exchange.run, match.exchange.session
        calls = list(waiting_calls(session.id))
        skipped = [call for call in calls if call.id in match.seen_calls & match.calls.keys() and call not in results]
        if skipped and not said:
            raise ValidationError({"input": f"The result of the call {skipped[0].id} ({skipped[0].name}) is missing."})
        if not (results or calls or match.exchange.seen_seq):
            return self._send(session, said or GO_ON)
        if not said:
            _require_same({call: text for call, text in results.items() if call not in calls})
        resumed, question = _resumed(match), self._question_told(match.exchange)
        resuming.replace_options(run, self.request.sent_by(self.caller))
        for call in calls:
            if call in results:
                decisions.decide(call.id, self.caller, Decision.Kind.ANSWER, results[call], Wait.CLIENT)
            elif call in skipped:
                decisions.decide(call.id, self.caller, Decision.Kind.DENY, waiting_for=Wait.CLIENT)
        if said and question and said.text.strip():
            decisions.decide(question.call_id, self.caller, Decision.Kind.ANSWER, said.text, Wait.ANSWER)
            said = UserText("", said.files) if said.files else None
        if said and (other := runs.send(session.id, self._request(session, said, "steer"))) != run:
            return Exchange(session_id=session.id, run=other, after_seq=other.seq)
        return resumed

    def _question_told(self, exchange: Exchange) -> waiting.Wait | None:
        """Return the oldest question that waits, if the client was sent it. An earlier message is not its answer."""
        asked = (wait for wait in waiting.in_session(exchange.session_id) if wait.waiting_for == Wait.ANSWER)
        return next((wait for wait in asked if any(wait.question in aside for aside in exchange.asides)), None)

    def _branch(self, session: Session, snapshot: Snapshot) -> Session:
        """Return a session whose head is the snapshot: this one if it may be rewound, or else a fork."""
        if self.may_rewind and session.status == Session.Status.IDLE:
            return sessions.rewind(session.id, snapshot.id)
        return sessions.fork(session.id, access.owner_of(self.caller), Session.Source.API, snapshot.id)

    def _branch_within(self, session: Session, later: Exchange, results: dict[ToolCall, str]) -> Session:
        """Branch off at the turn in which the run waited, and which has had another reply since."""
        turn = Snapshot.objects.get(**{"turn": [*results][-1].turn_id} if results else {"id": later.resumed_in})
        session = self._branch(session, turn.parent or turn)
        if results:
            resuming.repeat_turn(session.id, turn, {call.id: text for call, text in results.items()})
        return session

    def _send_all(self, session: Session, items: Sequence[Item]) -> Exchange:
        history, said = histories.split_input(items)
        if history:
            if isinstance(self.caller, access.EndUser):
                raise PermissionDenied("An end user's token may not send a history that the server did not write.")
            resuming.add_history(session.id, histories.as_messages(history))
        return self._send(session, said or GO_ON)

    def _send(self, session: Session, said: UserText) -> Exchange:
        run = runs.send(session.id, self._request(session, said, "queue"))
        return Exchange(session_id=session.id, run=run, after_seq=run.seq)

    def _request(self, session: Session, said: UserText, on_busy: OnBusy) -> runs.RunRequest:
        agent = None if session.setup.agent_id == self.agent.pk else self.agent
        return self.request.with_input(said.text, tuple(said.files), on_busy, agent).sent_by(self.caller)


def _take_results(match: Match) -> tuple[dict[ToolCall, str], Sequence[Item]]:
    """Take the results for the run's client calls off the start of what is new."""
    results: dict[ToolCall, str] = {}
    for place, item in enumerate(match.rest):
        if not (isinstance(item, Result) and (call := match.calls.get(item.call_id))):
            return results, match.rest[place:]
        results[call] = item.text
    return results, ()


def _take_answer(match: Match, later: Exchange) -> tuple[dict[ToolCall, str], Sequence[Item]]:
    """Take a message off the start of what is new, if it stands where the run's question got its answer."""
    asked = match.exchange.run.calls.filter(turn__snapshot=later.resumed_in, waiting_for=Wait.ANSWER)
    question, said = asked.exclude(result=None).order_by("index").first(), next(iter(match.rest), None)
    if not (question and isinstance(said, UserText) and said.text.strip()):
        return {}, match.rest
    return {question: said.text}, [*([UserText("", said.files)] if said.files else []), *match.rest[1:]]


def _require_same(results: dict[ToolCall, str]) -> None:
    """Raise Conflict unless these calls, which wait no longer, were given just these results."""
    for call, text in results.items():
        if call.status != ToolCall.Status.SUCCEEDED or not call.result or call.result.text != storable(text):
            raise Conflict("already_decided", f"The call {call.id} waits for no result: it is {call.status}.")


def _resumed(match: Match) -> Exchange:
    """Return the run's next exchange, which starts with the first text that the client lacks."""
    run, session = match.exchange.run, match.exchange.session
    last = run.end_seq - 1 if run.end_seq else session.last_seq
    after = match.unseen[0][0] - 1 if match.unseen else last
    stood = run.snapshot_id if run.has_ended else session.tip_id
    return Exchange(session_id=session.id, run=run, after_seq=after, resumed_in=stood or session.tip_id)


def _after_input(exchange: Exchange) -> Snapshot:
    """Return the last closed snapshot before the exchange's answer."""
    if not exchange.resumed_in:
        run: Run = exchange.run
        return run.prompt.snapshot if run.prompt else exchange.session.head
    stood = Snapshot.objects.get(id=exchange.resumed_in)
    return stood.parent if stood.parent and stood.status == Snapshot.Status.OPEN else stood
