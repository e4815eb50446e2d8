"""Django's own pages for users and groups, with the site's rules and its audit trail."""

from typing import Any, cast

from django.contrib import admin
from django.contrib.admin.utils import unquote
from django.contrib.auth import admin as auth_admin
from django.contrib.auth import forms
from django.contrib.auth.models import Group, User
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from agentsite.auth import user_records, users
from agentsite.conf import app_settings
from runs_app import audit
from sessions_app.changes import writing


class _CheckedName:
    cleaned_data: dict[str, Any]
    instance: Any

    def clean(self) -> Any:
        cleaned = super().clean()  # type: ignore[misc]
        if name := self.cleaned_data.get("username"):
            users.check_name(name, self.instance.pk)
        return cleaned


class UserChangeForm(_CheckedName, forms.UserChangeForm):  # type: ignore[type-arg]
    pass


class UserCreationForm(_CheckedName, forms.AdminUserCreationForm):  # type: ignore[type-arg]
    pass


class PasswordForm(forms.AdminPasswordChangeForm):  # type: ignore[type-arg]
    def save(self, commit: bool = True) -> Any:
        with user_records.saving(self.user):
            return super().save(commit)


class _RecordedAdmin(admin.ModelAdmin[Any]):
    """Saves a row together with its many-to-many fields, so that one entry tells of both."""

    def recording(self, row: Any) -> Any:
        raise NotImplementedError

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        pass

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        with self.recording(form.instance):
            super().save_model(request, form.instance, form, change)
            super().save_related(request, form, formsets, change)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        with writing():
            for row in queryset.order_by("pk"):
                self.delete_model(request, row)


class UserAdmin(_RecordedAdmin, auth_admin.UserAdmin):  # type: ignore[type-arg]
    form, add_form, change_password_form = UserChangeForm, UserCreationForm, PasswordForm

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        fixed = _fixed(request, obj) - {"password"}
        return [*super().get_readonly_fields(request, obj), *sorted(fixed)]

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return super().has_delete_permission(request, obj) and "is_active" not in _fixed(request, obj)

    def user_change_password(self, request: HttpRequest, id: str, form_url: str = "") -> HttpResponse:  # noqa: A002
        if "password" in _fixed(request, self.get_object(request, unquote(id))):
            raise PermissionDenied
        return super().user_change_password(request, id, form_url)

    def recording(self, row: User) -> Any:
        return user_records.saving(row)

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        users.delete(obj)


def _fixed(request: HttpRequest, user: User | None) -> set[str]:
    """Return the fields that the settings page would not let them change. A project's admin keeps Django's rules."""
    if user is None or not app_settings.AGENTSITE_STANDALONE:
        return set()
    return set(users.fixed_fields(cast(User, request.user), user))


class GroupAdmin(_RecordedAdmin, auth_admin.GroupAdmin):
    def recording(self, row: Group) -> Any:
        return audit.saving("group", row)

    def delete_model(self, request: HttpRequest, obj: Group) -> None:
        with audit.deleting("group", obj):
            obj.delete()


# A project with a user model or a page for groups of its own keeps its pages.
if admin.site.is_registered(User):
    admin.site.unregister(User)
    admin.site.register(User, UserAdmin)
if admin.site.is_registered(Group) and type(admin.site.get_model_admin(Group)) is auth_admin.GroupAdmin:
    admin.site.unregister(Group)
    admin.site.register(Group, GroupAdmin)
