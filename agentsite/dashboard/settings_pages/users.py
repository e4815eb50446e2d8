"""Users, their rights and their caps."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import IntegrityError
from django.db.models import F, QuerySet
from knox.models import AuthToken

from agentsite.auth import accounts, sign_in_links
from agentsite.dashboard.decorators import AuthenticatedRequest
from agentsite.dashboard.settings_pages.base import Group, RowForm, Secret, Section
from runs_app import access
from runs_app.actions import allowances
from runs_app.models import Allowance, Decision, Memory, Schedule, Webhook
from sessions_app.changes import writing
from sessions_app.models import Session
from sessions_app.users import User

CAPS = ("daily_cost", "concurrent_runs")


class UserForm(RowForm):
    username = forms.CharField(max_length=150, help_text="Letters, digits and @ . + - _")
    is_active = forms.BooleanField(label="Active", required=False, help_text="May sign in and use their tokens.")
    reviewer = forms.BooleanField(required=False, help_text="Reads all sessions and decides their calls.")
    is_staff = forms.BooleanField(label="Staff", required=False, help_text="Reviews, and changes the site's settings.")
    daily_cost = forms.FloatField(required=False, min_value=0, help_text="USD. A day ends at midnight UTC.")
    concurrent_runs = forms.IntegerField(label="Runs at once", required=False, min_value=0)

    columns = ("username", "is_active", "is_staff")
    layout = (
        Group("User", ("username", "is_active", "reviewer", "is_staff")),
        Group("Caps", CAPS, "An empty one sets no limit."),
    )

    def prepare(self) -> None:
        """Fill in the rights and caps. Nobody locks themselves out, and only a superuser makes or unmakes staff."""
        user, me = self.row, self.request.user
        if user.pk:
            groups = ", ".join(
                user.groups.filter(permissions__in=access.review_permission()).values_list("name", flat=True)
            )
            self.initial["reviewer"] = bool(groups) or access.review_permission().filter(user=user).exists()
            if groups:
                self.fields["reviewer"].disabled = True
                self.fields["reviewer"].help_text = f"Given by a group: {groups}. Groups are changed in the admin."
            self.initial.update(Allowance.objects.filter(user=user).values(*CAPS).first() or {})
        outranks = access.may_edit_account(me, user)
        self.fields["username"].disabled = not outranks
        self.fields["is_active"].disabled = user == me or not outranks
        self.fields["is_staff"].disabled = not access.may_appoint_staff(me, user)

    def save(self) -> Secret | None:
        user, given = self.filled(), self.cleaned_data
        is_new = user.pk is None
        if "is_staff" in self.changed_data and not given["is_staff"]:
            user.is_superuser = False  # Which would keep every permission.
        user.full_clean(exclude=["password"])
        try:
            with writing():
                accounts.check_username(user.username, user.pk)
                user.save(update_fields=None if is_new else [*self.columns, "is_superuser"])
                if not self.fields["reviewer"].disabled:
                    (user.user_permissions.add if given["reviewer"] else user.user_permissions.remove)(
                        access.review_permission().get()
                    )
                allowances.change(user, **{name: given[name] for name in CAPS})
        except IntegrityError:
            raise ValidationError({"username": "That name has just been taken."}) from None
        return _link(self.request, user) if is_new else None


def rows(user: User) -> QuerySet[User]:
    caps = {name: F(f"allowance__{name}") for name in CAPS}
    return User.objects.annotate(reviews=access.has_review_permission(), **caps).order_by("username")


def about(request: AuthenticatedRequest, user: User) -> dict[str, Any]:
    allowance = getattr(user, "allowance", None) or Allowance(user=user)
    return {"spent": allowance.spent_today(), "may_invite": _may_invite(request.user, user)}


def invite(request: AuthenticatedRequest, user: User) -> Secret:
    if not _may_invite(request.user, user):
        command = sign_in_links.command(request, user.username)
        raise PermissionDenied(f"This account is in use. To make a link for it, run on the server: {command}")
    user.set_unusable_password()  # A new one, which ends the earlier links and whoever came in by them.
    user.save(update_fields=["password"])
    return _link(request, user)


def _may_invite(me: User, user: User) -> bool:
    """Whether a new link may be made. A link to an account that is in use would let staff act in another's name."""
    owned = (model.objects.filter(owner=user) for model in (Session, Schedule, Memory, Webhook))
    traces = (AuthToken.objects.filter(user=user), Decision.objects.filter(by=user), *owned)
    unused = not (user.has_usable_password() or any(trace.exists() for trace in traces))
    return unused and user.is_active and access.may_edit_account(me, user)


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
    new=lambda user: User(password=make_password(None)),
    verbs={"invite": invite},
    staff_only=True,
    detail="agentsite/settings/user.html",
    about=about,
)
