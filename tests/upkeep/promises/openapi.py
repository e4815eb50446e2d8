"""What in a later OpenAPI schema would break a program that was written against an earlier one."""

from dataclasses import dataclass, replace

from django.test import Client

TYPES = ("array", "boolean", "null", "number", "object", "string")
FLOORS = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
CEILINGS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")


def current():
    """As /api/schema/ serves it."""
    return Client(HTTP_HOST="localhost").get("/api/schema/").text


def breaks(old, new):
    sent = Comparison(old, new, is_sent=True)
    for path, methods in old["paths"].items():
        for method, operation in methods.items():
            where = f"{method.upper()} {path}"
            if later := new["paths"].get(path, {}).get(method):
                yield from sent.requests(operation, later, where)
                yield from replace(sent, is_sent=False).responses(operation, later, where)
            else:
                yield f"{where} is gone"


@dataclass(frozen=True)
class Comparison:
    """What a program sends may only become looser. What it is answered may only gain fields and enum values."""

    old: dict
    new: dict
    is_sent: bool

    def requests(self, old, new, where):
        if old.get("operationId") != new.get("operationId"):  # Generated clients name their methods after it.
            yield f"{where} has another operationId"
        if any(way not in new.get("security", [way]) for way in old.get("security", [{}])):
            yield f"{where} takes other credentials"
        yield from self.schemas(_parameters(old), _parameters(new), where)
        body, later = old.get("requestBody", {}), new.get("requestBody", {})
        if later.get("required") and not body.get("required"):
            yield f"{where} now needs a body"
        yield from self.contents(body, later, f"{where} body")

    def responses(self, old, new, where):
        for status, response in old["responses"].items():
            if status in new["responses"]:
                yield from self.contents(response, new["responses"][status], f"{where} {status}")
            elif status.startswith("2"):
                yield f"{where} {status} is gone"

    def contents(self, old, new, where):
        for media_type, content in old.get("content", {}).items():
            if later := new.get("content", {}).get(media_type):
                yield from self.schemas(content["schema"], later["schema"], where)
            else:
                yield f"{where} is no longer {media_type}"

    def schemas(self, old, new, where):
        """Each form that the writer may choose must suit one that the reader knows."""
        olds, news = list(_forms(old, self.old)), list(_forms(new, self.new))
        for written in olds if self.is_sent else news:
            known = [read for read in (news if self.is_sent else olds) if _reads(read, written)]
            pairs = [(written, read) if self.is_sent else (read, written) for read in known]
            unknown = f"{where} {'no longer takes' if self.is_sent else 'may now be'} {written['type']}"
            yield from min((list(self.forms(*pair, where)) for pair in pairs), key=len, default=[unknown])

    def forms(self, old, new, where):
        if "enum" in new and (lost := [value for value in old.get("enum", []) if value not in new["enum"]]):
            yield f"{where} lost the values {lost}"
        yield from _narrowings(old, new, where) if self.is_sent else _doubts(old, new, where)
        for name, field in old.get("properties", {}).items():
            if name in new.get("properties", {}):
                yield from self.schemas(field, new["properties"][name], f"{where} {name}")
            else:
                yield f"{where} {name} is gone"
        for inner in ("items", "additionalProperties"):
            before, after = (form.get(inner) if isinstance(form.get(inner), dict) else {} for form in (old, new))
            if (before or after) and False not in (old.get(inner), new.get(inner)):
                yield from self.schemas(before, after, f"{where} [*]")


def _narrowings(old, new, where):
    for name in sorted({*new.get("required", [])} - {*old.get("required", [])}):
        yield f"{where} now needs {name}"
    if new.get("additionalProperties") is False and old.get("additionalProperties") is not False:
        yield f"{where} now refuses other fields"
    if "default" in old and new.get("default") != old["default"]:
        yield f"{where} has another default"
    for rule in ("enum", "pattern", "format", *FLOORS, *CEILINGS):
        if rule in new and (rule not in old or _is_stricter(rule, old[rule], new[rule])):
            yield f"{where} has a stricter {rule}"


def _is_stricter(rule, old, new):
    return new > old if rule in FLOORS else new < old if rule in CEILINGS else rule != "enum" and new != old


def _doubts(old, new, where):
    for name in sorted({*old.get("required", [])} - {*new.get("required", [])}):
        if name in new.get("properties", {}):
            yield f"{where} may now lack {name}"
    if old.get("format") not in (None, new.get("format")):
        yield f"{where} has another format"


def _parameters(operation):
    named = {f"{each['in']}:{each['name']}": each for each in operation.get("parameters", [])}
    properties = {name: each["schema"] for name, each in named.items()}
    return {
        "type": "object",
        "properties": properties,
        "required": [name for name in named if named[name].get("required")],
    }


def _reads(read, written):
    return read["type"] == written["type"] or (read["type"], written["type"]) == ("number", "integer")


def _forms(schema, document):
    """A schema's alternatives, each with one type and without references."""
    rest = {word: value for word, value in schema.items() if word not in ("$ref", "allOf", "anyOf", "oneOf")}
    if "$ref" in schema:
        yield from _forms(document["components"]["schemas"][schema["$ref"].rpartition("/")[2]] | rest, document)
    elif "allOf" in schema:
        (only,) = schema["allOf"]  # drf-spectacular uses it only to describe a reference.
        yield from _forms(only | rest, document)
    elif choices := schema.get("anyOf") or schema.get("oneOf"):
        for choice in choices:
            yield from _forms(choice | rest, document)
    else:
        types = schema.get("type", TYPES)
        yield from (schema | {"type": name} for name in ([types] if isinstance(types, str) else types))
