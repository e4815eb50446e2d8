from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponseBase, HttpResponsePermanentRedirect
from django.middleware.common import CommonMiddleware

View = Callable[..., HttpResponseBase]

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def content_security_policy(view: View) -> View:
    """Add the policy, as a middleware or a view's decorator. Markup that slipped into a page could then run nothing."""

    def guarded(request: HttpRequest, **route: Any) -> HttpResponseBase:
        response = view(request, **route)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response

    return guarded


class SameMethodRedirect(HttpResponsePermanentRedirect):
    status_code = 308


class Common(CommonMiddleware):
    """After a 301, clients repeat a POST that lacked its final slash as a GET, and seem to have succeeded."""

    response_redirect_class = SameMethodRedirect
