"""A version's fields as text, and how two versions differ. `agentsite/versions/changes.html` renders the latter."""

import json
import re
from typing import Any

from agentsite.dashboard import diffs
from runs_app.models import AgentVersion

LABELS = {"output_schema": "Output schema", "settings": "Model settings", "recall": "Told memories"}
_STRETCH = re.compile(rf".{{1,{diffs.LONGEST_LINE - 1}}}?(?:(?<=[.!?]) |$)|.{{{diffs.LONGEST_LINE}}}")


def fields(version: AgentVersion) -> list[tuple[str, str]]:
    """Return the label and the text of each field."""
    return [(_label(name), diffs.visible(_text(name, value))) for name, value in version.definition.items()]


def between(old: AgentVersion, new: AgentVersion) -> list[tuple[str, diffs.Diff]]:
    """Return the label and the diff of each field that differs."""
    return [
        (_label(name), diffs.of_text(*(_lines(_text(name, change[side])) for side in ("from", "to"))))
        for name, change in new.differences(old).items()
    ]


def _label(name: str) -> str:
    return LABELS.get(name, name.capitalize())


def _text(name: str, value: Any) -> str:
    match value:
        case None:
            return "(all)" if name in ("subagents", "skills") else ""
        case bool():
            return "Yes" if value else "No"
        case list():
            return "\n".join(value)
        case dict() if name == "output_schema":
            return json.dumps(value, indent=2, ensure_ascii=False)
        case dict():
            shown = {key: item if isinstance(item, str) else json.dumps(item) for key, item in value.items()}
            return "\n".join(f"{key}: {item}" for key, item in sorted(shown.items()))
    return str(value)


def _lines(text: str) -> str:
    """Break a long paragraph into its sentences, since a diff shows only the start of a long line."""
    lines = text.split("\n") if text else []
    broken = (_STRETCH.findall(line) if len(line) > diffs.LONGEST_LINE else [line] for line in lines)
    return "".join(f"{piece}\n" for pieces in broken for piece in pieces)
