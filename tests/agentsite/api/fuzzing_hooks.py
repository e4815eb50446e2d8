"""Loaded by schemathesis. It points generated requests at rows that exist, and at no address or program but ours."""

import json
import os
from contextlib import suppress
from pathlib import Path

import schemathesis

KNOWN = json.loads(Path(os.environ["AGENTSITE_TEST_WORLD"]).read_text())
PINNED = {"base_url": KNOWN["address"], "url": KNOWN["address"], "command": KNOWN["command"]}
REAL = {"agent": "default", "model": "usual", "fallback": "spare", "snapshot": KNOWN["snapshots"]}
REAL |= {"cron": "0 9 * * *", "time_zone": "Europe/Lisbon"}


def is_made_up(value):
    """Most of the time. What is left shows how an unknown name is refused."""
    return isinstance(value, str) and len(value) % 4 != 0 and len(value) < 50


@schemathesis.hook
def before_call(context, case, kwargs):
    if case.method != "DELETE" and not case.path.endswith("/end/"):
        real = KNOWN | dict.fromkeys(["id", "name", "username"], KNOWN.get(case.path.split("/")[3]))
        real |= {"number": 2, "username": "invited"}
        for name, value in (case.path_parameters or {}).items():
            if is_made_up(value):
                case.path_parameters[name] = real[name]
    with suppress(KeyError, TypeError, ValueError):
        if 0.01 < float(case.query["wait"]) <= 60:  # With no worker, each wait would last its whole time.
            case.query["wait"] = 0.01
    for part in (case.body, case.query):
        if isinstance(part, dict):
            part.update({name: real for name, real in REAL.items() if is_made_up(part.get(name))})
            pin(part)


def pin(value):
    """At every depth, since a document of definitions holds whole models and tool servers."""
    if isinstance(value, dict):
        value.update({name: ours for name, ours in PINNED.items() if isinstance(value.get(name), str)})
        if "provider" in value:
            value["base_url"] = KNOWN["address"]
            if value["provider"] == "local":
                value["provider"] = "openai-compatible"
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            pin(inner)
