"""Git repositories, and the commits of sessions."""

from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.utils.decorators import method_decorator
from django.views.decorators.debug import sensitive_post_parameters

from agentsite.admin.base import DeletedByAction, RecordAdmin, link
from agentsite.admin.tool_servers import SecretsWidget
from runs_app.actions import repositories
from runs_app.models import Commit, Repository
from sessions_app.models import Snapshot


class RepositoryForm(forms.ModelForm[Repository]):
    secret = forms.CharField(
        required=False,
        empty_value=None,
        widget=SecretsWidget({"rows": 3, "autocomplete": "off", "spellcheck": "false"}),
        help_text="A token, user:password, or a private key for ssh. Stored encrypted and never shown, so enter it "
        "again after an error. Empty keeps the stored one.",
    )
    remove_secret = forms.BooleanField(required=False)

    def clean(self) -> None:
        super().clean()
        given = self.cleaned_data
        if given.get("remove_secret") and not given.get("secret"):
            given["secret"] = ""
        if "url" in given:
            Repository(pk=self.instance.pk, url=given["url"]).set_secret(given.get("secret"))


@admin.register(Repository)
@method_decorator(sensitive_post_parameters("secret"), name="changeform_view")
class RepositoryAdmin(DeletedByAction[Repository]):
    form = RepositoryForm
    list_display = ["name", "url", "branch_prefix", "has_secret"]
    list_filter = ["project", "groups", "created_at"]
    search_fields = ["name", "url"]
    readonly_fields = ["has_secret"]
    filter_horizontal = ["users", "groups"]
    fieldsets = [
        (None, {"fields": ["name", "url", "has_secret", "secret", "remove_secret", "known_hosts"]}),
        ("Access", {"fields": ["project", "branch_prefix", "users", "groups"]}),
    ]

    @admin.display(boolean=True)
    def has_secret(self, repository: Repository) -> bool:
        return repository.has_secret

    def save_model(self, request: HttpRequest, obj: Repository, form: Any, change: bool) -> None:
        repositories.save(obj, *(form.cleaned_data[name] for name in ("secret", "users", "groups")))

    def remove(self, row: Repository) -> None:
        repositories.delete(row)


@admin.register(Commit)
class CommitAdmin(RecordAdmin[Commit]):
    list_display = fields = ("sha", "kind", "repository", "ref", "snapshot_link", "created_at")
    list_select_related = ["repository"]
    list_filter = ["kind", "repository"]
    search_fields = ["sha", "ref"]
    ordering = ["-id"]
    snapshot_link = staticmethod(link("snapshot_id", Snapshot))
