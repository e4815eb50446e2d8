"""The fields that stand for a budget and for a model's settings. An empty one leaves its default in force."""

import json
from typing import Any

from django import forms

from runs_app.loop.budget import Budget
from runs_app.models import validators

LEVELS = ("minimal", "low", "medium", "high", "xhigh", "max")


class Lines(forms.CharField):
    """A list of strings, one on each line. A line break within one is written as \\n."""

    widget = forms.Textarea({"rows": 2})

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, list):
            return value
        return "\n".join(line.replace("\\", "\\\\").replace("\n", "\\n") for line in value)

    def clean(self, value: Any) -> list[str]:
        lines = super().clean(value).replace("\r\n", "\n").split("\n")
        return ["\\".join(part.replace("\\n", "\n") for part in line.split("\\\\")) for line in lines if line]


class JsonObject(forms.CharField):
    """A field for a JSON object.

    Django's JSONField lets the errors of a huge number and of deep nesting escape, also when it is rendered.
    """

    widget = forms.Textarea({"rows": 2})

    def __init__(self, indent: int | None = None, **options: Any) -> None:
        super().__init__(**options)
        self.indent = indent

    def prepare_value(self, value: Any) -> Any:
        return json.dumps(value, indent=self.indent, ensure_ascii=False) if isinstance(value, dict) else value

    def has_changed(self, initial: Any, data: Any) -> bool:
        try:
            return bool(self.clean(data) != initial)
        except forms.ValidationError:
            return True

    def clean(self, value: Any) -> Any:
        try:
            parsed = json.loads(super().clean(value) or "null")
        except json.JSONDecodeError as error:
            raise forms.ValidationError(f"That is not JSON: {error}.") from None
        except ValueError:
            raise forms.ValidationError("A number in it has too many digits.") from None
        except RecursionError:
            raise forms.ValidationError("It is nested too deeply.") from None
        if parsed is not None:
            validators.validate_object(parsed)
        return parsed


def budget() -> dict[str, forms.Field]:
    fields: dict[str, forms.Field] = {
        "max_turns": forms.IntegerField(label="Turns"),
        "max_seconds": forms.FloatField(label="Working time", help_text="Seconds. Waiting is free."),
        "max_tokens": forms.IntegerField(label="Tokens", help_text="Input and output together."),
        "max_cost": forms.FloatField(label="Cost", help_text="USD. Needs known prices."),
        "soft_turns": forms.IntegerField(label="Ask to go on", help_text="Every so many turns."),
        "wait_seconds": forms.FloatField(label="Wait for a person", help_text="Seconds, then the call is denied."),
        "turn_timeout": forms.FloatField(label="Silence of the model", help_text="Seconds, then it is tried again."),
        "retry_seconds": forms.FloatField(label="Retries", help_text="Seconds, for one model call."),
    }
    for name, field in fields.items():
        field.required = False
        field.widget.attrs["placeholder"] = Budget.model_fields[name].default or "None"
    return fields


def model_settings() -> dict[str, forms.Field]:
    fields: dict[str, forms.Field] = {
        "temperature": forms.FloatField(label="Temperature"),
        "max_tokens": forms.IntegerField(label="Output tokens", help_text="Of one turn."),
        "thinking": _switch("Thinking", *LEVELS),
        "top_p": forms.FloatField(label="Top p"),
        "top_k": forms.IntegerField(label="Top k"),
        "seed": forms.IntegerField(label="Seed"),
        "presence_penalty": forms.FloatField(label="Presence penalty"),
        "frequency_penalty": forms.FloatField(label="Frequency penalty"),
        "parallel_tool_calls": _switch("Parallel tool calls"),
        "cache": _switch("Prompt cache"),
        "stop_sequences": Lines(label="Stop sequences", strip=False, help_text=r"One on each line; \n is a break."),
        "extra_body": JsonObject(label="Extra body", help_text="JSON that joins each request as it is."),
    }
    for field in fields.values():
        field.required = False
    return fields


def _switch(label: str, *levels: str) -> forms.Field:
    choices = [("", "Default"), ("True", "On"), ("False", "Off"), *((level, level.capitalize()) for level in levels)]
    return forms.TypedChoiceField(
        label=label, choices=choices, coerce=lambda value: {"True": True, "False": False}.get(value, value)
    )
