from django import forms

from agentsite.dashboard.forms import SetupForm, SnapshotForm, Text
from runs_app.models import LanguageModel


class ReplayForm(SetupForm):
    agent_version = forms.IntegerField(label="Version", min_value=1, max_value=10**9, required=False)
    isolated = forms.BooleanField(required=False)


class CompareForm(SnapshotForm):
    input = Text()
    models = forms.ModelMultipleChoiceField(LanguageModel.objects.active(), to_field_name="name", required=False)
