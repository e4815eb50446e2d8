from typing import Any

from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.contrib.auth.views import PasswordChangeView
from django.contrib.messages.views import SuccessMessageMixin
from django.urls import reverse_lazy


class PasswordView(SuccessMessageMixin[Any], PasswordChangeView):
    """Someone who came by a sign-in link has no old password to give."""

    template_name = "account/password.html"
    success_url = reverse_lazy("home")
    success_message = "Your password is saved."

    def get_form_class(self) -> type[Any]:
        return PasswordChangeForm if self.request.user.has_usable_password() else SetPasswordForm  # type: ignore[union-attr]
