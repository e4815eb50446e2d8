"""JSON as the pages show it: a run's options, and an answer that had to fit a schema."""

import json
from collections.abc import Mapping
from typing import Any

from runs_app.models import Revision, Run
from sessions_app.models import Turn
from sessions_app.text import clip

LONGEST = 20_000
OPTIONS = {
    "context": "Context",
    "instructions": "Instructions",
    "output_schema": "Output schema",
    "client_tools": "Client tools",
    "settings": "Model settings",
}


def indented(value: Any) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)


def options(given: Mapping[str, Any]) -> list[tuple[str, str]]:
    """List a run's options, each with its label. Client tools are only named: the turn's inspector has the rest."""
    shown = dict(given)
    if "client_tools" in given:
        shown["client_tools"] = ", ".join(tool["name"] for tool in given["client_tools"])
    return [(label, readable(shown[name])) for name, label in OPTIONS.items() if name in shown]


def readable(value: Any) -> str:
    return clip(value if isinstance(value, str) else indented(value), LONGEST)


def output(run: Run, turn: Turn | None) -> str:
    """Return the value that the run completed with in this turn, as JSON, or "" if it was held to no schema."""
    if run.status != Run.Status.COMPLETED:
        return ""
    # The column cannot tell the value null from no value.
    if run.output_json is not None or ((run.output or "").strip() == "null" and _had_schema(run, turn)):
        return indented(run.output_json)
    return ""


def _had_schema(run: Run, turn: Turn | None) -> bool:
    if "output_schema" in run.options:
        return True
    revision = Revision.objects.filter(pk=(turn and turn.agent_revision) or 0).first()
    return revision is not None and revision.definition.get("output_schema") is not None
