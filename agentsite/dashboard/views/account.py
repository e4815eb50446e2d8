from typing import Any

from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.contrib.auth.views import PasswordChangeView
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpResponse
from django.urls import reverse_lazy

from agentsite.auth import sign_in_links


class PasswordView(SuccessMessageMixin[Any], PasswordChangeView):
    """Sets or changes the password. Someone who has just come by a sign-in link need not give the old one."""

    template_name = "agentsite/account/password.html"
    success_url = reverse_lazy("agentsite:home")
    success_message = "Your password is saved."

    def get_form_class(self) -> type[Any]:
        has_one = self.request.user.has_usable_password()  # type: ignore[union-attr]
        return PasswordChangeForm if has_one and not sign_in_links.may_reset_password(self.request) else SetPasswordForm

    def form_valid(self, form: Any) -> HttpResponse:
        sign_in_links.end_password_reset(self.request)
        return super().form_valid(form)
