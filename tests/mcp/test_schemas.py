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
