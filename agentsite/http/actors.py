from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from django.http import HttpRequest

from runs_app import actors

R = TypeVar("R")


def acting(view: Callable[..., R]) -> Callable[..., R]:
    """Run a view with the signed-in user as the actor. A decorator, so that a project needs no middleware for it."""

    @wraps(view)
    def wrapped(request: HttpRequest, *args: Any, **route: Any) -> R:
        with actors.acting_as(request.user if request.user.is_authenticated else None):
            return view(request, *args, **route)

    return wrapped
