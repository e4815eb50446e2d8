import pytest

from runs_app import builtin_tools
from runs_app.tools.registry import TOOLS, tool
from runs_app.tools.unquoting import unquote
from sessions_app.text import parse_arguments
from tests.runs_app.builtin_tools.steps import turn, use

LIST = {"type": "array"}
NODE = {"type": "object", "properties": {"kids": {"type": "array", "items": {"$ref": "#/$defs/node"}}}}


def test_every_parameter_of_every_built_in_tool_is_described():
    own = [each.spec for each in TOOLS.values() if each.function.__module__.startswith(builtin_tools.__name__)]
    parameters = {(spec.name, name): one for spec in own for name, one in spec.schema["properties"].items()}
    assert len(parameters) > 20
    assert [name for name, schema in parameters.items() if not schema.get("description")] == []


@pytest.mark.parametrize(
    "section",
    [
        "Args:\n    city: Where to look.",
        ":param city: Where to look.",
        "Parameters\n----------\ncity\n  Where to look.",
    ],
)
def test_a_docstring_describes_the_parameters(section):
    def weather(city: str): ...

    weather.__doc__ = f"Tell the weather.\n\n{section}"
    tool(weather)
    assert TOOLS.pop("weather").spec.schema["properties"]["city"]["description"] == "Where to look."


@pytest.mark.parametrize(
    ("schema", "written", "meant"),
    [
        (LIST, " [1]", [1]),
        ({"anyOf": [{"type": "object"}, {"type": "null"}]}, '{"a": "[1]"}', {"a": "[1]"}),
        ({"type": ["array", "null"]}, "[]", []),
        ({"$ref": "#/$defs/node"}, {"kids": '["{\\"kids\\": \\"[]\\"}"]'}, {"kids": [{"kids": []}]}),
        ({"type": "object", "additionalProperties": LIST}, {"k": "[1]"}, {"k": [1]}),
        ({"type": "array", "prefixItems": [{"type": "string"}, LIST]}, ["[1]", "[1]"], ["[1]", [1]]),
        ({"type": "array", "items": [LIST]}, ["[1]", "[1]"], [[1], "[1]"]),
        ({"type": "string"}, "[1]", "[1]"),
        ({"anyOf": [LIST, {"type": "string"}]}, "[1]", "[1]"),
        ({}, "[1]", "[1]"),
        (LIST, '{"a": 1}', '{"a": 1}'),
        (LIST, "[1", "[1"),
        (LIST, "[NaN]", "[NaN]"),
        ({"$ref": "#/properties/a"}, "[1]", "[1]"),
    ],
)
def test_quoted_json_is_parsed_only_where_the_schema_allows_no_string(schema, written, meant):
    root = {"type": "object", "properties": {"a": schema}, "$defs": {"node": NODE}}
    assert unquote({"a": written}, root) == {"a": meant}


def test_arguments_that_are_quoted_as_a_whole_are_taken():
    assert parse_arguments('"{\\"a\\": 1}"') == {"a": 1}


def test_a_tool_runs_with_the_list_that_was_meant(api, session):
    turn(api, session, use("update_state", patch='[{"op": "add", "path": "/a", "value": "[1]"}]'))
    assert api.session(session)["state"] == {"a": "[1]"}
