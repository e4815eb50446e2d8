"""What the providers refuse in the schemas of output formats and of tools, as their documentation has it."""

import json
import re

from tests.support.model_server.rules import Refusal, require

COMBINED = ("oneOf", "anyOf", "allOf")
NOT_FOR_OPENAI = ("allOf", "oneOf", "not", "dependentRequired", "dependentSchemas", "if", "then", "else")
NOT_FOR_CLAUDE = ("oneOf", "not", "minimum", "maximum", "multipleOf", "minLength", "maxLength", "maxItems")


def check(model, body, protocol):
    if (wanted := output_format(body, protocol.NAME)) is not None:
        require("-no-formats" not in model, "This response_format type is unavailable now")
        if "-broken-formats" in model:
            raise Refusal("invalid JSON schema in format", 500)
    {"anthropic": check_anthropic, "gemini": check_gemini}.get(protocol.NAME, check_openai)(model, body, wanted)


def output_format(body, protocol_name):
    """The request's format, with its `schema`, or None."""
    match protocol_name:
        case "chat":
            return body.get("response_format", {}).get("json_schema")
        case "responses":
            return found if "schema" in (found := body.get("text", {}).get("format", {})) else None
        case "anthropic":
            return body.get("output_config", {}).get("format")
    config = body.get("generationConfig", {})
    return {"schema": config["responseJsonSchema"]} if "responseJsonSchema" in config else None


def check_openai(model, body, wanted):
    functions = [tool.get("function", tool) for tool in body.get("tools", [])]
    for holder in [*functions, *filter(None, [wanted])]:
        schema = holder.get("parameters", holder.get("schema"))
        require(re.fullmatch(r"[\w-]{1,64}", holder["name"], re.ASCII), "Invalid name.")
        require(schema.get("type") == "object", "schema must be a JSON Schema of 'type: \"object\"'.")
        require(not schema.keys() & {*COMBINED, "enum", "not"}, "schema must not have that at the top level.")
        for node in nodes(schema):
            require(holder is wanted or node.get("type") != "array" or "items" in node, "array schema missing items.")
            if holder.get("strict"):
                check_strict(node, NOT_FOR_OPENAI)
                require(set(node.get("required", ())) == set(node.get("properties", ())), "All must be required.")


def check_anthropic(model, body, wanted):
    for schema in (tool["input_schema"] for tool in body.get("tools", [])):
        require(schema.get("type") == "object", "input_schema.type: Input should be 'object'")
        require(not schema.keys() & set(COMBINED), "input_schema does not support oneOf, allOf, or anyOf at the top")
        for name in schema.get("properties", ()):
            require(re.fullmatch(r"[\w.-]{1,64}", name, re.ASCII), "Property keys should match a pattern.")
    if wanted:
        schema = wanted["schema"]
        for node in nodes(schema):
            check_strict(node, NOT_FOR_CLAUDE)
            require(node.get("minItems", 0) <= 1, "minItems other than 0 or 1 is not supported.")
        for link, part in {
            "#": schema,
            **{f"#/$defs/{n}": part for n, part in schema.get("$defs", {}).items()},
        }.items():
            require(json.dumps({"$ref": link})[1:-1] not in json.dumps(part), "Recursive schemas are not supported.")


def check_gemini(model, body, wanted):
    if wanted:
        require(body["generationConfig"].get("responseMimeType") == "application/json", "A schema needs that type.")
        unsupported = "Function calling with a response mime type: 'application/json' is unsupported"
        require(not (re.match(r"gemini-[12]", model) and body.get("tools")), unsupported)


def check_strict(node, forbidden):
    require(not node.keys() & set(forbidden), f"{sorted(node.keys() & set(forbidden))} is not permitted.")
    require(node.keys() & {"type", "anyOf", "$ref"}, "schema must have a 'type' key.")
    if "object" in node.get("type", ()):
        require(node.get("additionalProperties") is False, "'additionalProperties' is required to be false.")


def nodes(schema):
    if isinstance(schema, dict):
        yield schema
        named = [part for key in ("properties", "$defs", "definitions") for part in schema.get(key, {}).values()]
        for part in [schema.get("items"), *named, *(part for key in COMBINED for part in schema.get(key, ()))]:
            yield from nodes(part)
