from django import forms

from agentsite.dashboard.forms import SnapshotForm, Text
from runs_app.models import LanguageModel


class CompareForm(SnapshotForm):
    input = Text()
    models = forms.ModelMultipleChoiceField(LanguageModel.objects.active(), to_field_name="name", required=False)
