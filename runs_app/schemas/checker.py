"""A script that checks schemas, and values against schemas: one JSON line in, one line with a list of faults out.

The kernel ends it when a request has used up its CPU time. It exits when its standard input closes.
"""

import json
import re
import resource
import signal
import sys
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter
from itertools import islice
from typing import Any

import jsonschema
import regex
from jsonschema.exceptions import ValidationError, best_match
from jsonschema.protocols import Validator
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import specification_with

Schema = dict[str, Any]

MAX_MEMORY = 2**29
MAX_FAULTS = 10
# Some providers need references written out. That may add this many JSON values, and one for each character.
SPARE_VALUES = 2_000

_REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef")
_SAME_VALUE = ("allOf", "anyOf", "oneOf", "not", "if", "then", "else")
_DRAFTS = {
    "draft-04": jsonschema.Draft4Validator,
    "draft-06": jsonschema.Draft6Validator,
    "draft-07": jsonschema.Draft7Validator,
    "draft/2019-09": jsonschema.Draft201909Validator,
    "draft/2020-12": jsonschema.Draft202012Validator,
}


class Invalid(Exception):
    """The message says why a schema cannot be used."""


def main() -> None:
    with suppress(ValueError, OSError):  # A lower limit is in force.
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    for request in map(json.loads, sys.stdin.buffer):
        signal.setitimer(signal.ITIMER_PROF, request["seconds"])
        found = _answer(request)
        signal.setitimer(signal.ITIMER_PROF, 0)
        print(json.dumps(found), flush=True)


def faults(validator: Validator, value: Any) -> Iterator[str]:
    """Say what is wrong with a value, and where, in words for a model."""
    for error in islice(validator.iter_errors(value), MAX_FAULTS):
        yield _describe(error)
        if error.context and (closest := best_match([error])) is not error:
            yield _describe(closest)


def _answer(request: dict[str, Any]) -> list[str]:
    schema = request["schema"]
    try:
        draft = _draft(schema)
        schema.pop("$schema", None)  # With it, jsonschema would go back to its own keywords at `"$ref": "#"`.
        if "value" not in request:
            _check(schema, draft)
            return []
        keywords = {"pattern": _pattern, "multipleOf": _multiple_of, "uniqueItems": _unique_items}
        extended = jsonschema.validators.extend(draft, keywords)  # type: ignore[no-untyped-call]
        return list(faults(extended(schema, registry=Registry()), request["value"]))  # It fetches nothing.
    except Invalid as error:
        return [str(error)]
    except RecursionError:
        return ["it is nested too deeply to be checked"]
    except MemoryError:
        return ["checking it takes too much memory"]
    except Exception as error:
        return [f"it cannot be checked ({type(error).__name__}: {_short(str(error))})"]


def _draft(schema: Schema) -> Any:
    address = schema.get("$schema", "https://json-schema.org/draft/2020-12/schema")
    named = re.fullmatch(r"https?://json-schema\.org/(.+)/schema#?", str(address))
    if not named or named[1] not in _DRAFTS:
        raise Invalid(f"the $schema {_short(repr(address))} is none of the drafts 4, 6, 7, 2019-09 and 2020-12")
    return _DRAFTS[named[1]]


def _check(root: Schema, draft: Any) -> None:
    """Raise Invalid unless all that the schema holds or refers to is valid, and lies within it."""
    _check_keywords(root, draft)
    rules = specification_with(draft.META_SCHEMA["$schema"])
    resolver = Registry().resolver_with_root(rules.create_resource(root))
    same_value: dict[int, list[int]] = {}  # For each subschema, those that it applies to the very value that it has.
    added: dict[int, int] = {}
    room = SPARE_VALUES + len(json.dumps(root, ensure_ascii=False))
    nested_ids, references = [], []

    def visit(node: Any, *, checked: bool) -> int:
        """Return how many values it gains when its references are written out."""
        if not isinstance(node, dict) or id(node) in added:
            return added.get(id(node), 0)
        added[id(node)] = 0
        if not checked:  # A reference may lead to a place that no keyword covers.
            _check_keywords(node, draft)
        if "$schema" in node and _draft(node) is not draft:
            raise Invalid("a part of it names another $schema than the whole")
        if node is not root and rules.id_of(node):
            nested_ids.append(rules.id_of(node))
        _check_patterns(node)
        links = [node[keyword] for keyword in _REFERENCES if keyword in node]
        references.extend(links)
        targets = [_resolve(resolver, link) for link in links]
        same_value[id(node)] = [id(each) for each in (*targets, *_applied_in_place(node))]
        gain = sum(_count(target) * (target is not root) + visit(target, checked=False) for target in targets)
        for part in {id(part): part for part in (*rules.subresources_of(node), *_applied_in_place(node))}.values():
            if (gain := gain + visit(part, checked=True)) > room:
                break
        if gain > room:
            raise Invalid(f"it is too large: writing out its references adds more than {room:,} values")
        added[id(node)] = gain
        return gain

    visit(root, checked=True)
    if nested_ids and references:
        raise Invalid(f"the nested $id {_short(repr(nested_ids[0]))} would change what its references mean")
    try:
        TopologicalSorter(same_value).prepare()
    except CycleError:
        raise Invalid("its references run in a circle without entering a property or an item") from None


