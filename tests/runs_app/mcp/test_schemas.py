import json
import re

import pytest

from runs_app.mcp import listing

NUMBER, TEXT = {"type": "integer"}, {"type": "string"}


@pytest.mark.parametrize("keyword", ["anyOf", "oneOf", "allOf"])
def test_alternatives_at_the_top_become_one_object(keyword):
    branches = [{"properties": {"a": NUMBER, "b": TEXT}}, {"properties": {"a": TEXT, "b": TEXT}}, True]
    schema = {"type": "object", "properties": {"c": {keyword: [TEXT]}}, "required": ["c"], keyword: branches}
    properties = {"c": {keyword: [TEXT]}, "a": {"anyOf": [NUMBER, TEXT]}, "b": TEXT}
    assert listing.read("t", "", schema).schema == {"type": "object", "properties": properties, "required": ["c"]}


def test_alternatives_that_refer_to_themselves_or_to_nothing_are_read():
    loop = {"properties": {"a": TEXT}, "anyOf": [{"$ref": "#/$defs/Loop"}, {"$ref": "#/$defs/Missing"}]}
    schema = {"type": "object", "anyOf": [{"$ref": "#/$defs/Loop"}], "$defs": {"Loop": loop}}
    assert listing.read("t", "", schema).schema["properties"] == {"a": TEXT}


def test_no_reference_is_left_pointing_at_what_was_moved():
    targets = {"a": "#/anyOf/0/properties/z", "b": "#/properties/%24top", "c": "#/properties/z"}
    properties = {"$top": TEXT, "z": TEXT} | {name: {"$ref": target} for name, target in targets.items()}
    schema = {"type": "object", "properties": properties, "anyOf": [{"properties": {"z": TEXT}}]}
    offered = listing.read("t", "", schema).schema["properties"]
    assert [offered[name] for name in targets] == [{}, {}, {"$ref": "#/properties/z"}]


def test_arguments_get_names_that_anthropic_takes_and_stay_apart():
    names = ["a[]", "a()", "a__", "größe", "x" * 65]
    listed = listing.read("t", "", {"type": "object", "properties": dict.fromkeys(names, TEXT), "required": names})
    offered = list(listed.schema["properties"])
    assert all(re.fullmatch(r"[a-zA-Z0-9_.-]{1,64}", name) for name in offered)
    assert listed.schema["required"] == offered
    assert list(listed.restore(dict.fromkeys(offered))) == names


def test_a_call_is_checked_and_sent_as_the_server_defined_it(api, rogue):
    [schema] = [tool["schema"] for tool in api.rows(f"{rogue.path}tools/") if tool["name"].endswith("either")]
    top, *others = schema["properties"]
    assert (others, "oneOf" in schema, "$" in top) == (["id", "url"], False, False)
    assert json.loads(rogue.result("either", **{top: 5, "id": 1})) == {"$top": 5, "id": 1}
    assert rogue.use("either", id=1, url="both")[1]["result"].startswith("Invalid arguments")


def test_a_draft_07_tuple_is_offered_and_checked_as_draft_2020_12():
    pair = {"type": "array", "items": [NUMBER, {"$ref": "#/properties/items/items/0"}], "additionalItems": False}
    schema = {"$schema": "http://json-schema.org/draft-07/schema#", "type": "object", "properties": {"items": pair}}
    listed = listing.read("t", "", schema)
    members = [NUMBER, {"$ref": "#/properties/items/prefixItems/0"}]
    offered = {"type": "array", "prefixItems": members, "items": {}, "maxItems": 2}
    assert listed.schema == {"type": "object", "properties": {"items": offered}}
    listed.check({"items": [1, 2]})
    for wrong in ([1, "two"], [1, 2, 3]):
        with pytest.raises(ValueError, match=r"^items"):
            listed.check({"items": wrong})


def test_draft_04_bounds_and_dependencies_keep_their_meaning():
    size = NUMBER | {"minimum": 0, "exclusiveMinimum": True, "maximum": 9, "exclusiveMaximum": False}
    listed = listing.read("t", "", {"type": "object", "properties": {"size": size}, "dependencies": {"size": ["unit"]}})
    assert listed.schema["properties"]["size"] == NUMBER | {"exclusiveMinimum": 0, "maximum": 9}
    with pytest.raises(ValueError, match="'unit' is a dependency"):
        listed.check({"size": 1})


@pytest.mark.parametrize("pattern", [r"^\p{L}+$", r"^(?<first>Z)", r"\u{eb}"])
def test_a_javascript_pattern_is_told_in_words_and_left_to_the_server(pattern):
    names = {"type": "object", "patternProperties": {pattern: TEXT}, "additionalProperties": False}
    schema = {"type": "object", "properties": {"name": TEXT | {"pattern": pattern}, "names": names}}
    listed = listing.read("t", "", schema)
    assert listed.schema["properties"]["name"] == TEXT | {"description": f"Must match /{pattern}/."}
    listed.check({"name": "Zoë", "names": {"Zoë": "x"}})


@pytest.mark.parametrize(
    "schema",
    [
        {"properties": {"a": TEXT | {"$id": "#/properties/a"}}},
        {"unevaluatedProperties": TEXT | {"pattern": r"^\p{L}"}},
        {"properties": {"a": TEXT | {"pattern": "^[^][a-z]+$"}}},
    ],
)
def test_what_only_an_older_draft_or_javascript_allows_is_offered_and_refuses_no_valid_call(schema):
    listed = listing.read("t", "", {"type": "object", **schema})
    assert listed.fault == ""
    listed.check({"a": "1abc"})
