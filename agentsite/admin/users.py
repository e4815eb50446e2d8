"""Django's own pages for users, with the site's rule for names."""

from typing import Any

from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth import forms
from django.contrib.auth.models import User

from agentsite.auth import accounts


class _CheckedName:
    cleaned_data: dict[str, Any]
    instance: Any

    def clean(self) -> Any:
        cleaned = super().clean()  # type: ignore[misc]
        if name := self.cleaned_data.get("username"):
            accounts.check_username(name, self.instance.pk)
        return cleaned


class UserChangeForm(_CheckedName, forms.UserChangeForm):  # type: ignore[type-arg]
    pass


class UserCreationForm(_CheckedName, forms.AdminUserCreationForm):  # type: ignore[type-arg]
    pass


class UserAdmin(auth_admin.UserAdmin):  # type: ignore[type-arg]
    form, add_form = UserChangeForm, UserCreationForm


if admin.site.is_registered(User):  # A project with a user model of its own keeps its own pages.
    admin.site.unregister(User)
    admin.site.register(User, UserAdmin)
