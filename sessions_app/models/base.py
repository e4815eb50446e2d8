"""What the tables of both apps have in common."""

from collections.abc import Collection
from functools import cache
from typing import Any, Self, TypedDict, TypeVar

from django.db import models
from django.db.backends.base.base import BaseDatabaseWrapper

from sessions_app import ids
from sessions_app.db import statements

# A pointer that is only ever followed forwards, to a row that outlives it. It needs no index, and without one
# a constraint would scan the table for each deleted row.
POINTER: dict[str, Any] = {"related_name": "+", "db_index": False, "db_constraint": False}


_Set = TypeVar("_Set")
_Get = TypeVar("_Get")


class IdField(models.CharField[_Set, _Get]):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        kwargs["max_length"] = ids.LENGTH
        super().__init__(*args, **kwargs)

    def db_type(self, connection: BaseDatabaseWrapper) -> str:
        # Spelled "varchar", every key would get a second index on PostgreSQL, for LIKE.
        return f"character varying({ids.LENGTH})"


class Row(models.Model):
    """A row with an opaque id, which can save just the fields that were assigned since it was read."""

    id = IdField(primary_key=True, default=ids.new_id, editable=False)
    _saved: dict[str, Any]

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return str(self.id)

    def save(self, **options: Any) -> None:
        super().save(**options)
        self.mark_saved()

    @classmethod
    def from_db(cls, db: str | None, field_names: Collection[str], values: Collection[Any], **options: Any) -> Self:
        row = super().from_db(db, field_names, values, **options)
        row.mark_saved()
        return row

    def insert(self) -> Self:
        statements.insert([self])
        self.mark_saved()
        return self

    def mark_saved(self) -> None:
        self._saved = self.__dict__.copy()
        self._saved.pop("_saved", None)

    def save_changes(self) -> Collection[str]:
        """Write what changed and return its names. A JSON value counts only if it was replaced."""
        now, before = self.__dict__, self._saved
        changed = {name: now[name] for name in _names(type(self)) if name in now and now[name] != before.get(name, ...)}
        if changed:
            statements.update(self, changed)
            before.update(changed)
        return changed.keys()


@cache
def _names(table: type[Row]) -> list[str]:
    return [field.attname for field in table._meta.concrete_fields]


class Usage(TypedDict):
    input_tokens: int
    output_tokens: int
    cost: float | None


class Metered(Row):
    input_tokens = models.PositiveBigIntegerField(default=0)
    output_tokens = models.PositiveBigIntegerField(default=0)
    cost = models.FloatField(null=True, default=0.0, help_text="USD; empty once any part of it had no price.")

    class Meta:
        abstract = True

    @property
    def usage(self) -> Usage:
        return {"input_tokens": self.input_tokens, "output_tokens": self.output_tokens, "cost": self.cost}

    def charge(self, input_tokens: int, output_tokens: int, cost: float | None) -> None:
        self.input_tokens += input_tokens
        self.output_tokens += output_tokens
        self.cost = None if cost is None or self.cost is None else self.cost + cost
