"""The names that programs use outside HTTP. Each thing `has` some, and `needs` those that its user must give."""

import dataclasses
import inspect
from typing import get_args

from django.core.management import BaseCommand, get_commands, load_command_class

from agentsite import environment
from runs_app import hooks, testing, tools
from runs_app.hooks.registry import Moment
from runs_app.loop.types import Effect, ToolInvocation, ToolOptions, WorkspaceRef
from runs_app.tools.registry import APPROVAL_RULES, TOOLS
from runs_app.web import guard

UNDOCUMENTED = {"edits", "options", "read_many", "state_id", "state_patch", "stored", "terms"}


def current():
    return dict(sorted({**_commands(), **_settings(), **_python(), **_builtin_tools()}.items()))


def of_events(events):
    fields = {}
    for event in events:
        fields.setdefault(event["type"], set()).update(event, (f"data.{name}" for name in event["data"]))
    return {f"event {kind}": _thing(fields[kind]) for kind in sorted(fields)}


def breaks(old, new):
    for title, thing in old.items():
        if title not in new:
            yield f"{title} is gone"
            continue
        yield from (f"{title} lost {name}" for name in thing["has"] if name not in new[title]["has"])
        yield from (f"{title} now needs {name}" for name in new[title]["needs"] if name not in thing["needs"])


def _thing(has, needs=()):
    return {"has": sorted(set(has) - UNDOCUMENTED), "needs": sorted(needs)}


def _commands():
    def arguments(command):
        actions = command.create_parser("agentsite", "command")._actions
        positional = [action for action in actions if not action.option_strings]
        flags = {flag: action for action in actions for flag in action.option_strings}
        return flags | {f"argument {place}": action for place, action in enumerate(positional, 1)}

    djangos, found = arguments(BaseCommand()), {}
    for name, app in get_commands().items():
        if app == "agentsite":
            own = {flag: each for flag, each in arguments(load_command_class(app, name)).items() if flag not in djangos}
            found[f"command {name}"] = _thing(own, (flag for flag in own if own[flag].required))
    return found


def _settings():
    return {"settings": _thing(name for name in environment.READ if not name.startswith("OTEL_"))}


def _python():
    context = tools.ToolContext(
        ToolInvocation("", "", "", "", WorkspaceRef(None, None), ToolOptions(False)), "", "", None, print
    )
    found = {
        "python ctx": _thing(name for name in dir(context) if not name.startswith("_")),
        "python ctx.files": _thing(name for name in dir(context.files) if not name.startswith("_")),
        "python ctx.files.write": _signature(context.files.write),
        "python ctx.show": _signature(context.show),
        "python tool(approval=)": _thing(APPROVAL_RULES),
        "python tool(effect=)": _thing(get_args(Effect)),
        "python hook(moment=)": _thing(get_args(Moment)),
    }
    for module in (tools, hooks, testing, guard):
        for name in module.__all__:
            title, value = f"python {module.__name__}.{name}", getattr(module, name)
            if name.endswith("Event"):  # A hook is given these, and makes none.
                found[title] = _thing(field.name for field in dataclasses.fields(value))
            else:
                is_called = inspect.isfunction(value) or dataclasses.is_dataclass(value)
                found[title] = _signature(value) if is_called else _thing([])
    return found


def _signature(function):
    parameters = list(inspect.signature(function).parameters.values())
    by_name = [each.name for each in parameters if each.kind != each.POSITIONAL_ONLY]
    by_place = [f"{place}: {each.name}" for place, each in enumerate(parameters, 1) if each.kind != each.KEYWORD_ONLY]
    return _thing(by_name + by_place, (each.name for each in parameters if each.default is each.empty))


def _builtin_tools():
    return {
        f"tool {name}": _thing(tool.spec.schema.get("properties", []), tool.spec.schema.get("required", []))
        for name, tool in TOOLS.items()
        if tool.function.__module__.startswith("runs_app.")
    }
