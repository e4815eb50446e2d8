"""Guards against a post that is sent again, after a double click or a lost reply."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import wraps
from typing import Any, TypeVar
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import IntegrityError
from django.http import HttpRequest
from django.utils import timezone

from agentsite.models import Submission
from runs_app.actions import idempotency
from runs_app.models import Run
from sessions_app.changes import writing
from sessions_app.errors import Conflict

T = TypeVar("T")

KEY_LIFE = timedelta(days=7)


class Repeated(Exception):
    """A post with this key has had its effect already."""


@contextmanager
def using(key: str | None) -> Iterator[None]:
    """Use up the key, if there is one, together with what the block saves. Raises Repeated."""
    with writing():
        if key:
            Submission.objects.filter(created_at__lt=timezone.now() - KEY_LIFE).delete()
            try:
                Submission.objects.create(key=UUID(key))
            except IntegrityError:
                raise Repeated from None
            except ValueError:
                raise ValidationError("The form is damaged. Reload the page.") from None
        yield


def start_once(request: HttpRequest, session_id: str, start: Callable[[], Run]) -> str:
    """Start a run and return its id. A page's form has a `key`, so the same post again finds the run that it made."""
    if not request.POST.get("key"):
        return start().id
    return idempotency.start_once(session_id, f"{request.user.pk} {request.path} {request.POST.urlencode()}", start)


def once(view: Callable[..., T]) -> Callable[..., T]:
    """Refuse a post that has had its effect. The page keeps a post's `Idempotency-Key` until it gets a reply."""

    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **route: Any) -> T:
        try:
            with using(request.headers.get("Idempotency-Key")):
                return view(request, *args, **route)
        except Repeated:
            raise Conflict("repeated", "That was done the first time, and only its reply was lost.") from None

    return guarded
