"""Statements for the participant's path, compiled once.

Building SQL in the ORM and planning it in PostgreSQL took over half the CPU of a journey. Here the ORM still writes
each query and converts each value, but it writes the query only once, and PostgreSQL plans it once per connection.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Field, Model, QuerySet
from django.db.models.base import ModelState

M = TypeVar("M", bound=Model)


class Query:
    """A `values_list` query. Its parameters are the values of its filters, in the order of its SQL."""

    def __init__(self, build: Callable[[], QuerySet[Any, Any]]) -> None:
        self._build = build

    @cached_property
    def _compiled(self) -> tuple[str, list[tuple[int, list[Any], Any]]]:
        compiler = self._build().query.get_compiler(DEFAULT_DB_ALIAS)
        sql, _ = compiler.as_sql()
        converters = compiler.get_converters([column for column, *_ in compiler.select])
        return sql, [(place, steps, column) for place, (steps, column) in converters.items()]

    def rows(self, *parameters: Any) -> list[list[Any]]:
        (sql, converters), database = self._compiled, connections[DEFAULT_DB_ALIAS]
        rows = _execute(database, sql, parameters)
        for row in rows:
            for place, steps, column in converters:
                for convert in steps:
                    row[place] = convert(row[place], column, database)
        return rows


@cache
def columns_of(model: type[Model]) -> tuple[str, ...]:
    return tuple(field.attname for field in model._meta.concrete_fields)


def load(model: type[M], values: Sequence[Any]) -> M:
    """A record from its values in the order of `columns_of`. As in unpickling, its constructor is not called."""
    record = model.__new__(model)
    vars(record).update(zip(columns_of(model), values, strict=True), _state=ModelState())
    record._state.adding, record._state.db = False, DEFAULT_DB_ALIAS
    return record


def insert(record: Model) -> None:
    """Like `save` for a new record, without signals or `auto_now`."""
    sql, fields = _insertion(type(record))
    [(record.pk,)] = _write(f'{sql} RETURNING "id"', fields, record)
    record._state.adding, record._state.db = False, DEFAULT_DB_ALIAS


def update(record: Model, names: tuple[str, ...]) -> None:
    """Like `save(update_fields=names)`, without signals or `auto_now`."""
    _write(*_alteration(type(record), names), record)


@cache
def _insertion(model: type[Model]) -> tuple[str, list[Field[Any, Any]]]:
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    names, places = ", ".join(f'"{field.column}"' for field in fields), ", ".join(["%s"] * len(fields))
    return f'INSERT INTO "{model._meta.db_table}" ({names}) VALUES ({places})', fields


@cache
def _alteration(model: type[Model], names: tuple[str, ...]) -> tuple[str, list[Field[Any, Any]]]:
    fields = [field for field in model._meta.concrete_fields if field.name in names]
    changes = ", ".join(f'"{field.column}" = %s' for field in fields)
    return f'UPDATE "{model._meta.db_table}" SET {changes} WHERE "id" = %s RETURNING "id"', [*fields, model._meta.pk]


def _write(sql: str, fields: list[Field[Any, Any]], record: Model) -> list[Any]:
    database = connections[DEFAULT_DB_ALIAS]
    return _execute(
        database, sql, [field.get_db_prep_save(getattr(record, field.attname), database) for field in fields]
    )


def _execute(database: Any, sql: str, parameters: Sequence[Any]) -> list[list[Any]]:
    # Behind PgBouncer, a prepared statement is lost between transactions just as a server's cursor is.
    can_prepare = database.vendor == "postgresql" and not database.settings_dict["DISABLE_SERVER_SIDE_CURSORS"]
    if not can_prepare or database.queries_logged or database.execute_wrappers:
        with database.cursor() as cursor:
            return [list(row) for row in cursor.execute(sql, parameters).fetchall()]
    from surveys.models import libpq

    database.ensure_connection()
    database.validate_no_broken_transaction()
    with database.wrap_database_errors:
        return libpq.rows(database.connection, sql, parameters)
