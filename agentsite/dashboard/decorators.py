"""What all views share: who may come in, and how a refusal reaches the person."""

import logging
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from django import forms
from django.contrib.auth.decorators import login_required
from django.core.exceptions import ObjectDoesNotExist, PermissionDenied, RequestDataTooBig, ValidationError
from django.db import InterfaceError, OperationalError
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from agentsite.api.errors import STATUSES
from agentsite.http.actors import acting
from agentsite.http.middleware import content_security_policy
from runs_app import access
from sessions_app.errors import Refusal
from sessions_app.models import Session
from sessions_app.users import User

logger = logging.getLogger(__name__)

NOT_ALLOWED = "Your role in this session does not allow that."

F = TypeVar("F", bound=forms.Form)
View = Callable[..., HttpResponseBase]


class AuthenticatedRequest(HttpRequest):
    user: User


def page(view: View) -> View:
    return never_cache(require_safe(login_required(content_security_policy(acting(view)))))


def action(view: Callable[..., HttpResponse | None]) -> View:
    """Wrap a view that htmx posts to. Its effects arrive over the page's socket, and a refusal as plain text."""

    @require_POST
    @acting
    @wraps(view)
    def guarded(request: HttpRequest, **route: Any) -> HttpResponse:
        try:
            if not request.user.is_authenticated:
                return _refuse(401, "You are signed out. Reload the page to sign in again.")
            return view(request, **route) or HttpResponse(status=204)
        except Refusal as refusal:
            return _refuse(next(STATUSES[kind] for kind in type(refusal).__mro__ if kind in STATUSES), refusal.message)
        except ValidationError as error:
            return _refuse(400, " ".join(error.messages))
        except RequestDataTooBig:
            return _refuse(413, "That is too large to send.")
        except PermissionDenied as error:
            return _refuse(403, str(error))
        except (Http404, ObjectDoesNotExist):
            return _refuse(404, "That no longer exists, or it is not yours.")
        except (OperationalError, InterfaceError) as error:
            logger.warning("A request could not use the database: %s", error)
            return _refuse(503, "The database is unavailable. Try again shortly.")

    return guarded


def require(right: Callable[[User, Session], bool], request: AuthenticatedRequest, session_id: str) -> Session:
    session = access.readable_sessions(request.user).get(id=session_id)
    if not right(request.user, session):
        raise PermissionDenied(NOT_ALLOWED)
    return session


def require_staff(request: AuthenticatedRequest) -> None:
    if not access.may_administer(request.user):
        raise PermissionDenied("Only an admin can change models.")


def read(form_class: type[F], request: AuthenticatedRequest) -> dict[str, Any]:
    """The form's cleaned data. Raises a ValidationError that names each bad field."""
    form = form_class(request.POST)
    if not form.is_valid():
        raise ValidationError([f"{form[name].label}: {cause}" for name in form.errors for cause in form[name].errors])
    return form.cleaned_data


def go_to(session: Session | None) -> HttpResponse:
    url = reverse("agentsite:session", args=[session.id]) if session else reverse("agentsite:home")
    return HttpResponse(status=204, headers={"HX-Redirect": url})


def _refuse(status: int, words: str) -> HttpResponse:
    return HttpResponse(words, "text/plain; charset=utf-8", status)
