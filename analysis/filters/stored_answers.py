"""Conditions on one entry of a JSON column.

Django's own key lookups would take an id such as `1` for a place in a list, and cannot search a list on SQLite.
"""

import json
from collections.abc import Sequence
from typing import Any

from django.db.models import BooleanField, Func, TextField


class TextOf(Func):
    """The entry as text, or null if there is none."""

    output_field: Any = TextField()

    def __init__(self, column: str, key: str) -> None:
        super().__init__(column)
        self.key = key

    def _column(self, compiler: Any) -> str:
        return compiler.compile(self.get_source_expressions()[0])[0]

    def as_sqlite(self, compiler: Any, connection: Any, **_: Any) -> Any:
        if '"' in self.key:  # SQLite's paths cannot hold this sign.
            return f"(SELECT value FROM json_each({self._column(compiler)}) WHERE key = %s)", [self.key]
        return f"json_extract({self._column(compiler)}, %s)", [f"$.{json.dumps(self.key)}"]

    def as_postgresql(self, compiler: Any, connection: Any, **_: Any) -> Any:
        return f"({self._column(compiler)} ->> %s::text)", [self.key]


class TicksAny(TextOf):
    """Whether the entry, a list, holds one of the options."""

    output_field = BooleanField()

    def __init__(self, column: str, key: str, options: Sequence[str]) -> None:
        super().__init__(column, key)
        self.options = tuple(options)

    def as_sqlite(self, compiler: Any, connection: Any, **_: Any) -> Any:
        entry, parameters = super().as_sqlite(compiler, connection)
        places = ", ".join(["%s"] * len(self.options))
        return f"EXISTS (SELECT 1 FROM json_each({entry}) WHERE value IN ({places}))", [*parameters, *self.options]

    def as_postgresql(self, compiler: Any, connection: Any, **_: Any) -> Any:
        return f"(({self._column(compiler)} -> %s::text) ?| %s::text[])", [self.key, list(self.options)]
