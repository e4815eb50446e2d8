"""Reading the files that `agentsite apply` is given."""

import os
import re
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from agentsite.client import yaml_format
from agentsite.client.site import Failure, Json
from agentsite.client.yaml_format import Keys, Place

# Each kind of definition, and its fields that hold secrets.
KINDS = {
    "models": ("api_key",),
    "tool_servers": ("env", "headers", "oauth_client_secret"),
    "environments": ("secrets",),
    "agents": (),
    "suites": (),
}

_VARIABLE = re.compile(r"\$\$\{|\$\{(?:([A-Za-z_]\w*)\})?", re.ASCII)


class DefinitionFiles:
    """Several files as one body for `POST definitions/`, with their instructions and secrets filled in."""

    def __init__(self, names: Iterable[str], variables: Mapping[str, str] = os.environ) -> None:
        """Raises Failure, with a line for each mistake."""
        self.definitions: dict[str, dict[str, Json]] = {}
        self._variables = variables
        self._places: dict[Keys, Place] = {}
        self._problems: list[str] = []
        for name in dict.fromkeys(names):
            try:
                for document, places in yaml_format.read(_read_text(name), name):
                    self._add(document, places)
            except Failure as failure:
                self._problems.append(str(failure))
        if self._problems:
            raise Failure("\n".join(self._problems))
        if not self.definitions:
            raise Failure("The files define nothing.")

    def explain(self, pointer: str, problem: str) -> str:
        """Put file and line to a problem that the site found at a JSON Pointer."""
        keys = tuple(key.replace("~1", "/").replace("~0", "~") for key in pointer.split("/")[1:])
        known = next((keys[:length] for length in range(len(keys), 0, -1) if keys[:length] in self._places), None)
        if known is None:
            return f"{pointer}: {problem}"
        return self._places[known].describe(keys, problem + (self._hint(keys, problem) if known == keys else ""))

    def _hint(self, keys: Keys, problem: str) -> str:
        """Say how to spell a value that YAML took for another type than its field has."""
        if (plain := self._places[keys].plain) is None:
            return ""
        if "boolean" in problem:
            return " Write true or false."
        with suppress(Failure):
            if re.search("string|be text", problem) and not isinstance(_value_of(plain), str | None):
                return " Put it in quotes."
        return ""

    def _add(self, document: Any, places: dict[Keys, Place]) -> None:
        if not isinstance(document, dict | None):
            raise Failure(places[()].describe((), f"Give a mapping with some of: {', '.join(KINDS)}."))
        for kind, entries in (document or {}).items():
            if kind not in KINDS:
                self._report(places, (kind,), f"Unknown key. The keys are: {', '.join(KINDS)}.")
            elif not isinstance(entries, dict | None):
                self._report(places, (kind,), "Map each name to its fields.")
            else:
                for name, fields in (entries or {}).items():
                    self._add_entry((kind, name), {} if fields is None else fields, places)
        self._places = places | self._places

    def _add_entry(self, keys: tuple[str, str], fields: Any, places: dict[Keys, Place]) -> None:
        kind, name = keys
        if first := self._places.get(keys):
            self._report(places, keys, f"It is already defined at {first.file}:{first.line}.")
        elif not isinstance(fields, dict):
            self._report(places, keys, "Give a mapping of its fields.")
        else:
            for field in KINDS[kind]:
                if field in fields:
                    fields[field] = self._secret(fields[field], (*keys, field), places)
            if kind == "agents" and "instructions_file" in fields:
                self._include_instructions(fields, keys, places)
            self.definitions.setdefault(kind, {})[name] = fields

    def _include_instructions(self, fields: Json, agent: Keys, places: dict[Keys, Place]) -> None:
        keys, name = (*agent, "instructions_file"), fields.pop("instructions_file")
        if "instructions" in fields:
            self._report(places, keys, "Give either this or instructions.")
        elif not (isinstance(name, str) and name.isprintable() and name):
            self._report(places, keys, "Give a file's path, starting at this file's folder.")
        else:
            places[*agent, "instructions"] = places[keys]
            try:
                fields["instructions"] = _read_text(Path(places[keys].file).parent / name)
            except Failure as failure:
                self._report(places, keys, str(failure))

    def _secret(self, value: Any, keys: Keys, places: dict[Keys, Place]) -> Any:
        """Fill in variables. An empty one, which is what CI gives for a secret that it withholds, removes nothing."""

        def replace(match: re.Match[str]) -> str:
            if match[0] == "$${":
                return "${"
            if not match[1]:
                self._report(places, keys, "Write a variable as ${NAME}, and a literal ${ as $${.")
            elif not (found := self._variables.get(match[1])):
                self._report(places, keys, f"The variable {match[1]} is {'not set' if found is None else 'empty'}.")
            elif re.search("[\ud800-\udfff]", found):
                self._report(places, keys, f"The variable {match[1]} is not text in UTF-8.")
            else:
                return found
            return ""

        if places[keys].plain == "":
            self._report(places, keys, "It has no value. Leave it out to keep the secret, or write null to remove it.")
        if isinstance(value, dict):
            return {name: self._secret(inner, (*keys, name), places) for name, inner in value.items()}
        return _VARIABLE.sub(replace, value) if isinstance(value, str) else value

    def _report(self, places: dict[Keys, Place], keys: Keys, problem: str) -> None:
        self._problems.append(places[keys].describe(keys, problem))


def _value_of(plain: str) -> Any:
    return next((value for value, _ in yaml_format.read(plain, "")), None)


def _read_text(path: str | Path) -> str:
    """Read a file, or with "-" standard input. Line ends become LF, so a checkout on Windows makes no new version."""
    try:
        with open(sys.stdin.fileno() if path == "-" else path, encoding="utf-8-sig", closefd=path != "-") as file:
            return file.read()
    except OSError as error:
        raise Failure(f"{path}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise Failure(f"{path}:{line}: This is not text in UTF-8. Save the file in that encoding.") from None
