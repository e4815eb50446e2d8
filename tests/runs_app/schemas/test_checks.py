"""Checking schemas and values, in the real child processes."""

import asyncio
import json
import re
import socket
from contextlib import suppress

import psutil
import pytest
from django.core.exceptions import ValidationError

from runs_app.loop import output
from runs_app.models.validators import validate_schema, validate_schemas_size
from runs_app.schemas import checks
from tests.support.waiting import wait_until

TEXT = {"type": "string"}
DRAFT_7 = {"$schema": "http://json-schema.org/draft-07/schema#"}
TREE = {"type": "object", "properties": {"children": {"type": "array", "items": {"$ref": "#"}}}}
DOUBLING = {f"d{n}": {"anyOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(40)} | {"d40": TEXT}


def children():
    found = []
    for child in psutil.Process().children():
        with suppress(psutil.NoSuchProcess):
            if any(word.endswith("checker.py") for word in child.cmdline()):
                found.append(child)
    return found


@pytest.mark.parametrize(
    "schema",
    [
        {},
        TREE,
        DRAFT_7 | {"type": "array", "items": [TEXT, {"$ref": "#/definitions/a"}], "definitions": {"a": TEXT}},
        {"$schema": "http://json-schema.org/draft-04/schema#", "minimum": 0, "exclusiveMinimum": True},
        {"$id": "https://shop.example/order", "$defs": {"a": {"$anchor": "a"}}, "items": {"$ref": "#a"}},
        {"$dynamicAnchor": "node", "items": {"$dynamicRef": "#node"}},
        {"properties": {"$ref": TEXT, "pattern": TEXT}, "const": {"$ref": "https://shop.example/"}},
        {"pattern": r"^(?<first>\p{L})[$]\$$"},
        {"properties": {f"field_{n}": TEXT for n in range(3000)}},
    ],
)
def test_a_self_contained_schema_of_any_draft_is_taken(schema):
    assert validate_schema(schema) is None


@pytest.mark.parametrize(
    ("schema", "cause"),
    [
        ([], "JSON object"),
        ({"properties": {"a": {"type": "text"}}}, r"properties\.a\.type: 'text' is not"),
        ({"required": "a"}, "required: 'a' is not of type 'array'"),
        ({"title": "\0"}, "NUL"),
        ({"$schema": "https://shop.example/meta"}, "none of the drafts"),
        ({"items": DRAFT_7}, r"another \$schema"),
        ({"$ref": "other.json"}, "'other.json' is remote"),
        ({"$ref": "https://json-schema.org/draft/2020-12/schema"}, "is remote"),
        ({"$defs": {"unused": {"$dynamicRef": "other.json#a"}}}, "is remote"),
        ({"$ref": "#/extra/a", "extra": {"a": {"$ref": "other.json"}}}, "is remote"),
        (DRAFT_7 | {"dependencies": {"a": ["b"], "c": {"$ref": "other.json"}}}, "is remote"),
        ({"$ref": "#/extra", "extra": {"type": 5}}, "type: 5 is not"),
        ({"$ref": "#/$defs/missing"}, "points to no schema"),
        ({"$ref": "#/title", "title": "a"}, "points to no schema"),
        ({"$ref": "#/required/x", "required": []}, "points to no schema"),
        ({"$dynamicRef": "#missing"}, "points to no schema"),
        ({"items": {"$id": "other.json", "$ref": "#/$defs/a"}, "$defs": {"a": TEXT}}, r"nested \$id"),
        ({"$ref": "#"}, "in a circle"),
        ({"$defs": {"a": {"not": {"$ref": "#/$defs/b"}}, "b": {"allOf": [{"$ref": "#/$defs/a"}]}}}, "in a circle"),
        ({"$ref": "#/$defs/d0", "$defs": DOUBLING}, "too large: writing out its references"),
        ({"pattern": "("}, r"the pattern '\(' is not valid"),
        ({"patternProperties": {"[": TEXT}}, "the pattern"),
        ({"pattern": "((a{9999}){9999}){9999}"}, "checking it takes"),
        ({"description": "x" * 100_000}, "too large"),
    ],
)
def test_a_schema_is_refused_with_its_cause(schema, cause):
    with pytest.raises(ValidationError) as refusal:
        validate_schema(schema)
    assert re.search(cause, refusal.value.messages[0])


def test_many_schemas_have_a_limit_together():
    with pytest.raises(ValidationError, match="together"):
        validate_schemas_size([{"description": "x" * 90_000}] * 4)


@pytest.mark.anyio
async def test_a_remote_reference_is_not_fetched_even_in_a_schema_that_was_never_checked():
    with socket.create_server(("127.0.0.1", 0)) as server:
        schema = {"$ref": f"http://127.0.0.1:{server.getsockname()[1]}/schema"}
        assert "remote" in checks.schema_faults(schema)
        assert "cannot be checked" in await checks.value_faults(schema, 1)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("schema", "value", "fault"),
    [
        ({"multipleOf": 0.01}, 19.99, ""),
        ({"multipleOf": 0.01}, 19.995, "19.995 is not a multiple of 0.01"),
        ({"pattern": r"^\p{L}+$"}, "Zoë", ""),
        ({"pattern": "^a$"}, "a\n", r"'a\n' does not match '^a$'"),
        (DRAFT_7 | {"multipleOf": 0.01, "items": {"$ref": "#"}}, [19.99], ""),
        ({"uniqueItems": True}, [1, True, [0], [False], *({"n": n} for n in range(20_000))], ""),
        ({"uniqueItems": True}, [{"a": 1}, {"a": 1.0}], "[{'a': 1}, {'a': 1.0}] has non-unique elements"),
        (TREE, {"children": [{"children": 5}]}, "children.0.children: 5 is not of type 'array'"),
    ],
)
async def test_a_value_is_checked_as_the_specification_means_it(schema, value, fault):
    assert await checks.value_faults(schema, value) == fault


@pytest.mark.anyio
async def test_a_check_that_would_never_end_is_stopped_and_holds_up_no_other(monkeypatch):
    monkeypatch.setattr(checks, "VALUE_SECONDS", 0.5)
    endless = [
        ({"patternProperties": {"^(a+)+$": TEXT}}, {"a" * 60 + "!": 1}),
        (DOUBLING["d0"] | {"$defs": DOUBLING}, 1),
    ]
    found = await asyncio.gather(*(checks.value_faults(*each) for each in [*endless, (TEXT, "fits")]))
    assert found == ["checking it takes more than 0.5 s"] * 2 + [""]


@pytest.mark.anyio
async def test_a_child_that_was_killed_is_replaced_and_an_idle_one_ends(monkeypatch):
    assert await checks.value_faults(TEXT, "fits") == ""
    for child in children():
        child.kill()
    monkeypatch.setattr(checks, "IDLE_SECONDS", 0.1)
    assert await checks.value_faults(TEXT, 1) == "1 is not of type 'string'"
    wait_until(lambda: not children(), "the idle child to end")


@pytest.mark.anyio
@pytest.mark.parametrize("text", [' {"a": "```"}\n', '```json\n{"a": "```"}\n```\n', '````\n{"a": "```"}````'])
async def test_an_answer_may_have_one_fence(text):
    assert (await output.check(text, {})).value == json.loads(output.unfenced(text)) == {"a": "```"}


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("Here it is:\n```json\n{}\n```", "not JSON"),
        ("```\n{}\n```\n```\n{}\n```", "not JSON"),
        ("[NaN]", "NaN is not a JSON number"),
        ("[1e999]", "inf is not a JSON number"),
        ("9" * 5000, "not JSON"),
        (r'{"\u0000": 1}', "NUL"),
        (r'"\ud800"', "surrogate"),
        ("[" * 101 + "]" * 101, "nested deeper"),
        ("[" * 100_000, "nested deeper"),
        ("```\nnull\n```", "without a fence"),
    ],
    ids=lambda text: text[:20],
)
async def test_an_answer_that_no_database_could_hold_as_json_is_a_miss(text, fault):
    assert fault in (await output.check(text, {})).faults
