"""A user's API tokens."""

from datetime import timedelta

from django import forms
from knox.models import AuthToken

from agentsite.auth import tokens
from agentsite.dashboard.settings_pages.base import Group, RowForm, Secret, Section, deleting


class TokenForm(RowForm):
    name = forms.CharField(max_length=100, required=False, help_text="What will use it.")
    days = forms.TypedChoiceField(
        label="Expires",
        choices=[("", "Never"), (7, "In 7 days"), (30, "In 30 days"), (90, "In 90 days"), (365, "In a year")],
        coerce=int,
        required=False,
    )
    layout = (Group("Token", ("name", "days"), "It can do all that you can."),)

    def save(self) -> Secret:
        days = self.cleaned_data["days"]
        token, _ = tokens.create(self.request.user, self.cleaned_data["name"], timedelta(days=days) if days else None)
        return Secret("Your new token", token, "Send it in the header Authorization: Bearer TOKEN.")


SECTION = Section(
    slug="tokens",
    title="API tokens",
    noun="token",
    purpose="They let your programs use the API in your name.",
    rows=tokens.of,
    form=TokenForm,
    new=lambda user: AuthToken(user=user),
    verbs={"delete": deleting(tokens.revoke, "Revoked")},
    editable=False,
)
