"""Pages of a list, without counting it."""

from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.http import QueryDict


@dataclass(frozen=True)
class Page:
    """One page of rows. `newer` and `older` are page numbers, or 0 where there is no such page."""

    rows: list[Any]
    newer: int
    older: int


def page_of(rows: QuerySet[Any], query: QueryDict, size: int) -> Page:
    number = _number(query)
    found = list(rows[(number - 1) * size : reach(query, size)])
    return Page(found[:size], number - 1, number + 1 if len(found) > size else 0)


def reach(query: QueryDict, size: int) -> int:
    """How far into the list `page_of` looks."""
    return _number(query) * size + 1


def _number(query: QueryDict) -> int:
    asked = query.get("page", "")
    return max(1, int(asked)) if asked.isdecimal() and len(asked) < 7 else 1
