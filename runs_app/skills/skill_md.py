"""Reading and writing SKILL.md: front matter in YAML, and then instructions in Markdown."""

import json
import re
import textwrap
from dataclasses import dataclass
from typing import Any

from sessions_app.text import clean

LONGEST_FRONT_MATTER = 16_000
DEEPEST = 20

_PARTS = re.compile(r"\s*+---[ \t]*+\n(.*?)^(?:---|\.\.\.)[ \t]*+$", re.DOTALL | re.MULTILINE)
_PLAIN_VALUE = re.compile(r"^(name|description):[ \t]++([^\s\"'|>&*!].*+(?:\n[ \t]++\S.*+)*+)", re.MULTILINE)
_KEYS = ("name", "description")


class Invalid(ValueError):
    """The text is no SKILL.md. The message is a sentence about "it"."""


@dataclass(frozen=True)
class Document:
    """`front_matter` is the YAML of all keys but the name and the description, as it was written."""

    name: str
    description: str
    body: str
    front_matter: str = ""


def parse(text: str) -> Document:
    """Raises Invalid. A name or a description that is missing is empty."""
    import yaml  # noqa: PLC0415 - many processes never meet a skill

    text = clean(text).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if (parts := _PARTS.match(text)) is None:
        raise Invalid("It does not start with front matter between two lines of ---.")
    if len(front := parts[1]) > LONGEST_FRONT_MATTER:
        raise Invalid(f"Its front matter has more than {LONGEST_FRONT_MATTER:,} characters.")
    try:
        values, others = _read_keys(front)
    except yaml.YAMLError as error:
        try:  # Many published skills have "description: Use when: ...", which is no YAML without quotes.
            values, others = _read_keys(_PLAIN_VALUE.sub(_quoted, front))
        except yaml.YAMLError:
            mark = getattr(error, "problem_mark", None)
            where = f" in line {text.count(chr(10), 0, parts.start(1)) + mark.line + 1}" if mark else ""
            problem = getattr(error, "problem", None) or "a character is not allowed"
            raise Invalid(f"Its front matter is not YAML: {problem}{where}.") from None
    name, description = (clean(values.get(key, "")).strip() for key in _KEYS)
    return Document(name, description, text[parts.end() :].strip("\n").rstrip(), others)


def render(document: Document) -> str:
    import yaml  # noqa: PLC0415

    named = {"name": document.name, "description": document.description}
    front = yaml.safe_dump(named, allow_unicode=True, sort_keys=False, width=2**30)
    others = document.front_matter and f"{document.front_matter}\n"
    return f"---\n{front}{others}---\n\n{document.body}\n"


def reads_back(document: Document) -> bool:
    """Whether `render` keeps all of it. Rare forms of YAML do not survive having two keys taken out."""
    try:
        return parse(render(document)) == document
    except Invalid:
        return False


def _quoted(match: re.Match[str]) -> str:
    return f"{match[1]}: {json.dumps(' '.join(match[2].split()), ensure_ascii=False)}"


def _read_keys(front: str) -> tuple[dict[str, str], str]:
    """Return the name and the description, and the text of the other keys.

    It reads the parser's events and builds nothing, so an alias bomb costs no more than its length.
    """
    import yaml  # noqa: PLC0415

    nodes: list[tuple[str | None, int]] = []  # Keys and values in turn: their text if they are scalars, and start.
    anchors: dict[str, str] = {}
    depth, is_flow = 0, False
    event: Any
    for event in yaml.parse(front, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
        if isinstance(event, yaml.NodeEvent):
            node: Any = event
            text = anchors.get(node.anchor) if isinstance(event, yaml.AliasEvent) else getattr(event, "value", None)
            if text is not None and node.anchor:
                anchors[node.anchor] = text
            if depth == 1:
                nodes.append((text, node.start_mark.index))
            elif depth == 0:
                if not isinstance(event, yaml.MappingStartEvent):
                    raise Invalid("Its front matter must be keys with values.")
                is_flow = bool(event.flow_style)
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > DEEPEST:
            raise Invalid(f"Its front matter is nested deeper than {DEEPEST} levels.")
    values, others = {}, []
    starts = [start if is_flow else front.rfind("\n", 0, start) + 1 for _, start in nodes[::2]]
    ends = [*starts[1:], front.rfind("}") if is_flow else len(front)]
    for (key, _), (value, _), start, end in zip(nodes[::2], nodes[1::2], starts, ends, strict=False):
        if key not in _KEYS:
            others.append(front[start:end].rstrip(", \n") + "\n" if is_flow else front[start:end])
        elif value is None:
            raise Invalid(f"Its {key} must be text.")
        else:
            values[str(key)] = value
    return values, textwrap.dedent("".join(others)).rstrip()
