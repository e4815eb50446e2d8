"""Changing models. The page that adds one is views/models.py."""

from django import forms
from django.db.models import Q

from agentsite.dashboard.settings_pages import fields
from agentsite.dashboard.settings_pages.base import Group, RowForm, Section, deleting
from runs_app.actions import catalog
from runs_app.models import LanguageModel
from runs_app.providers.breaker import OPENS_AT

PRICES = ("input_price", "output_price", "cached_input_price")


class ModelForm(RowForm):
    api_key = forms.CharField(
        label="New API key",
        required=False,
        max_length=10_000,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    remove_key = forms.BooleanField(label="Remove the stored key", required=False)

    columns = ("name", "provider", "model_id", "base_url", "context_window", "fallback", *PRICES)
    packed = {"settings": fields.model_settings}
    layout = (
        Group("Model", ("name", "provider", "model_id", "base_url", "context_window", "fallback")),
        Group("Key", ("api_key", "remove_key"), "Stored encrypted and never shown."),
        Group("Prices", PRICES, "Leave them empty to use the published ones, where those are known."),
        Group("Model settings", ("settings",), "An agent may set its own.", folded=True),
    )

    def prepare(self) -> None:
        self.fields["fallback"] = forms.ModelChoiceField(
            LanguageModel.objects.exclude(pk=self.row.pk),
            required=False,
            empty_label="None",
            help_text="Answers when this one cannot.",
        )
        if self.row.encrypted_key:
            self.fields["api_key"].help_text = "Leave it empty to keep the stored one."
        else:
            del self.fields["remove_key"]

    def save(self) -> None:
        given = self.cleaned_data
        catalog.save_model(self.filled(), given["api_key"] or ("" if given.get("remove_key") else None))


SECTION = Section(
    slug="models",
    title="Models",
    noun="model",
    purpose=f"A model with a fallback is passed over after {OPENS_AT} failed calls in a row, until it answers a probe.",
    rows=lambda user: LanguageModel.objects.select_related("fallback").annotate(
        circuit_open=Q(failures__gte=OPENS_AT, fallback__isnull=False)
    ),
    form=ModelForm,
    new=None,
    verbs={"delete": deleting(catalog.delete)},
    staff_only=True,
)