def _count(value: Any) -> int:
    return 1 + sum(map(_count, value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()))


def _check_keywords(schema: Schema, draft: Any) -> None:
    if error := best_match(draft(draft.META_SCHEMA, registry=Registry()).iter_errors(schema)):
        raise Invalid(_describe(error))


def _resolve(resolver: Any, link: Any) -> Any:
    if not isinstance(link, str) or not link.startswith("#"):
        raise Invalid(f"the reference {_short(repr(link))} is remote, and only those that start with # are followed")
    with suppress(Unresolvable, ValueError, TypeError):
        if isinstance(target := resolver.lookup(link).contents, dict | bool):
            return target
    raise Invalid(f"the reference {_short(repr(link))} points to no schema")


def _applied_in_place(node: Schema) -> Iterator[Any]:
    for value in (node[keyword] for keyword in _SAME_VALUE if keyword in node):
        yield from value if isinstance(value, list) else [value]
    for keyword in ("dependentSchemas", "dependencies"):
        if isinstance(node.get(keyword), dict):
            yield from node[keyword].values()


def _check_patterns(node: Schema) -> None:
    """jsonschema matches the names of properties with `re` itself."""
    patterns: list[tuple[Any, str]] = [(re.compile, pattern) for pattern in node.get("patternProperties", ())]
    for build, pattern in patterns + ([(_compile, node["pattern"])] if "pattern" in node else []):
        try:
            build(pattern)
        except (re.error, regex.error, OverflowError) as error:
            raise Invalid(f"the pattern {_short(repr(pattern))} is not valid: {error}") from None
    with suppress(re.error, OverflowError):
        re.compile(
            node.get("pattern", "")
        )  # The worker will, to see whether providers can read it, with no time limit.


def _compile(pattern: str) -> regex.Pattern[str]:
    """`regex` reads JavaScript's `\\p{L}` and `(?<name>)`. There, `$` does not match before a final newline."""
    return regex.compile(re.sub(r"\\.|\[(?:\\.|[^\]\\])*\]|(\$)", lambda at: r"\Z" if at[1] else at[0], pattern))


def _pattern(validator: Validator, pattern: str, value: Any, schema: Schema) -> Iterator[ValidationError]:
    if isinstance(value, str) and not _compile(pattern).search(value):
        yield ValidationError(f"{value!r} does not match {pattern!r}")


def _multiple_of(validator: Validator, step: float, value: Any, schema: Schema) -> Iterator[ValidationError]:
    """In binary floating point, 19.99 is no multiple of 0.01."""
    if validator.is_type(value, "number") and Fraction(str(value)) % Fraction(str(step)):
        yield ValidationError(f"{value!r} is not a multiple of {step}")


def _unique_items(validator: Validator, wanted: bool, value: Any, schema: Schema) -> Iterator[ValidationError]:
    """jsonschema compares every object with every other."""
    if wanted and isinstance(value, list) and len(set(map(_hashable, value))) < len(value):
        yield ValidationError(f"{value!r} has non-unique elements")


def _hashable(value: Any) -> object:
    if isinstance(value, dict):
        return frozenset((name, _hashable(item)) for name, item in value.items())
    return tuple(map(_hashable, value)) if isinstance(value, list) else (isinstance(value, bool), value)


def _describe(error: ValidationError) -> str:
    place = ".".join(map(str, error.absolute_path))
    return f"{_short(place)}: " * bool(place) + _short(error.message)


def _short(text: str) -> str:
    """A message starts with the value, and ends with what is wrong with it."""
    return text if len(text) <= 300 else f"{text[:120]} … {text[-180:]}"


if __name__ == "__main__":
    main()
