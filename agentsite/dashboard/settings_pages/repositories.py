"""Git repositories that sessions may clone and push to."""

from typing import Any, cast

from django import forms
from django.db.models import Count

from agentsite.admin.tool_servers import SecretsWidget
from agentsite.dashboard.settings_pages.base import Group, RowForm, Section, deleting
from runs_app.actions import repositories
from runs_app.models import Repository
from sessions_app.models import Project

MOST_CHECKBOXES = 12


class RepositoryForm(RowForm):
    secret = forms.CharField(
        required=False,
        widget=SecretsWidget({"rows": 2, "autocomplete": "off", "spellcheck": "false"}),
        help_text="A token, user:password, or a private key for ssh. Stored encrypted and never shown, so enter it "
        "again after an error.",
    )
    remove_secret = forms.BooleanField(label="Remove the stored secret", required=False)

    columns = ("name", "url", "known_hosts", "branch_prefix", "project", "users", "groups")
    layout = (
        Group("Repository", ("name", "branch_prefix", "url")),
        Group("Credential", ("secret", "remove_secret", "known_hosts"), "Only workers read it, never a command."),
        Group("Access", ("project", "users", "groups"), "Who may clone it and push to it, besides staff."),
    )

    def prepare(self) -> None:
        self.offer_projects(
            Project.objects.all(), "Then it is for that project's operators, and not for the users and groups here."
        )
        self.fields["known_hosts"].widget.attrs["rows"] = 2
        if self.row.has_secret:
            self.fields["secret"].widget.attrs["placeholder"] = "One is stored. Leave this empty to keep it."
        else:
            del self.fields["remove_secret"]
        for name in ("users", "groups"):
            picker = cast(Any, self.fields[name])
            picker.help_text = "" if (count := picker.queryset.count()) else f"The site has no {name}."
            if count <= MOST_CHECKBOXES:
                picker.widget = forms.CheckboxSelectMultiple()
            picker.queryset = picker.queryset.order_by(getattr(picker.queryset.model, "USERNAME_FIELD", "name"))
            self.initial[name] = sorted(each.pk for each in self.initial[name])

    def save(self) -> None:
        given = self.cleaned_data
        secret = given["secret"] or ("" if given.get("remove_secret") else None)
        repositories.save(self.filled("users", "groups"), secret, given["users"], given["groups"])


SECTION = Section(
    slug="repositories",
    title="Repositories",
    noun="repository",
    purpose="Git repositories that a session can start from, and push a branch to.",
    rows=lambda user: (
        Repository.objects.select_related("project")
        .annotate(user_count=Count("users", distinct=True), group_count=Count("groups", distinct=True))
        .order_by("name")
    ),
    form=RepositoryForm,
    new=lambda user: Repository(),
    verbs={"delete": deleting(repositories.delete)},
    staff_only=True,
)
