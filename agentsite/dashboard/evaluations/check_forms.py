"""A case's checks as the rows of a form. Each row has the same four controls, and shows those of its type."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.http import QueryDict

from runs_app.models import LanguageModel

# For each type: its label, the field that the row's `value` fills, and that control's placeholder.
TYPES = {
    "contains": ("The answer contains", "text", "A text"),
    "not_contains": ("The answer does not contain", "text", "A text"),
    "matches": ("The answer matches", "pattern", "A regular expression"),
    "calls": ("It calls the tool", "tool", "The tool's name"),
    "never_calls": ("It never calls the tool", "tool", "The tool's name"),
    "same_calls": ("It makes the original's calls", "", ""),
    "command": ("A command succeeds", "command", "A command, run on the last files"),
    "judge": ("A model judges by", "rubric", "What a good answer does"),
}
CONTROLS = ("check_type", "check_value", "check_arguments", "check_model")


def context(checks: Iterable[Mapping[str, Any]], has_run: bool = True) -> dict[str, Any]:
    """Build what `checks.html` shows. A case without a run has no original whose calls it could make."""
    return {
        "check_rows": [_row(check) for check in checks],
        "check_types": [(name, label, hint) for name, (label, field, hint) in TYPES.items() if field or has_run],
        "judges": list(LanguageModel.objects.active().values_list("name", flat=True)),
    }


def read(form: QueryDict) -> list[dict[str, Any]]:
    """Return the posted checks, for an action to validate."""
    columns = [form.getlist(name) for name in CONTROLS]
    if len({len(column) for column in columns}) > 1 or not TYPES.keys() >= set(columns[0]):
        raise ValidationError("The form is damaged. Reload the page.")
    return [_check(number, *row) for number, row in enumerate(zip(*columns, strict=True), 1)]


def _row(check: Mapping[str, Any]) -> dict[str, str]:
    arguments = json.dumps(check["arguments"], ensure_ascii=False) if check.get("arguments") else ""
    value = check.get(TYPES[check["type"]][1], "")
    return {"type": check["type"], "value": value, "arguments": arguments, "model": check.get("model", "")}


def _check(number: int, kind: str, value: str, arguments: str, model: str) -> dict[str, Any]:
    check: dict[str, Any] = {"type": kind}
    if field := TYPES[kind][1]:
        check[field] = value.strip() if field == "tool" else value.replace("\r\n", "\n")
    if kind == "judge":
        check["model"] = model
    if field == "tool" and arguments.strip():
        try:
            check["arguments"] = json.loads(arguments)
        except (ValueError, RecursionError):
            raise ValidationError(f'Check {number}: write its arguments as JSON, such as {{"order": 42}}.') from None
    return check
