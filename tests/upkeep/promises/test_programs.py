"""The first promise: a program written against a release keeps working. test_data.py checks the events."""

import copy
import json

import pytest
import yaml

from tests.upkeep.promises import RELEASES, names, openapi


def load(text):
    return yaml.load(text, yaml.CSafeLoader)


@pytest.fixture(scope="module")
def schema():
    return load(openapi.current())


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
def test_nothing_in_the_schema_or_among_the_names_breaks_a_program(release, schema):
    assert list(openapi.breaks(load((release / "openapi.yaml").read_text()), schema)) == []
    assert list(names.breaks(json.loads((release / "names.json").read_text()), names.current())) == []


def test_the_check_of_names_finds_a_loss_and_a_new_need_and_allows_an_addition():
    old = {"a": {"has": ["x"], "needs": []}, "b": {"has": ["x"], "needs": ["x"]}, "c": {"has": [], "needs": []}}
    new = {"a": {"has": ["y"], "needs": ["y"]}, "b": {"has": ["x", "y"], "needs": []}, "d": {"has": [], "needs": []}}
    assert list(names.breaks(old, new)) == ["a lost x", "a now needs y", "c is gone"]


def json_of(name):
    return {"content": {"application/json": {"schema": {"$ref": f"#/components/schemas/{name}"}}}}


POST = {
    "operationId": "send",
    "security": [{"bearer": []}],
    "parameters": [{"in": "query", "name": "wait", "schema": {"type": "integer", "maximum": 60}}],
    "requestBody": json_of("In"),
    "responses": {"202": json_of("Out")},
}
IN = {"text": {"type": ["string", "null"]}, "mode": {"type": "string", "enum": ["chat", "goal"], "default": "chat"}}
OUT = {
    "status": {"type": "string", "enum": ["queued", "done"]},
    "calls": {"type": "array", "items": {"type": "object", "properties": {"cost": {"type": "number"}}}},
}


def breaks_after(place, value):
    """The value None removes what is at the place."""
    schemas = {
        "In": {"type": "object", "properties": IN},
        "Out": {"type": "object", "properties": OUT, "required": ["status"]},
    }
    old = {"paths": {"/runs/": {"post": POST}}, "components": {"schemas": schemas}}
    new = copy.deepcopy(old)
    parent = {"paths": new["paths"], "post": new["paths"]["/runs/"]["post"], **new["components"]["schemas"]}
    *steps, last = place.split()
    for step in steps:
        parent = parent[int(step) if isinstance(parent, list) else step]
    if value is None:
        del parent[last]
    else:
        parent[last] = value
    return [found.removeprefix("POST /runs/ ") for found in openapi.breaks(old, new)]


@pytest.mark.parametrize(
    ("place", "value", "found"),
    [
        ("paths /runs/", None, "is gone"),
        ("post operationId", "create", "has another operationId"),
        ("post security", [{"cookie": []}], "takes other credentials"),
        ("post parameters", [], "query:wait is gone"),
        ("post parameters 0 required", True, "now needs query:wait"),
        ("post parameters 0 schema maximum", 30, "query:wait has a stricter maximum"),
        ("post requestBody required", True, "now needs a body"),
        ("post responses", {"200": json_of("Out")}, "202 is gone"),
        ("post responses 202 content", {}, "202 is no longer application/json"),
        ("In required", ["text"], "body now needs text"),
        ("In additionalProperties", False, "body now refuses other fields"),
        ("In properties text", None, "body text is gone"),
        ("In properties text type", "string", "body text no longer takes null"),
        ("In properties mode enum", ["chat"], "body mode lost the values ['goal']"),
        ("In properties mode default", "goal", "body mode has another default"),
        ("In properties mode maxLength", 3, "body mode has a stricter maxLength"),
        ("Out required", [], "202 may now lack status"),
        ("Out properties status", None, "202 status is gone"),
        ("Out properties status", {"oneOf": [OUT["status"], {"type": "null"}]}, "202 status may now be null"),
        ("Out properties calls items properties cost type", "string", "202 calls [*] cost may now be string"),
    ],
)
def test_the_check_of_the_schema_finds_a_break(place, value, found):
    assert breaks_after(place, value) == [found]


@pytest.mark.parametrize(
    ("place", "value"),
    [
        ("paths /new/", {"get": POST}),
        ("post parameters 0 schema", {"type": "number", "maximum": 120}),
        ("post responses 409", json_of("Out")),
        ("In properties new", {"type": "string"}),
        ("In properties mode enum", ["chat", "goal", "plan"]),
        ("Out properties new", {"type": "string"}),
        ("Out properties status enum", ["queued", "done", "paused"]),
        ("Out required", ["status", "calls"]),
    ],
)
def test_the_check_of_the_schema_allows_an_addition(place, value):
    assert breaks_after(place, value) == []
