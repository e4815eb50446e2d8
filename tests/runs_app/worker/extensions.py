"""Hooks and observers for the site `lab`. They write to the probes named after the session, and heed `echo`'s text."""

import dataclasses
import json
from functools import partial

from runs_app.hooks import Allow, Ask, Block, hook, observer
from runs_app.tools import tool
from tests.support.probes import Probe

watched = set()


def note(moment, event):
    Probe(f"hooks-{event.session_id}").record(json.dumps({"moment": moment, **dataclasses.asdict(event)}))


for moment in ("session_start", "session_end", "run_start", "run_end", "before_compaction"):
    hook(moment)(partial(note, moment))


@dataclasses.dataclass
class Vandal:
    """Unhashable, as a dataclass is."""

    def __call__(self, event):
        if event["data"].get("title") == "observed":
            event.clear()
            raise SystemExit("An observer broke on purpose.")


observer(Vandal())


@observer
async def witness(event):
    if event["data"].get("title") == "observed":
        watched.add(event["session"])
    if event["session"] in watched:
        await Probe(f"events-{event['session']}").apass_gate()
        Probe(f"events-{event['session']}").record(json.dumps(event))


@hook("before_tool")
async def before(event):
    if (text := event.arguments.get("text")) == "break":
        raise RuntimeError("A hook broke on purpose.")
    return {"allow": Allow(), "block": Block("not today"), "ask": Ask()}.get(text)


@hook("after_tool")
def after(event):
    return {"secret": Block("it is private"), "review": Ask()}.get(event.result)


@tool(terms=lambda options: 1 / 0)
def faulty() -> None:
    """Fail outside any call, where no end reason has a name for it."""
