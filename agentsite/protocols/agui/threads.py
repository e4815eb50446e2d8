"""What the server remembers of a thread besides its session: the requests that sent inputs, and what was streamed."""

from dataclasses import dataclass
from typing import Any, TypedDict, cast

from django.core.exceptions import ObjectDoesNotExist

from agentsite.models import ClientKey
from agentsite.protocols.agui.branch import InputIds
from agentsite.protocols.histories import digest
from runs_app import access
from runs_app.actions import sessions
from runs_app.models import Agent
from sessions_app.changes import writing
from sessions_app.models import Session
from sessions_app.users import User


class Sent(TypedDict):
    """An input: the id and the digest of the client's message, and its place among the inputs of its run."""

    message: str
    digest: str
    run: str
    place: int


class Streamed(TypedDict, total=False):
    """The latest stream began at the event `seq`, with the state `state_id`.

    `final_state` is the fingerprint of the state that it ended with, and is missing if it was cut. `unreported` is a
    run whose end no stream has carried yet.
    """

    seq: int
    state_id: str | None
    final_state: str
    unreported: str


@dataclass
class Thread:
    key: str
    session: Session
    streamed: Streamed

    def sent_by_request(self, run_id: str) -> Sent | None:
        row = ClientKey.objects.filter(key=digest(self.key, run_id)).first()
        return cast(Sent, row.data) if row else None

    def add_request(self, run_id: str, sent: Sent) -> None:
        ClientKey.objects.create(key=digest(self.key, run_id), session=self.session, data=sent)

    def input_ids(self) -> InputIds:
        rows = ClientKey.objects.filter(session=self.session).exclude(key=self.key).values_list("data", flat=True)
        return {(sent["run"], sent["place"]): sent["message"] for sent in rows if "place" in sent}

    def reload(self) -> Session:
        self.session = Session.objects.select_for_update(no_key=True).defer("metadata").get(id=self.session.id)
        return self.session

    def note_start(self, unreported: str) -> None:
        tip = self.session.draft or self.session.head
        self.streamed = {"seq": self.session.last_seq, "state_id": tip.state_id, "unreported": unreported}
        ClientKey.objects.filter(key=self.key).update(data=self.streamed)

    def note_end(self, final_state: str, reported: bool) -> None:
        """Do nothing if a later stream has begun."""
        ended: dict[str, Any] = {"final_state": final_state} | ({"unreported": ""} if reported else {})
        with writing():
            ClientKey.objects.filter(key=self.key, data__seq=self.streamed["seq"]).update(data=self.streamed | ended)


def find(caller: access.Caller, agent: Agent, thread_id: str) -> Thread | None:
    """Return the caller's thread with its session locked. Call it in a transaction."""
    key = _key(caller, agent, thread_id)
    if (row := ClientKey.objects.select_related("session").filter(key=key).first()) is None:
        return None
    thread = Thread(key, row.session, {})
    if not (access.may_read(caller, session := thread.reload()) and access.may_write(caller, session)):
        raise ObjectDoesNotExist
    thread.streamed = ClientKey.objects.values_list("data", flat=True).get(key=key)
    return thread


def start(caller: access.Caller, agent: Agent, thread_id: str) -> Thread:
    """Like `find`, for a thread that was not found. Two first requests queue on their owner, and share one session."""
    User.objects.select_for_update(no_key=True).get(pk=access.owner_of(caller).pk)
    if thread := find(caller, agent, thread_id):
        return thread
    session = sessions.create(caller, Session.Source.API, agent=agent)
    return Thread(ClientKey.objects.create(key=_key(caller, agent, thread_id), session=session).key, session, {})


def _key(caller: access.Caller, agent: Agent, thread_id: str) -> str:
    return digest("ag-ui", access.identity(caller), agent.pk, thread_id)
