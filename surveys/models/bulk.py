"""Reading, inserting, changing and deleting many rows without holding SQLite's one write lock while Python works.

Django builds a model for every row inside the transaction, which takes several times as long as the database does.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from itertools import islice
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import CASCADE, Field, ForeignObjectRel, JSONField, Model, QuerySet, TextField
from django.db.models.functions import Cast
from pydantic_core import from_json, to_json


def read_values(rows: QuerySet[Any], names: Sequence[str]) -> list[tuple[Any, ...]]:
    """Like `values_list`, but each different value is converted once. Rows share equal JSON, so never change it."""
    in_json = {name for name in names if isinstance(rows.model._meta.get_field(name), JSONField)}
    query = rows.values_list(*(Cast(name, TextField()) if name in in_json else name for name in names)).query
    compiler = query.get_compiler(DEFAULT_DB_ALIAS)
    if not (found := [row for chunk in compiler.execute_sql() or () for row in chunk]):
        return []
    columns: list[Iterable[Any]] = list(zip(*found, strict=True))
    for place, (steps, column) in compiler.get_converters([column for column, *_ in compiler.select]).items():
        for convert in steps:
            converted = {value: convert(value, column, compiler.connection) for value in set(columns[place])}
            columns[place] = list(map(converted.__getitem__, columns[place]))
    for place in map(names.index, in_json):
        texts = dict.fromkeys(columns[place])
        parsed = dict(zip(texts, from_json(f"[{','.join(texts)}]"), strict=True))
        columns[place] = map(parsed.__getitem__, columns[place])
    return list(zip(*columns, strict=True))


def update_values(model: type[Model], names: tuple[str, ...], rows: Sequence[Sequence[Any]]) -> None:
    """Each row has the new values, which are texts, numbers or JSON, and then the id."""
    if not rows:
        return
    database, table = connections[DEFAULT_DB_ALIAS], model._meta.db_table
    with database.cursor() as cursor:
        if database.vendor == "sqlite":
            changes = ", ".join(f'"{name}" = %s' for name in names)
            values = [[to_json(value).decode() if type(value) is dict else value for value in row] for row in rows]
            cursor.executemany(f'UPDATE "{table}" SET {changes} WHERE "id" = %s', values)
            return
        # PostgreSQL would plan a statement for each row, which takes as long as the change does.
        kinds = {field.name: field.db_type(database) for field in model._meta.concrete_fields}
        changes = ", ".join(f'"{name}" = (new ->> {place})::{kinds[name]}' for place, name in enumerate(names))
        cursor.execute(
            f'UPDATE "{table}" SET {changes} FROM jsonb_array_elements(%s) AS new WHERE "id" = (new -> -1)::bigint',
            [to_json(rows).decode()],
        )


def prepare_insert(template: Model, rows: Sequence[Mapping[str, Any]]) -> Callable[[], None]:
    """A function that inserts the rows. All name the same fields, and the others are as on `template`."""
    if not rows:
        return lambda: None
    connection = connections[DEFAULT_DB_ALIAS]
    fields = [field for field in template._meta.concrete_fields if not field.primary_key]
    values = []
    for field in fields:
        prepare = partial(field.get_db_prep_save, connection=connection)
        if field.attname in rows[0]:
            convert = prepare if isinstance(field, JSONField) else cache(prepare)
            values.append([convert(row[field.attname]) for row in rows])
        else:
            values.append([prepare(field.pre_save(template, add=True))] * len(rows))
    return partial(insert_rows, type(template), fields, list(zip(*values, strict=True)))


def insert_rows(model: type[Model], fields: Sequence[Field[Any, Any]], rows: Iterable[Sequence[Any]]) -> None:
    """The values are as the database takes them. Unlike the ORM, this stamps no row with today's date."""
    database, rows = connections[DEFAULT_DB_ALIAS], iter(rows)
    columns = ", ".join(f'"{field.column}"' for field in fields)
    target = f'"{model._meta.db_table}" ({columns})'
    with database.cursor() as cursor, database.wrap_database_errors:
        if database.vendor == "postgresql":
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            while batch := list(islice(rows, 2000)):  # Given them all, Django would keep them all.
                cursor.executemany(f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(fields))})", batch)


def delete_rows(rows: QuerySet[Any]) -> None:
    """Delete the rows and what cascades from them. Whatever else points at one makes the transaction fail."""
    for relation in rows.model._meta.get_fields(include_hidden=True):
        if isinstance(relation, ForeignObjectRel) and relation.on_delete is CASCADE:
            relation.field.model._base_manager.filter(**{f"{relation.field.name}__in": rows}).delete()
    rows._raw_delete(rows.db)
