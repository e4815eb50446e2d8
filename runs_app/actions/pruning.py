"""What can be deleted from a live site, in batches that take one short transaction each.

Finding takes no lock, so each batch is checked again when its turn comes.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django.contrib.sessions.models import Session as SignIn
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from knox.models import AuthToken

from runs_app.actions import evaluations, sessions
from runs_app.models import Case, Delivery, EndUserToken, Errand, ModelCall, Result, Run, ToolCall, Webhook, Worker
from sessions_app import blobs, lifecycle
from sessions_app.changes import changing, in_slices, writing, yielding_to_writers
from sessions_app.models import Blob, Event, Label, Session

SESSIONS = "Sessions"
KEEP_DELIVERIES = timedelta(days=30)
KEEP_WORKERS = timedelta(hours=1)
IMPORT_PATIENCE = timedelta(hours=1)

Batches = Sequence[Sequence[Any]]


@dataclass(frozen=True)
class Category:
    """`find` gives keys, and `clear` says how many rows of a batch it deleted."""

    name: str
    find: Callable[[], Batches]
    clear: Callable[[Sequence[Any]], int]


def categories(before: datetime | None) -> list[Category]:
    """In the order in which to clear them. Sessions are among them only if a time is given."""
    now = timezone.now()
    spent = Q(due_at=None, created_at__lt=now - KEEP_DELIVERIES) | ~Q(webhook__in=Webhook.objects.all())
    return [
        *([Category(SESSIONS, partial(_families, before), partial(_delete_family, before))] if before else []),
        Category("Unfinished imports", partial(_abandoned_imports, now - IMPORT_PATIENCE), _delete_import),
        _heap("Sessions of deleted evaluations", _loose_evaluation_sessions(), evaluations.delete_sessions),
        _heap("Expired holds on contents", blobs.stale_holds()),
        _heap("Unreached snapshots", lifecycle.loose_snapshots(), lifecycle.free_snapshots),
        _heap("Unreached workspaces", lifecycle.abandoned_file_sets(), lifecycle.free_file_sets),
        _heap("Unreached contents", blobs.unused(), _free_blobs),
        _heap("Webhook deliveries", Delivery.objects.filter(spent)),
        _heap("Dead workers", Worker.objects.filter(lease_until__lt=now - KEEP_WORKERS)),
        _heap("Expired sign-ins", SignIn.objects.filter(expire_date__lt=now)),
        _heap("Expired tokens", AuthToken.objects.filter(expiry__lt=now)),
        _heap("Expired end-user tokens", EndUserToken.objects.filter(expires_at__lt=now)),
        _heap("Metadata of deleted sessions", _spent_labels(before)),
    ]


def _heap(name: str, rows: QuerySet[Any], free: Callable[[Sequence[str]], int] | None = None) -> Category:
    def clear(keys: Sequence[Any]) -> int:
        if free:
            return free(keys)
        with yielding_to_writers(), writing():
            return rows.filter(pk__in=keys).delete()[0]

    return Category(name, lambda: lifecycle.batches(list(rows.values_list("pk", flat=True)), 100), clear)


def _spent_labels(before: datetime | None) -> QuerySet[Label]:
    """Those of deleted sessions that have called no model, or none since then."""
    calls = ModelCall.objects.filter(at__gte=before) if before else ModelCall.objects.all()
    return Label.objects.filter(
        ~Exists(Session.with_imports.filter(id=OuterRef("session_id"))),
        ~Exists(calls.filter(session_id=OuterRef("session_id"))),
    )


def _free_blobs(digests: Sequence[str]) -> int:
    """A running call still reads the state that it started with, which another call of its turn may have replaced."""
    replaced = Event.objects.filter(session=OuterRef("session"), type="state.patched", at__gte=OuterRef("started_at"))
    if ToolCall.objects.filter(Exists(replaced), status=ToolCall.Status.RUNNING).exists():
        return 0
    in_slices(blobs.freeing(digests))
    return len(digests) - Blob.objects.filter(digest__in=digests).count()


def _abandoned_imports(before: datetime) -> Batches:
    """Those whose process died."""
    return list(Session.with_imports.filter(importing=True, updated_at__lt=before).values_list("id"))


def _delete_import(batch: Sequence[str]) -> int:
    sessions.delete(batch[0])
    return 1


def _loose_evaluation_sessions() -> QuerySet[Session]:
    """Those whose deletion was interrupted."""
    forks = Session.objects.filter(purpose=Session.Purpose.EVALUATION).exclude(source=Session.Source.SUBAGENT)
    return forks.filter(~Exists(Result.objects.filter(run__session=OuterRef("pk"))))


def idle_since(before: datetime) -> Q:
    """Match the sessions in which nothing has happened since then, and nothing is left to do."""
    return Q(
        ~Exists(Run.objects.filter(session=OuterRef("pk"), ended_at=None)),
        ~Exists(Errand.objects.filter(session=OuterRef("pk"))),
        ~Exists(Delivery.objects.filter(session=OuterRef("pk"), due_at__isnull=False)),
        updated_at__lt=before,
    )


def _stale(before: datetime) -> QuerySet[Session]:
    """A session that a case points at is never stale, and neither is one whose result is still to be checked."""
    unchecked = Result.objects.filter(run__session=OuterRef("pk"), outcome="", evaluation__ended_at=None)
    return Session.objects.filter(
        ~Exists(Case.objects.filter(run__session=OuterRef("pk"))),
        ~Exists(unchecked),
        idle_since(before),
    )


def _families(before: datetime) -> Batches:
    """A session and its subagents' sessions, parents first. They go together or not at all."""
    stale = dict.fromkeys(_stale(before).order_by("created_at").values_list("id", flat=True))
    parents = dict(Session.objects.filter(source=Session.Source.SUBAGENT).values_list("id", "parent"))
    children = defaultdict(list)
    for child, parent in parents.items():
        children[parent].append(child)

    def family(head: str) -> list[str]:
        return [head, *(member for child in children[head] for member in family(child))]

    found = (family(head) for head in stale if not parents.get(head))
    return [members for members in found if all(member in stale for member in members)]


def _delete_family(before: datetime, members: Sequence[str]) -> int:
    with yielding_to_writers(), writing():
        for member in members:
            try:
                with changing(member):  # The lock lasts to the end of the outer transaction.
                    pass
            except Session.DoesNotExist:
                return 0
        if _stale(before).filter(id__in=members).count() < len(members):
            return 0
        remains = sessions.remove(members[0])
    lifecycle.free(remains)
    return len(members)
