"""Going to the issuer and coming back."""

from importlib import import_module
from typing import Any

from django.contrib import auth, messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db.transaction import non_atomic_requests
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme, urlencode
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from agentsite.auth import accounts, backends, sign_in_records
from agentsite.auth.sso import identities
from agentsite.auth.sso.claims import Person
from agentsite.conf import app_settings
from sessions_app.changes import writing

_PENDING = "agentsite_sso"
MOST_PENDING = 5


@require_GET
@never_cache
def start(request: HttpRequest) -> HttpResponse:
    """Send the browser to the issuer. It is a link, since the pages' policy lets no form lead to another site."""
    target = request.GET.get("next", "")
    if not url_has_allowed_host_and_scheme(target, request.get_host(), request.is_secure()):
        target = ""
    if _is_another_host(request):  # The issuer sends the browser to the public address, where the cookie must be.
        return redirect(f"{accounts.absolute_url(request, request.path)}?{urlencode({'next': target, 'moved': '1'})}")
    try:
        return redirect(_begin(request, next=target))
    except PermissionDenied as refusal:
        return _refuse(request, refusal, target)


@require_POST
@login_required
def connect(request: HttpRequest) -> HttpResponse:
    """Begin a sign-in that ties the issuer's person to the account that is signed in. htmx follows the answer."""
    try:
        return HttpResponse(status=204, headers={"HX-Redirect": _begin(request, account=request.user.pk)})
    except PermissionDenied as refusal:
        return HttpResponse(str(refusal), "text/plain; charset=utf-8", 502)


@non_atomic_requests
@require_GET
@never_cache
def finish(request: HttpRequest) -> HttpResponse:
    issuer, pending = _issuer(), dict(request.session.get(_PENDING, {}))
    asked = pending.pop(request.GET.get("state", ""), {})
    request.session[_PENDING] = pending
    try:
        person = Person.of(issuer.claims(request))
    except PermissionDenied as refusal:
        if not asked and request.user.is_authenticated:  # The back button, or a second click.
            return redirect("agentsite:home")
        return _refuse(request, refusal, asked.get("next", ""))
    try:
        if "account" in asked:
            if not request.user.is_authenticated or request.user.pk != asked["account"]:
                raise PermissionDenied("You were signed out meanwhile. Sign in, and connect again.")
            identities.connect(person, request.user)
            messages.success(request, "From now on, single sign-on signs you in to this account.")
            return redirect("agentsite:account")
        with writing():
            auth.login(request, identities.account_of(person), backends.for_sessions())
    except PermissionDenied as refusal:
        sign_in_records.failed(request, identities.find(person))
        return _refuse(request, refusal, asked.get("next", ""))
    return redirect(asked.get("next") or reverse("agentsite:home"))


def _issuer() -> Any:
    if not app_settings.AGENTSITE_OIDC_ISSUER:
        raise Http404
    return import_module("agentsite.auth.sso.issuer")


def _begin(request: HttpRequest, **asked: Any) -> str:
    url, state = _issuer().begin(request, accounts.absolute_url(request, reverse("agentsite:sso_callback")))
    request.session[_PENDING] = dict([*request.session.get(_PENDING, {}).items(), (state, asked)][-MOST_PENDING:])
    return str(url)


def _is_another_host(request: HttpRequest) -> bool:
    """`moved` ends the loop behind a proxy that rewrites the host."""
    public = app_settings.AGENTSITE_URL.partition("://")[2]
    return bool(public) and request.get_host() != public and "moved" not in request.GET


def _refuse(request: HttpRequest, refusal: PermissionDenied, target: str) -> HttpResponse:
    messages.error(request, str(refusal))
    if request.user.is_authenticated:
        return redirect("agentsite:account")
    return redirect(reverse("agentsite:login", query={"next": target} if target else None))
