"""Models and agents."""

from typing import Any, TypeVar

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.utils.decorators import method_decorator
from django.views.decorators.debug import sensitive_post_parameters

from agentsite.admin.base import DeletedByAction, RecordAdmin
from runs_app.actions import catalog
from runs_app.models import Agent, AgentVersion, LanguageModel, Revision, validators
from runs_app.models.catalog import PRICE_FIELDS
from runs_app.tools.registry import TOOLS

Entry = TypeVar("Entry", LanguageModel, Agent)


class CatalogAdmin(DeletedByAction[Entry]):
    actions = None

    def remove(self, row: Entry) -> None:
        catalog.delete(row)


class ModelForm(forms.ModelForm[LanguageModel]):
    api_key = forms.CharField(
        label="API key",
        required=False,
        max_length=10_000,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="Stored encrypted and never shown. Leave it empty to keep the present key.",
    )
    remove_key = forms.BooleanField(required=False, label="Remove the stored key")

    def clean_api_key(self) -> str:
        validators.validate_provider_key(self.cleaned_data.get("provider", ""), key := self.cleaned_data["api_key"])
        return str(key)


@admin.register(LanguageModel)
@method_decorator(sensitive_post_parameters("api_key"), name="changeform_view")
class LanguageModelAdmin(CatalogAdmin[LanguageModel]):
    form = ModelForm
    list_display = ["name", "provider", "model_id", "key", "fallback", "input_price", "output_price", "retired"]
    list_select_related = ["fallback"]
    list_filter = ["provider", "key_refused", "answered", "retired"]
    search_fields = ["name", "model_id", "base_url"]
    readonly_fields = ["key", "answered", "last_error", "reported", "revision", "created_at"]
    fieldsets = [
        (None, {"fields": ["name", "provider", "model_id", "base_url", "protocol", "retired"]}),
        ("Calls", {"fields": ["context_window", "fallback", "settings"]}),
        ("Key", {"fields": ["key", "api_key", "remove_key"]}),
        ("Prices", {"fields": PRICE_FIELDS}),
        ("History", {"fields": ["answered", "last_error", "reported", "revision", "created_at"]}),
    ]

    def save_model(self, request: HttpRequest, obj: LanguageModel, form: Any, change: bool) -> None:
        given = form.cleaned_data
        catalog.save_model(obj, given["api_key"] or ("" if given["remove_key"] else None))

    def key(self, model: LanguageModel) -> str:
        return "Refused by the provider" if model.key_refused else "Stored" if model.encrypted_key else "None stored"


class AgentForm(forms.ModelForm[Agent]):
    note = forms.CharField(
        required=False, max_length=catalog.LONGEST_NOTE, help_text="Kept with the version that this change makes."
    )


@admin.register(Agent)
class AgentAdmin(CatalogAdmin[Agent]):
    form = AgentForm
    list_display = ["name", "project", "model", "version", "retired", "created_at"]
    list_select_related = ["model", "project"]
    list_defer = ("instructions",)
    list_filter = ["project", "model", "retired"]
    search_fields = ["name", "instructions"]
    readonly_fields = ["version", "revision", "created_at"]

    def get_form(self, request: HttpRequest, obj: Agent | None = None, change: bool = False, **kwargs: Any) -> Any:
        help_texts = {"tools": f"A JSON list of names from: {', '.join(sorted(TOOLS))}."}
        return super().get_form(request, obj, change, help_texts=help_texts, **kwargs)

    def save_model(self, request: HttpRequest, obj: Agent, form: Any, change: bool) -> None:
        catalog.save_agent(obj, form.cleaned_data["note"])


@admin.register(AgentVersion)
class AgentVersionAdmin(RecordAdmin[AgentVersion]):
    list_display = ["id", "agent", "number", "author", "note", "created_at", "published_at"]
    list_select_related = ["agent", "author"]
    list_defer = ("agent__instructions",)
    list_filter = ["agent", "created_at"]
    search_fields = ["agent__name", "note"]


@admin.register(Revision)
class RevisionAdmin(RecordAdmin[Revision]):
    list_display = ["id", "kind", "name", "created_at"]
    list_defer = ("definition",)
    list_filter = ["kind", "created_at"]
    search_fields = ["name"]
