"""Changing models. The page that adds one is views/models.py."""

from typing import Any

from django import forms
from django.db.models import Q

from agentsite.dashboard.decorators import AuthenticatedRequest
from agentsite.dashboard.settings_pages import fields
from agentsite.dashboard.settings_pages.base import Group, Section, deleting
from agentsite.dashboard.settings_pages.catalog import RETIRING, RevisedForm
from runs_app.actions import catalog
from runs_app.models import LanguageModel
from runs_app.models.catalog import PRICE_FIELDS
from runs_app.providers.breaker import OPENS_AT

MAIN = ("name", "provider", "model_id", "base_url", "protocol", "context_window", "fallback")


class ModelForm(RevisedForm):
    api_key = forms.CharField(
        label="New API key",
        required=False,
        max_length=10_000,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    remove_key = forms.BooleanField(label="Remove the stored key", required=False)

    columns = (*MAIN, *PRICE_FIELDS)
    packed = {"settings": fields.model_settings}
    layout = (
        Group("Model", MAIN, template="agentsite/settings/revision.html"),
        Group("Key", ("api_key", "remove_key"), "Stored encrypted and never shown."),
        Group("Prices", PRICE_FIELDS, "Leave them empty to use the published ones, where those are known."),
        Group("Model settings", ("settings",), "An agent may set its own.", folded=True),
    )

    def prepare(self) -> None:
        self.fields["fallback"] = forms.ModelChoiceField(
            LanguageModel.objects.active(keep=self.row.fallback_id).exclude(pk=self.row.pk),
            required=False,
            empty_label="None",
            help_text="Answers when this one cannot.",
        )
        self.fields["protocol"] = forms.ChoiceField(
            choices=[("", "Automatic"), *LanguageModel.Protocol.choices],
            required=False,
            help_text="For OpenAI, Azure and compatible servers.",
        )
        if self.row.reported and (window := self.row.reported["context_window"]):
            self.fields["context_window"].help_text = f"Tokens. Its server uses {window:,}; the smaller holds."
        if self.row.encrypted_key:
            self.fields["api_key"].help_text = "Leave it empty to keep the stored one."
        else:
            del self.fields["remove_key"]

    def save(self) -> None:
        given = self.cleaned_data
        model = self.filled()
        self.require_current()
        catalog.save_model(model, given["api_key"] or ("" if given.get("remove_key") else None))


def _about(request: AuthenticatedRequest, model: LanguageModel) -> dict[str, Any]:
    successors = LanguageModel.objects.active().exclude(pk=model.pk).order_by("-answered", "name")
    return {"users": model.users(), "successors": successors}


SECTION = Section(
    slug="models",
    title="Models",
    noun="model",
    purpose=f"A model with a fallback is passed over after {OPENS_AT} failed calls in a row, until it answers a probe.",
    rows=lambda user: (
        LanguageModel.objects.select_related("fallback")
        .annotate(circuit_open=Q(failures__gte=OPENS_AT, fallback__isnull=False))
        .order_by("retired", "name")
    ),
    form=ModelForm,
    new=None,
    verbs={"delete": deleting(catalog.delete), **RETIRING},
    detail="agentsite/settings/retirement.html",
    about=_about,
    staff_only=True,
)
