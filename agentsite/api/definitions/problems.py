"""What keeps a document from being applied, and where in it each cause lies."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from django.core import exceptions as django
from rest_framework import exceptions as drf
from rest_framework.settings import api_settings

from agentsite.api.errors import LONGEST_CAUSE
from sessions_app.errors import Refusal
from sessions_app.text import clean, clip

Keys = tuple[str, ...]

_WHOLE = (django.NON_FIELD_ERRORS, api_settings.NON_FIELD_ERRORS_KEY)


@dataclass(frozen=True)
class Problem:
    """`denied` says that the caller lacks a right."""

    keys: Keys
    cause: str
    denied: bool = False

    @property
    def pointer(self) -> str:
        """Its place, as a JSON Pointer."""
        return clean("".join(f"/{key[:200].replace('~', '~0').replace('/', '~1')}" for key in self.keys))


class Problems(Exception):
    def __init__(self, found: Sequence[Problem]) -> None:
        super().__init__()
        self.found = list(found)


@contextmanager
def located(value: Any, *keys: str) -> Iterator[None]:
    """Raise whatever refuses `value`, which lies at these keys, as Problems."""
    try:
        yield
    except Problems as error:
        found = error.found
    except django.ValidationError as error:
        found = list(_flattened(error.message_dict if hasattr(error, "error_dict") else error.messages))
    except drf.ValidationError as error:
        found = list(_flattened(error.detail))
    except (django.PermissionDenied, drf.PermissionDenied) as error:
        found = [Problem((), str(error), denied=True)]
    except Refusal as error:
        found = [Problem((), error.message)]
    else:
        return
    narrowed = [_narrowed(problem, value) for problem in found]
    raise Problems([replace(problem, keys=(*keys, *problem.keys)) for problem in narrowed])


def _flattened(detail: Any, keys: Keys = ()) -> Iterator[Problem]:
    if isinstance(detail, dict):
        for name, inner in detail.items():
            yield from _flattened(inner, keys if name in _WHOLE else (*keys, str(name)))
    elif isinstance(detail, list):
        for inner in detail:
            yield from _flattened(inner, keys)
    else:
        yield Problem(keys, clean(clip(str(detail), LONGEST_CAUSE)))


def _narrowed(problem: Problem, value: Any) -> Problem:
    """Point at the member of a field that the cause names, as those of a budget, of variables and of checks do."""
    members = value.get(problem.keys[0]) if isinstance(value, dict) and len(problem.keys) == 1 else None
    if isinstance(members, dict):
        if (found := re.match(r"(\S+): ", problem.cause)) and found[1] in members:
            return Problem((*problem.keys, found[1]), problem.cause[found.end() :])
        if (found := re.match(r"The value of (\S+) ", problem.cause)) and found[1] in members:
            return Problem((*problem.keys, found[1]), problem.cause)
    if problem.keys == ("checks",) and (found := re.match(r"Check (\d+): ", problem.cause)):
        return Problem(("checks", str(int(found[1]) - 1)), problem.cause[found.end() :])
    return problem
