"""What a study varies, and between whom: variables, conditions, stakeholder groups and orders."""

from itertools import product
from math import prod
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from surveys.definitions.settings import Count
from surveys.records import Definition, Name, Sentence, first_repeat

MAX_VARIABLES = 10
MAX_CONDITIONS = MAX_GROUPS = MAX_LEVELS = 50


class Variable(Definition):
    name: Name
    levels: Annotated[tuple[Name, ...], Field(max_length=MAX_LEVELS)]
    within: bool = False
    """Each person meets every level, in a repeat. Otherwise each is given one."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(self.levels) < 2:
            raise ValueError(f"the variable '{self.name}' needs at least two levels")
        if repeated := first_repeat(list(self.levels)):
            raise ValueError(f"the variable '{self.name}' has the level '{repeated}' twice")
        return self


class SystemVersion(Definition):
    name: Name
    version: Name


class Condition(Definition):
    name: Name
    polarity: Literal["", "positive", "negative"] = ""
    domain: Name | Literal[""] = ""
    group: Name | None = None
    offered: bool = True
    """Otherwise nobody new is given it: it is retired, or only labels imported responses."""
    weight: Count = 1
    cap: Count | None = None
    system: SystemVersion | None = None
    levels: Annotated[dict[Name, Name], Field(max_length=MAX_VARIABLES)] = {}
    """By between-person variable. A control may have none, and its name then stands for its level of each."""

    @model_validator(mode="before")
    @classmethod
    def _none_is_no_polarity(cls, data: Any) -> Any:
        return {**data, "polarity": ""} if isinstance(data, dict) and data.get("polarity") in ("none", "None") else data


class Group(Definition):
    name: Name
    description: Sentence = ""
    offered: bool = True
    cap: Count | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, data: Any) -> Any:
        return {"name": data} if isinstance(data, str) else data


def crossing(variables: tuple[Variable, ...]) -> tuple[Condition, ...]:
    """A condition for each combination of the between-person levels."""
    between = {variable.name: variable.levels for variable in variables if not variable.within}
    if (cells := prod(map(len, between.values()))) > MAX_CONDITIONS:
        raise ValueError(f"the variables cross to {cells:,} conditions, and a study may have {MAX_CONDITIONS}")
    return tuple(
        Condition(name=", ".join(levels), levels=dict(zip(between, levels, strict=True)))
        for levels in product(*between.values())
        if levels
    )


def williams_square(size: int) -> list[list[int]]:
    """Orders in which each level stands in each place, and follows each other level, equally often."""
    first = [(place + 1) // 2 if place % 2 else -place // 2 % size for place in range(size)]
    rows = [[(level + shift) % size for level in first] for shift in range(size)]
    return rows + [row[::-1] for row in rows if size % 2]
