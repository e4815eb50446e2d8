from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, HttpResponsePermanentRedirect
from django.middleware.common import CommonMiddleware

View = Callable[[HttpRequest], HttpResponse]

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def content_security_policy(view: View) -> View:
    """Even if a model's text got into a page as markup, it could run nothing and reach no other host."""

    def guarded(request: HttpRequest) -> HttpResponse:
        response = view(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response

    return guarded


class SameMethodRedirect(HttpResponsePermanentRedirect):
    status_code = 308


class Common(CommonMiddleware):
    """After a 301, clients repeat a POST that lacked its final slash as a GET, and seem to have succeeded."""

    response_redirect_class = SameMethodRedirect
