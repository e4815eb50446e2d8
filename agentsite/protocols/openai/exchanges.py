"""Turning a request that carries its whole history into a run: a new one, or one that waits for it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from django.utils import timezone

from agentsite.models import Exchange
from agentsite.protocols import histories
from agentsite.protocols.histories import Item, Result, UserText
from agentsite.protocols.openai import matching
from agentsite.protocols.openai.continuing import Continuation
from runs_app import access
from runs_app.actions import end_users, resuming, retries, runs, sessions
from runs_app.models import Agent
from sessions_app.changes import writing
from sessions_app.errors import Conflict
from sessions_app.models import Role, Session
from sessions_app.users import User

RETRY_WINDOW = timedelta(minutes=15)  # OpenAI's SDKs give up on a request after ten.


@dataclass(frozen=True)
class Submission:
    """A client's request. `request` holds the run's options; its input and attachments come from `items`.

    `items` are the whole history, or with `previous` what follows that exchange. `is_retry` says that the client has
    sent this very request before.
    """

    caller: access.Caller
    agent: Agent
    items: Sequence[Item]
    request: runs.RunRequest
    end_user: str = ""
    metadata: dict[str, Any] = field(default_factory=dict)
    previous: Exchange | None = None
    key: str = ""
    is_retry: bool = False

    def likeness(self, exchange: Exchange) -> int:
        """Tell conversations with the same words apart, by their metadata and then by their instructions."""
        same_metadata = self.metadata.items() <= exchange.session.metadata.items()
        return 2 * int(same_metadata) + int(exchange.run.options.get("instructions", "") == self.request.instructions)


def own(caller: access.Caller) -> QuerySet[Exchange]:
    """Return the exchanges of the caller's own sessions, where they may still work."""
    return access.own(caller, Exchange.objects.select_related("run", "session"), "session__owner", Role.OPERATOR)


def submit(asked: Submission) -> Exchange:
    """Return the exchange that answers the request, in one transaction. A repeated request gets its earlier one.

    Raises ValidationError, PermissionDenied or a Refusal, and then nothing has changed.
    """
    _check(asked)
    scope = histories.digest(access.identity(asked.caller), asked.agent.pk, asked.end_user)
    digests = histories.digests(histories.digest(scope, asked.previous.id) if asked.previous else scope, asked.items)
    known = {"scope": scope, "digest": digests[-1], "key": asked.key}
    known["fingerprint"] = histories.digest(digests[-1], asked.request.sent_by(asked.caller).digest(), asked.metadata)
    with writing():
        if asked.key or asked.is_retry:  # There may be no session to lock yet, so repeats queue on their owner.
            User.objects.select_for_update(no_key=True).get(pk=access.owner_of(asked.caller).pk)
        match = _locate(asked, digests)
        if repeated := _find_repeated(asked, known) or _resumed_before(asked, match, known):
            return repeated
        step = Continuation(asked.caller, asked.agent, asked.request, may_rewind=not asked.previous)
        exchange = _saved(step.follow(match) if match else step.start(asked.items, asked.end_user), known)
        if not asked.metadata.items() <= (held := exchange.session.metadata).items():
            sessions.update(exchange.session_id, metadata=held | asked.metadata)
        return exchange


def note_aside(exchange_id: str, text: str) -> None:
    """Record a text that is sent to the client though no message holds it, so that its history may bring it back."""
    with writing():
        row = Exchange.objects.select_for_update(no_key=True).filter(id=exchange_id).first()
        if row and text not in row.asides:
            row.asides = [*row.asides, text]
            row.save_changes()


def note_seen(exchange_id: str, seq: int) -> None:
    """Record that the client is sent the answer up to this event. A history with less of it is then an edited one."""
    with writing():
        Exchange.objects.filter(Q(seen_seq=None) | Q(seen_seq__lt=seq), id=exchange_id).update(seen_seq=seq)


def _check(asked: Submission) -> None:
    if not asked.items or not isinstance(asked.items[-1], UserText | Result):
        raise ValidationError({"input": "It must end with a user's message or with the result of a call."})
    if isinstance(asked.caller, access.EndUser):
        given = {"end_user": asked.end_user, "metadata": asked.metadata}
        end_users.require_only([name for name, value in given.items() if value], "session")
    if asked.previous and asked.end_user and asked.end_user != asked.previous.session.end_user:
        raise ValidationError({"user": "A conversation's end user never changes."})


def _locate(asked: Submission, digests: Sequence[str]) -> matching.Match | None:
    """Find where the history goes on, and lock that session. Another request may get there first, so look again."""
    locked = ""
    while True:
        if asked.previous:
            match: matching.Match | None = matching.after(own(asked.caller).get(id=asked.previous.id), asked.items)
        else:
            match = matching.find(own(asked.caller), digests, asked.items, asked.likeness)
        if match is None or _opens_alike_only(asked, match):
            return None
        if match.exchange.session_id == locked:
            return match
        locked = match.exchange.session_id
        Session.objects.select_for_update(no_key=True).filter(id=locked).values_list("id").first()


def _opens_alike_only(asked: Submission, match: matching.Match) -> bool:
    """Whether it shares no answer with that session, and has other metadata: it is then no edit, but another chat."""
    if match.faithful or not all(isinstance(item, UserText) for item in asked.items[: -len(match.rest)]):
        return False
    return any(match.exchange.session.metadata.get(name, value) != value for name, value in asked.metadata.items())


def _find_repeated(asked: Submission, known: dict[str, str]) -> Exchange | None:
    """Return the exchange of a request that its client marks as a repeat."""
    newest = own(asked.caller).order_by("-created_at")
    if asked.key:
        used = newest.exclude(key="").filter(scope=known["scope"], key=asked.key).first()
        if used and used.fingerprint != known["fingerprint"]:
            raise Conflict("idempotency_key_reused", "This Idempotency-Key was used with another body.")
        return used
    if not asked.is_retry:
        return None
    recent = Q(created_at__gt=timezone.now() - RETRY_WINDOW) | Q(run__ended_at=None)
    return newest.filter(recent, digest=known["digest"], fingerprint=known["fingerprint"]).first()


def _resumed_before(asked: Submission, match: matching.Match | None, known: dict[str, str]) -> Exchange | None:
    """Return the answer to a history that has resumed its run already, and retry that run if it has stopped.

    There is none if that answer cannot serve: it has another format, or it stopped and its session has moved on.
    """
    if match is None or not matching.successor(match.exchange):
        return None
    earlier = own(asked.caller).exclude(resumed_in="").filter(digest=known["digest"]).order_by("-created_at").first()
    if earlier is None:
        return None
    if earlier.run.status not in retries.STOPPED:
        same_format = earlier.run.options.get("output_schema") == asked.request.output_schema
        return earlier if same_format or earlier.fingerprint == known["fingerprint"] else None
    if not matching.is_latest(earlier):
        return None
    run = runs.retry(earlier.run_id)
    resuming.replace_options(run, asked.request.sent_by(asked.caller))
    return _saved(Exchange(session_id=run.session_id, run=run, after_seq=run.seq, resumed_in=earlier.resumed_in), known)


def _saved(exchange: Exchange, known: dict[str, str]) -> Exchange:
    for name, value in known.items():
        setattr(exchange, name, value)
    exchange.save(force_insert=True)
    return Exchange.objects.select_related("run", "session").get(id=exchange.id)
