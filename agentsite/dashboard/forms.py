"""What the pages post."""

from typing import Any

from django import forms

from runs_app import access, actors
from runs_app.models import Agent, LanguageModel, Run
from sessions_app import ids
from sessions_app.text import clean

ON_BUSY = ("queue", "steer", "interrupt", "answer")


class Text(forms.CharField):
    """Any text, as it was typed. The action says whether it may be blank."""

    def __init__(self) -> None:
        super().__init__(required=False, strip=False)

    def to_python(self, value: Any) -> str:
        return clean(value or "").replace("\r\n", "\n")


class SetupForm(forms.Form):
    model = forms.ModelChoiceField(LanguageModel.objects.all(), to_field_name="name", required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        """An agent that the person may not read is refused as an unknown one is."""
        super().__init__(*args, **kwargs)
        agents = (
            access.readable_agents(actor, Agent.objects.all()) if (actor := actors.current()) else Agent.objects.none()
        )
        self.fields["agent"] = forms.ModelChoiceField(agents, to_field_name="name", required=False)


class CloneForm(forms.Form):
    repository = forms.CharField(max_length=100, required=False)
    ref = forms.CharField(label="Branch, tag or commit", required=False)


class MessageForm(forms.Form):
    input = Text()
    key = forms.CharField(max_length=255, required=False)
    on_busy = forms.ChoiceField(choices=[(name, name) for name in ON_BUSY], required=False)
    question = forms.CharField(max_length=ids.LENGTH, required=False)


class SeenForm(forms.Form):
    """What the page showed when it posted.

    `last_run` is the `seq` of the last unended run that the page showed, or 0 if it showed none.
    `head` is the session's head.
    """

    last_run = forms.IntegerField(required=False)
    head = forms.CharField(max_length=ids.LENGTH, required=False)


class OptionsForm(forms.Form):
    """Cleans to a RunRequest's `mode` and `budget`."""

    goal = forms.BooleanField(required=False)
    max_turns = forms.IntegerField(label="Turns", min_value=1, max_value=10**9, required=False)
    max_seconds = forms.IntegerField(label="Seconds of work", min_value=1, max_value=10**8, required=False)
    max_tokens = forms.IntegerField(label="Tokens", min_value=1, max_value=10**15, required=False)
    max_cost = forms.FloatField(label="Cost in USD", min_value=0.0001, required=False)
    soft_turns = forms.IntegerField(label="Ask every … turns", min_value=1, max_value=10**9, required=False)

    def clean(self) -> dict[str, Any]:
        mode = Run.Mode.GOAL if self.cleaned_data.pop("goal", False) else Run.Mode.CHAT
        return {"mode": mode, "budget": {name: limit for name, limit in self.cleaned_data.items() if limit}}


class RulesForm(forms.Form):
    ignore_rules = forms.BooleanField(required=False)


class DeletionForm(forms.Form):
    path = forms.CharField(strip=False)
    version = forms.CharField()


class TitleForm(forms.Form):
    title = forms.CharField(max_length=200, required=False)


class SnapshotForm(forms.Form):
    snapshot = forms.CharField(max_length=ids.LENGTH)
