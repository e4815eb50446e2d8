"""Noticing a model that gets nowhere."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from typing import Any

from runs_app.loop.failures import AgentStuck

MAX_INVALID_TURNS = 3
WARN_AT = 3
STOP_AT = 6


def fingerprint(name: str, arguments: Any, result: str) -> str:
    return hashlib.blake2b(json.dumps([name, arguments, result], sort_keys=True).encode(), digest_size=8).hexdigest()


def count_repeats(streaks: Mapping[str, int], fingerprints: Iterable[str]) -> dict[str, int]:
    """For each call of the latest turn: in how many turns in a row it was made and gave this result."""
    return {mark: streaks.get(mark, 0) + 1 for mark in fingerprints if mark}


def check(invalid_turns: int, streaks: Mapping[str, int]) -> None:
    if invalid_turns >= MAX_INVALID_TURNS:
        raise AgentStuck(f"{invalid_turns} turns in a row were empty or held only invalid calls.")
    if STOP_AT in streaks.values():
        raise AgentStuck(f"One call gave the same result {STOP_AT} times in a row.")


def warning(streaks: Mapping[str, int]) -> str:
    if WARN_AT not in streaks.values():
        return ""
    return (
        f"Warning: you have repeated the same tool call {WARN_AT} times, with the same result. Try a different "
        f"approach, or say what blocks you. The run is stopped if it comes to {STOP_AT}."
    )
