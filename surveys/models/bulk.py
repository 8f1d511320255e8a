"""Reading, inserting, changing and deleting many rows without holding SQLite's one write lock while Python works.

Django builds a model for every row inside the transaction, which takes several times as long as the database does.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import CASCADE, ForeignObjectRel, JSONField, Model, QuerySet, TextField
from django.db.models.functions import Cast
from pydantic_core import from_json, to_json

from surveys.models.prepared import insertion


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
    changes = ", ".join(f'"{name}" = %s' for name in names)
    values = [[to_json(value).decode() if type(value) is dict else value for value in row] for row in rows]
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.executemany(f'UPDATE "{model._meta.db_table}" SET {changes} WHERE "id" = %s', values)


def prepare_insert(template: Model, rows: Sequence[Mapping[str, Any]]) -> Callable[[], None]:
    """A function that inserts the rows. All name the same fields, and the others are as on `template`."""
    if not rows:
        return lambda: None
    connection = connections[DEFAULT_DB_ALIAS]
    statement, fields = insertion(type(template))
    values = []
    for field in fields:
        prepare = partial(field.get_db_prep_save, connection=connection)
        if field.attname in rows[0]:
            convert = prepare if isinstance(field, JSONField) else cache(prepare)
            values.append([convert(row[field.attname]) for row in rows])
        else:
            values.append([prepare(field.pre_save(template, add=True))] * len(rows))
    parameters = list(zip(*values, strict=True))

    def insert() -> None:
        with connection.cursor() as cursor:
            cursor.executemany(statement, parameters)

    return insert


def delete_rows(rows: QuerySet[Any]) -> None:
    """Delete the rows and what cascades from them. Whatever else points at one makes the transaction fail."""
    for relation in rows.model._meta.get_fields(include_hidden=True):
        if isinstance(relation, ForeignObjectRel) and relation.on_delete is CASCADE:
            relation.field.model._base_manager.filter(**{f"{relation.field.name}__in": rows}).delete()
    rows._raw_delete(rows.db)
