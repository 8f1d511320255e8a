"""A column of the data export, with the way to fill it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from surveys.definitions.kinds.field import Column


@dataclass(frozen=True, kw_only=True)
class Variable(Column):
    read: Callable[[Any], Any]
    """The cell for one stored response: a text, a number, a time or None."""


def distinct(variables: Iterable[Variable]) -> list[Variable]:
    """Make the variables' names unique. Of two that differ at most in case, the later gets a number."""
    taken: set[str] = set()
    return [replace(each, name=free_name(_numbered(each.name), taken)) for each in variables]


def free_name(candidates: Iterable[str], taken: set[str]) -> str:
    """Take the first candidate that is free. Spreadsheets and SPSS ignore case, so this does."""
    name = next(name for name in candidates if name.casefold() not in taken)
    taken.add(name.casefold())
    return name


def _numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name}_{number}" for number in count(2))
