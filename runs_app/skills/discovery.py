"""Finding the files of a workspace that instruct an agent: AGENTS.md and SKILL.md.

Contents and file sets never change, so each answer is cached by their ids.
"""

import codecs
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache

from runs_app.models.skills import LONGEST_DESCRIPTION, LONGEST_NAME
from runs_app.skills import skill_md
from sessions_app import blobs, ignoring
from sessions_app.files import File, listings
from sessions_app.text import clean, decode

RULES_FILE = "AGENTS.md"
SKILL_FILE = "SKILL.md"
READ_BYTES = 256 * 2**10
MOST_SKILLS = 200
USUAL_FOLDERS = (".agents/skills/", ".claude/skills/")

_ENDINGS = (RULES_FILE, SKILL_FILE, ".gitignore")

Listing = tuple[tuple[str, File], ...]


@dataclass(frozen=True)
class WorkspaceSkill:
    description: str
    path: str
    digest: str


@dataclass(frozen=True)
class Found:
    """`rules` has the digest of each nested AGENTS.md by its folder, with a slash. `skills` are by name."""

    rules: Mapping[str, str] = field(default_factory=dict)
    skills: Mapping[str, WorkspaceSkill] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()


def instructs(path: str) -> bool:
    """Whether a file at this path could join an agent's instructions."""
    return path.rpartition("/")[2] in (RULES_FILE, SKILL_FILE)


def may_have_any(file_set_id: str) -> bool:
    """Whether `find` could find something. It reads no content."""
    return bool(_relevant(file_set_id))


def find(file_set_id: str) -> Found:
    """Return the nested rules and the skills that are neither links, nor ignored, nor in a `.git`."""
    return _find(_relevant(file_set_id))


def read_text(digest: str) -> str | None:
    """Return a content's text, or only the start of a large one. None if it is binary."""
    data = next(blobs.stream(digest))
    if is_cut := len(data) > READ_BYTES:
        data = data[:READ_BYTES]
        with suppress(UnicodeDecodeError):  # With half a character at its end, UTF-8 would pass for Windows-1252.
            data = codecs.getincrementaldecoder("utf-8")().decode(data).encode()
    if (decoded := decode(data)) is None:
        return None
    return clean(decoded.text) + ("\n[truncated: the file goes on]" if is_cut else "")


@lru_cache(maxsize=512)
def _relevant(file_set_id: str) -> Listing:
    """The candidates, and the files that say which of them are ignored. Most changes leave all of these alone."""
    entries = listings.workspace_of(file_set_id).files
    paths = [path for path in entries if path.endswith(_ENDINGS)]
    if not any(instructs(path) and path != RULES_FILE for path in paths):
        return ()
    git = [path for path in entries if ".git/" in path and ("index" in path or path.endswith("/exclude"))]
    return tuple((path, entries[path]) for path in sorted({*paths, *git}))


@lru_cache(maxsize=64)
def _find(relevant: Listing) -> Found:
    ignored = ignoring.of(dict(relevant))
    visible = {path: file for path, file in relevant if instructs(path) and not (file.link or ignored.hides(path))}
    rules = {
        path.removesuffix(RULES_FILE): file.digest
        for path, file in visible.items()
        if path.endswith(f"/{RULES_FILE}") and file.size
    }
    paths = sorted((path for path in visible if path.endswith(SKILL_FILE)), key=_precedence)
    skills: dict[str, WorkspaceSkill] = {}
    warnings = []
    for path in paths[:MOST_SKILLS]:
        digest = visible[path].digest
        name, description, fault = _describe(digest)
        name = name or path.rpartition("/")[0].rpartition("/")[2]
        if not fault and not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
            fault = f"It needs a name of at most {LONGEST_NAME} characters, on one line."
        if not fault and skills.setdefault(name, WorkspaceSkill(description, path, digest)).digest != digest:
            fault = f"{skills[name].path} has the same name."
        if fault:
            warnings.append(f"The skill in {path} is left out. {fault}")
    if len(paths) > MOST_SKILLS:
        warnings.insert(
            0, f"The workspace has {len(paths):,} files named {SKILL_FILE}. {MOST_SKILLS} of them are read."
        )
    return Found(rules, skills, tuple(warnings))


def _precedence(path: str) -> tuple[bool, int, str]:
    return not path.startswith(USUAL_FOLDERS), path.count("/"), path


@lru_cache(maxsize=1024)
def _describe(digest: str) -> tuple[str, str, str]:
    """Return a SKILL.md's name, its description, and why it cannot be used."""
    if (text := read_text(digest)) is None:
        return "", "", "It is not text."
    try:
        document = skill_md.parse(text)
    except skill_md.Invalid as error:
        return "", "", str(error)
    description = document.description[:LONGEST_DESCRIPTION]
    return document.name[: LONGEST_NAME + 1], description, "" if description else "It has no description."
