"""Compiles the statements of a turn once. The ORM spends far longer on building one than a database on running it.

Use it only within a turn's own transactions. The queries are still written with the ORM. This module alone leans on
its compiler, which is why Django is held to one feature release.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from functools import cache, cached_property, lru_cache, partial
from typing import Any, Generic, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Field, JSONField, Model, QuerySet
from django.db.models.base import ModelState

R = TypeVar("R")
Argument = str | int | datetime

_MARKER = 1_987_654_321
_STAND_INS: dict[type, Callable[[int], Argument]] = {
    str: str,
    int: int,
    datetime: partial(datetime.fromtimestamp, tz=UTC),
}
_PLAIN = frozenset({str, int, float, bool, type(None)})


class Prepared(Generic[R]):
    """A query for rows or for `values_list` tuples. `build` gets stand-ins for its arguments, of the given types."""

    def __init__(self, build: Callable[..., QuerySet[Any, R]], *kinds: type[Argument]) -> None:
        self._build = build
        self._markers = [_STAND_INS[kind](_MARKER + place) for place, kind in enumerate(kinds)]

    def all(self, *arguments: Argument) -> list[R]:
        sql, constants, converters, make = self._compiled
        connection = connections[DEFAULT_DB_ALIAS]
        given = dict(zip(_adapted(self._markers, connection), _adapted(arguments, connection), strict=True))
        cursor = _execute(connection, sql, [given.get(each, each) for each in constants])
        rows = [list(row) for row in cursor.fetchall()]
        for place, (functions, column) in converters.items():
            for row in rows:
                for convert in functions:
                    row[place] = convert(row[place], column, connection)
        return [make(row) for row in rows]

    def first(self, *arguments: Argument) -> R | None:
        return next(iter(self.all(*arguments)), None)

    def get(self, *arguments: Argument) -> R:
        """Raises the table's DoesNotExist."""
        if (row := self.first(*arguments)) is None:
            raise self._query.model.DoesNotExist
        return row

    @cached_property
    def _query(self) -> Any:
        return self._build(*self._markers)

    @cached_property
    def _compiled(self) -> tuple[str, Sequence[Any], dict[int, Any], Callable[[list[Any]], Any]]:
        compiler = self._query.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, constants = compiler.as_sql()
        self._require_bound(constants)
        converters = compiler.get_converters([column for column, *_ in compiler.select])
        if self._query._fields:
            return sql, constants, converters, tuple
        return sql, constants, converters, _maker(compiler.klass_info, compiler.select, compiler.annotation_col_map)

    def _require_bound(self, constants: Sequence[Any]) -> None:
        """Raise TypeError unless each argument reaches the statement unchanged, which `startswith`'s does not."""
        for place, marker in enumerate(_adapted(self._markers, connections[DEFAULT_DB_ALIAS])):
            changed = any(each != marker and str(marker) in str(each) for each in constants)
            if changed or marker not in constants:
                raise TypeError(f"Argument {place + 1} of a prepared query is unused, or changed by its lookup.")


def insert(rows: Sequence[Model]) -> None:
    """Store new rows of one table. A single row whose id the database gives learns that id."""
    if not rows:
        return
    connection, first = connections[DEFAULT_DB_ALIAS], rows[0]
    fields, head, placeholders = _insertion(type(first))
    returning = first.pk is None and len(rows) == 1 and connection.vendor != "sqlite"
    for start in range(0, len(rows), 200):
        batch = rows[start : start + 200]
        values = [value for row in batch for value in _stored(fields, row.__dict__, connection)]
        cursor = _execute(
            connection, head + ", ".join([placeholders] * len(batch)) + " RETURNING id" * returning, values
        )
    if first.pk is None and len(rows) == 1:
        first.pk = cursor.fetchone()[0] if returning else cursor.lastrowid
    for row in rows:
        row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


def update(row: Model, changed: Mapping[str, Any]) -> None:
    """Set columns of one row, by the names of their attributes."""
    connection = connections[DEFAULT_DB_ALIAS]
    fields, sql = _update(type(row), tuple(changed))
    _execute(connection, sql, [*_stored(fields, changed, connection), row.pk])


def follow(row: Model, name: str) -> Any:
    """What `getattr` gives for a foreign key."""
    field: Any = row._meta.get_field(name)
    if not field.is_cached(row) and (key := getattr(row, field.attname)) is not None:
        field.set_cached_value(row, _by_key(field.related_model, isinstance(key, str)).get(key))
    return getattr(row, name)


def _execute(connection: Any, sql: str, values: list[Any]) -> Any:
    """Returns the cursor. Within a transaction on SQLite, Django's own would take longer than the statement."""
    if connection.vendor == "sqlite" and connection.in_atomic_block and not _is_observed(connection):
        connection.validate_no_broken_transaction()
        with connection.wrap_database_errors:
            return connection.connection.execute(_with_question_marks(sql, len(values)), values)
    cursor = connection.cursor()
    cursor.execute(sql, values)
    return cursor


def _is_observed(connection: Any) -> bool:
    return bool(connection.force_debug_cursor or connection.execute_wrappers)


@lru_cache(maxsize=1024)
def _with_question_marks(sql: str, count: int) -> str:
    return sql % (("?",) * count)


@cache
def _by_key(table: type[Model], is_text: bool) -> Prepared[Model]:
    return Prepared(lambda key: table._base_manager.filter(pk=key), str if is_text else int)


def _adapted(values: Iterable[Argument], connection: Any) -> list[Any]:
    return [connection.ops.adapt_datetimefield_value(each) if isinstance(each, datetime) else each for each in values]


def _stored(fields: Iterable["Field[Any, Any]"], values: Mapping[str, Any], connection: Any) -> list[Any]:
    return [
        value
        if type(value := values[field.attname]) in _PLAIN and type(field) is not JSONField
        else field.get_db_prep_save(value, connection)
        for field in fields
    ]


def _maker(info: dict[str, Any], select: Sequence[Any], annotations: Mapping[str, int]) -> Callable[[list[Any]], Any]:
    """Rows are made as unpickling makes them, without `__init__` and its signals."""
    table, places = info["model"], info["select_fields"]
    names = [select[place][0].target.attname for place in places]
    own, key = slice(places[0], places[-1] + 1), places[names.index(table._meta.pk.attname)]
    related = [(each, _maker(each, select, {})) for each in info.get("related_klass_infos", [])]
    mark_saved = getattr(table, "mark_saved", lambda row: None)

    def make(values: list[Any]) -> Any:
        if values[key] is None:
            return None
        row = object.__new__(table)
        row.__dict__.update(zip(names, values[own], strict=True))
        row._state = state = ModelState()
        state.adding, state.db = False, DEFAULT_DB_ALIAS
        mark_saved(row)
        for link, make_other in related:
            link["local_setter"](row, other := make_other(values))
            if other is not None:
                link["remote_setter"](other, row)
        for name, place in annotations.items():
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
