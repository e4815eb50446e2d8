"""The checks of a case: what each kind takes, and the verdicts of those that need only the ended run."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import regex
from django.core.exceptions import ValidationError

from runs_app.builtin_tools.control import DONE
from runs_app.builtin_tools.finding import repeats_too_often
from runs_app.models import LanguageModel
from sessions_app.text import clean_json

Check = dict[str, Any]

FIELDS = {
    "contains": ("text",),
    "not_contains": ("text",),
    "matches": ("pattern",),
    "calls": ("tool", "arguments"),
    "never_calls": ("tool", "arguments"),
    "same_calls": (),
    "command": ("command",),
    "judge": ("rubric", "model"),
}
SAME_CALLS: Check = {"type": "same_calls"}
MOST = 50
LONGEST = 20_000  # Of one check, as JSON.
LONGEST_PATTERN = 2000
MATCH_SECONDS = 2.0

_WORDS = {
    "contains": "The answer contains “{text}”",
    "not_contains": "The answer does not contain “{text}”",
    "matches": "The answer matches {pattern}",
    "calls": "It calls {tool}",
    "never_calls": "It never calls {tool}",
    "same_calls": "It makes the calls of the original run",
    "command": "This command exits 0: {command}",
    "judge": "The model {model} judges: {rubric}",
}


class Call(NamedTuple):
    """`arguments` are the model's raw text if that is no JSON object."""

    tool: str
    arguments: Any

    def __str__(self) -> str:
        return f"{_short(self.tool)}({_short(json.dumps(self.arguments, ensure_ascii=False))})"


@dataclass(frozen=True)
class Transcript:
    """What a run did. `calls` are its own, `all_calls` also its subagents', and `original_calls` its case's."""

    input: str = ""
    output: str = ""
    calls: Sequence[Call] = ()
    all_calls: Sequence[Call] = ()
    original_calls: Sequence[Call] = ()


class Verdict(NamedTuple):
    """`passed` is None if the check could not be made."""

    passed: bool | None
    reason: str
    judged_by: str = ""

    def of(self, check: Check) -> Check:
        """Return the check with its verdict, as a result stores it."""
        label = {"judged_by": self.judged_by} if self.judged_by else {}
        return check | {"passed": self.passed, "reason": self.reason} | label


def validate(checks: Any, *, has_run: bool = True) -> list[Check]:
    """Return the checks as they are stored. Raises ValidationError, which names the first bad one."""
    if not isinstance(checks, list) or len(checks) > MOST:
        example = '[{"type": "contains", "text": "refund"}]'
        raise ValidationError({"checks": f"Give a list of at most {MOST} checks, such as {example}."})
    valid = []
    for number, check in enumerate(checks, 1):
        try:
            valid.append(_validated(clean_json(check), has_run))
        except ValueError as error:
            raise ValidationError({"checks": f"Check {number}: {error}"}) from None
    return valid


def describe(check: Check) -> str:
    arguments = f" with {json.dumps(check['arguments'], ensure_ascii=False)}" if check.get("arguments") else ""
    return _WORDS[check["type"]].format_map(check) + arguments


def decide(check: Check, run: Transcript) -> Verdict:
    """Give the verdict of any check but a command or a judge. One of `matches` may take MATCH_SECONDS."""
    match check["type"]:
        case "contains" | "not_contains" as kind:
            found = check["text"] in run.output
            reason = f"The answer {'contains' if found else 'does not contain'} “{_short(check['text'])}”."
            return Verdict(found == (kind == "contains"), reason)
        case "matches":
            return _matches(check["pattern"], run.output)
        case "calls" | "never_calls" as kind:
            found, reason = _find_call(check, run.all_calls)
            return Verdict(found == (kind == "calls"), reason)
    return _same_calls(run.original_calls, run.calls)


