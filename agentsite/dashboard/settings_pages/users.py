"""Users, their rights and their caps."""

from typing import Any

from django import forms
from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.db.models import F, QuerySet

from agentsite.auth import accounts, sign_in_links, users
from agentsite.dashboard.decorators import AuthenticatedRequest
from agentsite.dashboard.settings_pages.base import Group, RowForm, Secret, Section
from runs_app import access
from runs_app.actions import allowances
from runs_app.models import Allowance
from sessions_app.changes import writing
from sessions_app.users import User

ACCOUNT = ("username", "email", "is_active", "reviewer", "is_staff")
CAPS = ("daily_cost", "concurrent_runs")


class UserForm(RowForm):
    username = forms.CharField(max_length=150, help_text="Letters, digits and @ . + - _")
    email = forms.EmailField(required=False, max_length=254, help_text="Where notifications go.")
    is_active = forms.BooleanField(label="Active", required=False, help_text="May sign in and use their tokens.")
    reviewer = forms.BooleanField(required=False, help_text="Reads all sessions and decides their calls.")
    is_staff = forms.BooleanField(label="Staff", required=False, help_text="Reviews, and changes the site's settings.")
    daily_cost = forms.FloatField(required=False, min_value=0, help_text="USD. A day ends at midnight UTC.")
    concurrent_runs = forms.IntegerField(label="Runs at once", required=False, min_value=0)

    columns = ("username", "email", "is_active", "is_staff")
    layout = (
        Group("User", ACCOUNT),
        Group("Caps", CAPS, "An empty one sets no limit."),
    )

    def prepare(self) -> None:
        """Fill in the rights and caps. Nobody locks themselves out, and only a superuser makes or unmakes staff."""
        user = self.row
        if user.pk:
            self.initial["reviewer"] = users.is_reviewer(user)
            if groups := ", ".join(users.reviewer_groups(user)):
                self.fields["reviewer"].disabled = True
                self.fields["reviewer"].help_text = f"Given by a group: {groups}. Groups are changed in the admin."
            self.initial.update(Allowance.objects.filter(user=user).values(*CAPS).first() or {})
        for name in users.fixed_fields(self.request.user, user).keys() & self.fields.keys():
            self.fields[name].disabled = True

    def save(self) -> Secret | None:
        given = {name: self.cleaned_data[name] for name in ACCOUNT if not self.fields[name].disabled}
        with writing():
            user = users.change(self.row, **given) if self.row.pk else users.create(**given)
            allowances.change(user, **{name: self.cleaned_data[name] for name in CAPS})
        return None if self.row.pk else _link(self.request, user)


def rows(user: User) -> QuerySet[User]:
    caps = {name: F(f"allowance__{name}") for name in CAPS}
    return User.objects.annotate(reviews=access.has_review_permission(), **caps).order_by("username")


def about(request: AuthenticatedRequest, user: User) -> dict[str, Any]:
    allowance = getattr(user, "allowance", None) or Allowance(user=user)
    return {"spent": allowance.spent_today(), "may_invite": users.may_invite(request.user, user)}


def invite(request: AuthenticatedRequest, user: User) -> Secret:
    if not users.may_invite(request.user, user):
        command = sign_in_links.command(request, user.username)
        raise PermissionDenied(f"This account is in use. To make a link for it, run on the server: {command}")
    return _link(request, users.invite(user))


def _link(request: AuthenticatedRequest, user: User) -> Secret:
    advice = f"Send it to {user.username}. It works once, within {settings.PASSWORD_RESET_TIMEOUT // 86400} days."
    return Secret("Sign-in link", accounts.absolute_url(request, sign_in_links.path(user)), advice)


SECTION = Section(
    slug="users",
    title="Users",
    noun="user",
    purpose="Who may sign in, what they may see, and what they may spend.",
    rows=rows,
    form=UserForm,
    new=lambda user: User(),
    verbs={"invite": invite},
    staff_only=True,
    detail="agentsite/settings/user.html",
    about=about,
)
