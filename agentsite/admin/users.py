"""Django's own pages for users and groups, with the site's rule for names and its audit trail."""

from typing import Any

from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth import forms
from django.contrib.auth.models import Group, User
from django.db.models import QuerySet
from django.http import HttpRequest

from agentsite.auth import user_records, users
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

    def recording(self, row: User) -> Any:
        return user_records.saving(row)

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        users.delete(obj)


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
