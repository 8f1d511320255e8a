"""What a column of the data export is."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, Literal

SEPARATOR = "; "
"""Between the entries of a cell that lists several."""


@dataclass(frozen=True)
class Variable:
    name: str
    label: str
    read: Callable[[Any], Any]
    """The cell for one stored response: a text, a number, a time or None."""
    kind: Literal["text", "integer", "number", "time"] = "text"
    points: Mapping[int, str] = field(default_factory=dict)
    """What each number means."""
    options: tuple[str, ...] = ()
    """Every text that a single-choice question can hold."""
    note: str = ""
    publishable: bool = True
    """False for what could lead back to a person: ids, times, and anything typed."""


def distinct(variables: Iterable[Variable]) -> list[Variable]:
    """Of two names that differ at most in case, the later gets a number."""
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
