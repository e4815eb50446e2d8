"""Signing in, and a user's own account."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm, SetPasswordForm
from django.contrib.auth.views import LoginView, PasswordChangeView
from django.contrib.messages.views import SuccessMessageMixin
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from agentsite.auth import backends, sign_in_links, user_records, users
from agentsite.conf import app_settings
from agentsite.dashboard.decorators import AuthenticatedRequest
from agentsite.http.actors import acting
from agentsite.http.middleware import content_security_policy
from agentsite.models import Identity
from runs_app.actions import emails
from sessions_app.changes import writing
from sessions_app.users import User


class SignInForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        backends.require_passwords()  # A project that mounts the apps has backends of its own.
        return super().clean()


class SignInView(LoginView):
    template_name = "agentsite/account/login.html"
    authentication_form = SignInForm

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        ways = {"sso": app_settings.AGENTSITE_OIDC_ISSUER, "passwords": not app_settings.AGENTSITE_DISABLE_PASSWORDS}
        return super().get_context_data(**context, **ways)


class PasswordView(SuccessMessageMixin[Any], PasswordChangeView):
    """Sets or changes the password. Someone who has just come by a sign-in link need not give the old one."""

    template_name = "agentsite/account/password.html"
    success_url = reverse_lazy("agentsite:home")
    success_message = "Your password is saved."
    request: AuthenticatedRequest

    def get_form_class(self) -> type[Any]:
        if not sign_in_links.may_have_password(self.request.user):
            raise PermissionDenied("Your account signs in without a password.")
        has_one = self.request.user.has_usable_password()
        return PasswordChangeForm if has_one and not sign_in_links.may_reset_password(self.request) else SetPasswordForm

    def form_valid(self, form: Any) -> HttpResponse:
        sign_in_links.end_password_reset(self.request)
        with users.setting_password(form.user):
            return super().form_valid(form)


class EmailForm(forms.Form):
    email = forms.EmailField(label="Address", required=False, max_length=254)
    waiting = forms.BooleanField(required=False)
    failed = forms.BooleanField(required=False)


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
@login_required
@content_security_policy
@acting
def show(request: AuthenticatedRequest) -> HttpResponse:
    user, preference = request.user, emails.preference_of(request.user)
    initial = {"email": user.email, "waiting": preference.waiting, "failed": preference.failed}
    form = EmailForm(request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        _save(user, **form.cleaned_data)
        messages.success(request, "Saved.")
        return redirect("agentsite:account")
    context = {
        "form": form,
        "sends_email": app_settings.AGENTSITE_SEND_EMAIL,
        "sso": app_settings.AGENTSITE_OIDC_ISSUER,
        "is_connected": Identity.objects.filter(user=user).exists(),
    }
    return render(request, "agentsite/account/page.html", context)


def _save(user: User, email: str, **switches: bool) -> None:
    with writing():
        emails.choose(user, **switches)
        with user_records.saving(user):
            user.email = email
            user.save(update_fields=["email"])
