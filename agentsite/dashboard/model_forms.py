"""What the page that adds a model posts."""

from django import forms

from runs_app.models import LanguageModel, validators
from runs_app.presets import PRESETS

PROVIDERS = {name: preset for name, preset in PRESETS.items() if name != "local"}


class KeyForm(forms.Form):
    api_key = forms.CharField(label="API key", max_length=10_000)


class LocalForm(forms.Form):
    model_id = forms.CharField(label="Name or folder", max_length=500)


class ProviderForm(forms.Form):
    """What is left in a field that is hidden for the chosen provider is dropped."""

    provider = forms.ChoiceField(choices=[(name, preset.label) for name, preset in PROVIDERS.items()])
    protocol = forms.ChoiceField(choices=LanguageModel.Protocol.choices, required=False)
    base_url = forms.CharField(label="Address", max_length=500, required=False)
    api_key = forms.CharField(label="API key", max_length=10_000, required=False)
    listed = forms.CharField(max_length=500, required=False)
    model_id = forms.CharField(label="Model id", max_length=500, required=False)

    def clean_protocol(self) -> str:
        preset = PROVIDERS.get(self.cleaned_data.get("provider", ""))
        return str(self.cleaned_data["protocol"]) if preset and preset.has_protocols else ""

    def clean_base_url(self) -> str:
        preset, url = PROVIDERS.get(self.cleaned_data.get("provider", "")), str(self.cleaned_data["base_url"])
        if not (preset and preset.example):
            return ""
        if url or not preset.address:
            validators.validate_address(url)
        return url

    def clean_api_key(self) -> str:
        validators.validate_provider_key(self.cleaned_data.get("provider", ""), key := self.cleaned_data["api_key"])
        return str(key)
