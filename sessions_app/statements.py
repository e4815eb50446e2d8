"""The statements of every turn, compiled once. The ORM spends far longer on building one than a database on running it.

The queries are still written with the ORM. This module alone leans on its compiler, which is why Django is held to
one feature release.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property
from typing import Any, Generic, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Field, Model, QuerySet
from django.db.models.query import get_related_populators

R = TypeVar("R")

_MARKER = 1_987_654_321


class Prepared(Generic[R]):
    """A query for rows or for `values_list` tuples. `build` gets stand-ins for its arguments, of the given types."""

    def __init__(self, build: Callable[..., QuerySet[Any, R]], *kinds: type[str] | type[int]) -> None:
        self._build = build
        self._markers = [kind(_MARKER + place) for place, kind in enumerate(kinds)]

    def all(self, *arguments: str | int) -> list[R]:
        sql, constants, converters, make = self._compiled
        given = dict(zip(self._markers, arguments, strict=True))
        connection = connections[DEFAULT_DB_ALIAS]
        with connection.cursor() as cursor:
            cursor.execute(sql, [given.get(constant, constant) for constant in constants])
            rows = [list(row) for row in cursor.fetchall()]
        for place, (functions, column) in converters.items():
            for row in rows:
                for convert in functions:
                    row[place] = convert(row[place], column, connection)
        return [make(row) for row in rows]

    def first(self, *arguments: str | int) -> R | None:
        return next(iter(self.all(*arguments)), None)

    @cached_property
    def _compiled(self) -> tuple[str, Sequence[Any], dict[int, Any], Callable[[list[Any]], Any]]:
        query: Any = self._build(*self._markers)
        compiler = query.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, constants = compiler.as_sql()
        converters = compiler.get_converters([column for column, *_ in compiler.select])
        return sql, constants, converters, tuple if query._fields else _maker(compiler)


def insert(rows: Sequence[Model]) -> None:
    """Store new rows of one table. A single row whose id the database gives learns that id."""
    if not rows:
        return
    connection, first = connections[DEFAULT_DB_ALIAS], rows[0]
    fields, head, placeholders = _insertion(type(first))
    returning = first.pk is None and len(rows) == 1 and connection.vendor != "sqlite"
    with connection.cursor() as cursor:
        for start in range(0, len(rows), 200):
            batch = rows[start : start + 200]
            values = [
                field.get_db_prep_save(getattr(row, field.attname), connection) for row in batch for field in fields
            ]
            cursor.execute(head + ", ".join([placeholders] * len(batch)) + " RETURNING id" * returning, values)
        if first.pk is None and len(rows) == 1:
            first.pk = cursor.fetchone()[0] if returning else cursor.lastrowid
    for row in rows:
        row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


def update(row: Model, changed: Mapping[str, Any]) -> None:
    """Set columns of one row, by the names of their attributes."""
    connection = connections[DEFAULT_DB_ALIAS]
    fields, sql = _update(type(row), tuple(changed))
    with connection.cursor() as cursor:
        cursor.execute(sql, [*(field.get_db_prep_save(changed[field.attname], connection) for field in fields), row.pk])


def _maker(compiler: Any) -> Callable[[list[Any]], Model]:
    table, places = compiler.klass_info["model"], compiler.klass_info["select_fields"]
    names = [compiler.select[place][0].target.attname for place in places]
    related = get_related_populators(compiler.klass_info, compiler.select, DEFAULT_DB_ALIAS)  # type: ignore[call-arg]

    def make(values: list[Any]) -> Model:
        row: Model = table.from_db(DEFAULT_DB_ALIAS, names, values[places[0] : places[-1] + 1])
        for populator in related:
            populator.populate(values, row)
        for name, place in compiler.annotation_col_map.items():
            setattr(row, name, values[place])
        return row

    return make


@cache
def _insertion(table: type[Model]) -> tuple[list["Field[Any, Any]"], str, str]:
    fields = [field for field in table._meta.concrete_fields if field is not table._meta.auto_field]
    head = f'INSERT INTO "{table._meta.db_table}" ({_columns(fields)}) VALUES '
    return fields, head, f"({', '.join(['%s'] * len(fields))})"


@cache
def _update(table: type[Model], names: Iterable[str]) -> tuple[list["Field[Any, Any]"], str]:
    fields = [field for field in table._meta.concrete_fields if field.attname in names]
    return fields, f'UPDATE "{table._meta.db_table}" SET {_columns(fields, " = %s")} WHERE id = %s'


def _columns(fields: list["Field[Any, Any]"], suffix: str = "") -> str:
    return ", ".join(f'"{field.column}"{suffix}' for field in fields)