def _validated(check: Any, has_run: bool) -> Check:
    if not isinstance(check, dict) or not isinstance(kind := check.get("type"), str) or kind not in FIELDS:
        raise ValueError(f"give an object whose type is one of {', '.join(FIELDS)}.")
    if unknown := [name for name in check if name not in ("type", *FIELDS[kind])]:
        takes = " and ".join(FIELDS[kind]) or "nothing"
        raise ValueError(f"{kind} has no field {_short(unknown[0])!r}. It takes {takes}.")
    if len(json.dumps(check, ensure_ascii=False)) > LONGEST:
        raise ValueError(f"as JSON it may be {LONGEST:,} characters long.")
    for name in FIELDS[kind]:
        if name == "arguments":
            if not isinstance(check.get(name, {}), dict):
                raise ValueError("give the arguments as an object.")
        elif not isinstance(check.get(name), str) or not check[name].strip():
            raise ValueError(f"{kind} needs a {name}, as a string that is not empty.")
    if kind == "same_calls" and not has_run:
        raise ValueError("same_calls needs an original run, and a typed case has none.")
    if kind == "matches":
        _require_pattern(check["pattern"])
    if kind == "judge" and not LanguageModel.objects.filter(name=check["model"]).exists():
        raise ValueError(f"there is no model named {_short(check['model'])!r}.")
    return check


def _require_pattern(pattern: str) -> None:
    if len(pattern) > LONGEST_PATTERN:
        raise ValueError(f"a pattern may be {LONGEST_PATTERN:,} characters long.")
    if regex.search(r"\(\?[\w-]*x", pattern):  # Its comments and spaces could hide a count.
        raise ValueError("write the pattern without the flag x.")
    if repeats_too_often(pattern):
        raise ValueError("the pattern's counted repeats are too large. Use + or * for some of them.")
    try:
        regex.compile(pattern, cache_pattern=False)
    except (regex.error, RecursionError) as error:
        raise ValueError(f"that is not a regular expression: {error}.") from None


def _matches(pattern: str, output: str) -> Verdict:
    """Unlike `re`, `regex` can give up, and lets other threads run meanwhile."""
    try:
        found = regex.search(pattern, output, timeout=MATCH_SECONDS, concurrent=True)
    except (TimeoutError, MemoryError):
        return Verdict(None, f"The pattern gave no answer within {MATCH_SECONDS:g} s. Simplify it.")
    if found:
        return Verdict(True, f"The answer matches, with “{_short(found[0])}”.")
    return Verdict(False, "The answer does not match the pattern.")


def _find_call(check: Check, calls: Sequence[Call]) -> tuple[bool, str]:
    named = [call for call in calls if call.tool == check["tool"]]
    for call in named:
        if not check.get("arguments") or _includes(call.arguments, check["arguments"]):
            return True, f"It called {call}."
    if named:
        return False, f"It called that tool only with other arguments: {_listed(named)}."
    return False, f"It did not call {_short(check['tool'])}."


def _includes(given: Any, wanted: Any) -> bool:
    """Whether the value is the wanted one. An object may have further keys, at any depth."""
    if isinstance(given, dict) and isinstance(wanted, dict):
        return all(name in given and _includes(given[name], value) for name, value in wanted.items())
    return _canonical(given) == _canonical(wanted)


def _same_calls(original: Sequence[Call], made: Sequence[Call]) -> Verdict:
    """Their order does not count, and neither does `done`, whose argument is the answer's wording."""
    missing, added = _without(original, made), _without(made, original)
    if not (missing or added):
        return Verdict(True, "It made the same calls as the original run.")
    faults = [f"It left out {_listed(missing)}."] * bool(missing) + [f"It added {_listed(added)}."] * bool(added)
    return Verdict(False, " ".join(faults))


def _without(calls: Sequence[Call], others: Sequence[Call]) -> list[Call]:
    unmatched, left = Counter(map(_canonical, others)), []
    for call in calls:
        unmatched[key := _canonical(call)] -= 1
        if unmatched[key] < 0 and call.tool != DONE:
            left.append(call)
    return left


def _canonical(value: Any) -> str:
    """Spell JSON so that 1.0 is 1, and true is not."""
    plain = json.loads(json.dumps(value), parse_float=lambda text: int(n) if (n := float(text)).is_integer() else n)
    return json.dumps(plain, sort_keys=True)


def _listed(calls: Sequence[Call]) -> str:
    return ", ".join(map(str, calls[:3])) + (f" and {len(calls) - 3} more" if len(calls) > 3 else "")


def _short(text: str) -> str:
    return text if len(text) <= 200 else f"{text[:199]}…"
