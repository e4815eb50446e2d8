"""YAML as definitions use it: JSON's types alone, with the place of every value."""

import math
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

from agentsite.client.site import Failure

Keys = tuple[str, ...]

MOST_VALUES = 2_000_000  # Aliases can make a small file stand for billions.
MOST_LEVELS = 100

_TAG = "tag:yaml.org,2002:"
# YAML 1.1 would also take `no` for false, `010` for 8, `1:30` for 90 and `2026-01-31` for a date.
# An exponent needs its sign: PyYAML saves text such as `12e45` without quotes.
_PLAIN_SCALARS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9][0-9]*)",
    "float": r"[-+]?(\.[0-9]+|(0|[1-9][0-9]*)(\.[0-9]*)?)([eE][-+][0-9]+)?",
    "merge": r"<<",
}
_NEEDS_ESCAPES = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


@dataclass(frozen=True)
class Place:
    """Where a value is written. `plain` is its spelling, if it is a scalar without quotes."""

    file: str
    line: int
    plain: str | None = field(default=None, repr=False)

    def describe(self, keys: Keys, problem: str) -> str:
        """A key below a definition is cut where a mistake, such as `KEY=value`, may have joined a secret to it."""
        path = ".".join([*keys[:2], *(re.sub(r"(?s)([:=\s]).+", r"\1…", key) for key in keys[2:])])
        return ": ".join(filter(None, (f"{self.file}:{self.line}", path, problem)))


def read(text: str, file: str) -> Iterator[tuple[Any, dict[Keys, Place]]]:
    """Yield each document's value, and the places of all that is in it. An error quotes no line: it may be secret."""
    try:
        for node in yaml.compose_all(text, _Loader):
            builder = _Builder(file)
            yield builder.build(node, (), node), builder.places
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        start = f" ({error.context} from line {error.context_mark.line + 1})" if error.context_mark else ""
        problem = re.sub(r"(undefined (alias|tag handle)) .*", r"\1", str(error.problem))
        raise Failure(f"{file}:{line}: This is not valid YAML: {problem}{start}.") from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise Failure(f"{file}:{line}: YAML takes U+{error.character:04X} only as an escape in quotes.") from None
    except RecursionError:
        raise Failure(f"{file}: It is nested too deeply.") from None


def write(value: Any) -> str:
    """Return YAML that keeps the order of keys, folds no line, and has text of several lines as a block."""
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=sys.maxsize)


class _Builder:
    """Turns one document's nodes into values."""

    def __init__(self, file: str) -> None:
        self.places: dict[Keys, Place] = {}
        self._file, self._count = file, 0

    def build(self, node: yaml.Node, keys: Keys, start: yaml.Node) -> Any:
        """`start` is the node on whose line the value is said to be: its key, if it has one."""
        plain = node.value if isinstance(node, yaml.ScalarNode) and not node.style else None
        self.places[keys] = Place(self._file, start.start_mark.line + 1, plain)
        if len(keys) > MOST_LEVELS:
            raise self._fault(start, keys[:3], "It is nested too deeply, or contains itself.")
        match node, node.tag.removeprefix(_TAG):
            case yaml.MappingNode(), "map":
                pairs = self._pairs(node, keys).items()
                return {name: self.build(value, (*keys, name), key) for name, (key, value) in pairs}
            case yaml.SequenceNode(), "seq":
                self._spend(node, keys)
                return [self.build(item, (*keys, str(index)), item) for index, item in enumerate(node.value)]
            case yaml.ScalarNode(), "str" | "merge":
                return self._text(node, keys)
            case yaml.ScalarNode(), kind if kind in _PLAIN_SCALARS and re.fullmatch(_PLAIN_SCALARS[kind], node.value):
                return self._scalar(node, kind, keys)
        raise self._fault(node, keys, "Tags are not supported. Put text that starts with ! in quotes.")

    def _pairs(self, node: yaml.Node, keys: Keys) -> dict[str, tuple[yaml.Node, yaml.Node]]:
        """Return a mapping's nodes by key, with those that `<<` merges in. A key is always text."""
        self._spend(node, keys)
        own: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        merged: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise self._fault(key, keys, "A key must be text. Put a value that starts with { or [ in quotes.")
            if key.tag == f"{_TAG}merge":
                for other in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    if not isinstance(other, yaml.MappingNode):
                        raise self._fault(key, keys, "<< takes a mapping, or a list of them.")
                    merged = self._pairs(other, keys) | merged
            elif (name := self._text(key, keys)) in own:
                raise self._fault(key, (*keys, name), f"It is already on line {own[name][0].start_mark.line + 1}.")
            else:
                own[name] = key, value
        return merged | own

    def _text(self, node: yaml.Node, keys: Keys) -> str:
        """JSON, which is YAML too, spells an emoji as two escapes that PyYAML leaves apart."""
        try:
            return str(node.value.encode("utf-16", "surrogatepass").decode("utf-16"))
        except UnicodeError:
            raise self._fault(node, keys, "It has an escape for half a surrogate pair.") from None

    def _scalar(self, node: yaml.Node, kind: str, keys: Keys) -> bool | float | None:
        if kind in ("null", "bool"):
            return None if kind == "null" else bool(node.value.lower() == "true")
        if not math.isfinite(number := float(node.value)):
            raise self._fault(node, keys, "The number is too large. If it is text, put it in quotes.")
        return int(node.value) if kind == "int" else number

    def _spend(self, node: yaml.Node, keys: Keys) -> None:
        self._count += len(node.value)
        if self._count > MOST_VALUES:
            raise self._fault(node, keys[:3], f"With its aliases, the file has over {MOST_VALUES:,} values.")

    def _fault(self, node: yaml.Node, keys: Keys, problem: str) -> Failure:
        return Failure(Place(self._file, node.start_mark.line + 1).describe(keys, problem))


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers: dict[Any, Any] = {}


class _Dumper(yaml.SafeDumper):
    """Quotes the text that `_Loader` would take for something else, and the text that YAML 1.1 or 1.2 would."""

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def choose_scalar_style(self) -> str:
        """PyYAML alone would put a whole prompt on one line for one tab, or for a space at the end of a line."""
        assert isinstance(self.event, yaml.ScalarEvent)
        if _NEEDS_ESCAPES.search(text := self.event.value):
            return '"'
        if "\n" in text:
            return '"' if self.simple_key_context or text[0] == "\t" or text.isspace() else "|"
        return str(super().choose_scalar_style())


for _kind, _pattern in _PLAIN_SCALARS.items():
    for _class in (_Loader, _Dumper):
        _class.add_implicit_resolver(f"{_TAG}{_kind}", re.compile(rf"(?:{_pattern})\Z"), None)
_Dumper.add_implicit_resolver(f"{_TAG}float", re.compile(r"[-+]?[0-9.]+[eE][0-9]+\Z"), None)
