"""An experiment's data at its three grains: trials, blocks and people.

Each statistic names the one that it takes. Each grain is checked as it is made, and the only way from one to the next
is to average within a person, so that nobody can count twice.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from math import prod

import numpy as np
import pandas as pd

from analysis.psychometrics.results.effects import MAX_CELLS, MAX_COVARIATES, MAX_VARIABLES, Design
from analysis.psychometrics.sample import Grouping, counted_rows
from surveys import columns
from surveys.refusal import Refusal
from surveys.sentences import in_quotes

POSITION = "position"
CASE = "case"


@dataclass(frozen=True)
class People:
    """One outcome, with a row per person. NaN, or a code of −1, marks what a person lacks."""

    values: np.ndarray
    """A column per combination of within-person levels, the last variable changing fastest."""
    between: tuple[Grouping, ...]
    within: Mapping[str, tuple[str, ...]]
    """Each variable's levels."""
    covariates: Mapping[str, np.ndarray]
    positions: np.ndarray | None = None
    """Shaped like `values`: anything that puts a person's blocks in the order in which they were met."""

    @property
    def n(self) -> int:
        return len(self.values)

    @property
    def design(self) -> Design:
        between = tuple(each.column for each in self.between)
        return Design(between=between, within=tuple(self.within), covariates=tuple(self.covariates))

    @property
    def levels(self) -> dict[str, tuple[str, ...]]:
        return {each.column: each.names for each in self.between} | dict(self.within)

    def by_level(self, variable: str) -> np.ndarray:
        """People × the variable's levels: each person's mean over the blocks that they have under that level."""
        if variable in self.within:
            shape, axis = [len(names) for names in self.within.values()], list(self.within).index(variable)
            table = np.moveaxis(self.values.reshape(self.n, *shape), axis + 1, 1)
            return _mean_of_known(table.reshape(self.n, shape[axis], prod(shape) // shape[axis]))
        grouping = next(each for each in self.between if each.column == variable)
        return np.where(grouping.codes[:, None] == np.arange(len(grouping.names)), self.means[:, None], np.nan)

    @cached_property
    def means(self) -> np.ndarray:
        """Each person's mean over the blocks that they have."""
        return _mean_of_known(self.values)

    def only(self, chosen: np.ndarray) -> "People":
        """Some of the people, without the between-person levels that none of them has."""
        return replace(
            self,
            values=self.values[chosen],
            between=tuple(each.only(chosen) for each in self.between),
            covariates={name: values[chosen] for name, values in self.covariates.items()},
            positions=None if self.positions is None else self.positions[chosen],
        )


@dataclass(frozen=True)
class _Rows:
    """Rows of which a person may have several. Only the included rows of the first wave count."""

    rows: pd.DataFrame
    design: Design
    declared: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """By variable, the order of its levels. Without one, they are sorted."""
    position: str = POSITION
    """The column that says in which order a person met their rows."""

    def __post_init__(self) -> None:
        names = [*self.design.variables, *self.design.covariates]
        if twice := [name for name, count in Counter(names).items() if count > 1]:
            raise Refusal(f"'{twice[0]}' is named twice among the variables and covariates. Give it one part.")
        if absent := [name for name in (columns.PARTICIPANT, *names) if name not in self.rows]:
            raise Refusal(f"There is no column '{absent[0]}'. Check its spelling.")
        if len(self.design.variables) > MAX_VARIABLES or len(self.design.covariates) > MAX_COVARIATES:
            raise Refusal(f"An experiment may have up to {MAX_VARIABLES} variables and {MAX_COVARIATES} covariates.")
        if self.rows[columns.PARTICIPANT].isna().any():
            raise Refusal("Some rows do not say whose they are. Give each its participant.")
        for kind in (self.design.between, self.design.within):
            if (cells := prod(len(self.groupings[name].names) for name in kind)) > MAX_CELLS:
                raise Refusal(
                    f"The levels of {in_quotes(kind)} make {cells:,} conditions, and the limit is {MAX_CELLS}. "
                    "A number such as age is a covariate, not a variable."
                )

    @cached_property
    def _in_wave_and_included(self) -> tuple[np.ndarray, np.ndarray]:
        # A variable called "wave" is a variable: its later levels are no retest.
        return counted_rows(self.rows.filter({columns.WAVE, columns.INCLUDED} - {*self.design.variables}))

    @cached_property
    def counted(self) -> pd.DataFrame:
        return self.rows[np.logical_and(*self._in_wave_and_included)]

    @property
    def excluded(self) -> int:
        """People of the first wave who do not count."""
        return self.rows.loc[self._in_wave_and_included[0], columns.PARTICIPANT].nunique() - self.n

    @cached_property
    def person(self) -> np.ndarray:
        """Each counted row's person, numbered from 0."""
        return pd.factorize(self.counted[columns.PARTICIPANT])[0]

    @property
    def n(self) -> int:
        return int(self.person.max(initial=-1)) + 1

    @cached_property
    def groupings(self) -> dict[str, Grouping]:
        """Of the counted rows, by variable."""
        return {name: Grouping.of(self.counted[name], self.declared.get(name, ())) for name in self.design.variables}

    @cached_property
    def block(self) -> np.ndarray:
        """Each counted row's combination of within-person levels, or −1 where it lacks a level."""
        return combined([self.groupings[name] for name in self.design.within], len(self.counted))

    def _of_each_person(self, name: str, values: np.ndarray) -> np.ndarray:
        """The value that a person's rows agree on. Some of them may leave it empty."""
        known, own = ~np.isnan(values), np.full(self.n, np.nan)
        own[self.person[known]] = values[known]
        if (clashes := known & (own[self.person] != values)).any():
            who = self.counted[columns.PARTICIPANT].iloc[clashes.argmax()]
            advice = (
                "A covariate is one number for each person."
                if name in self.design.covariates
                else "If people met several of its levels, it is a within-person variable."
            )
            raise Refusal(f"'{name}' differs between the rows of participant '{who}'. {advice}")
        return own

    @cached_property
    def _between(self) -> tuple[Grouping, ...]:
        def of_people(rows: Grouping) -> Grouping:
            codes = self._of_each_person(rows.column, np.where(rows.codes < 0, np.nan, rows.codes))
            return replace(rows, codes=np.nan_to_num(codes, nan=-1).astype(int))

        return tuple(of_people(self.groupings[name]) for name in self.design.between)

    @cached_property
    def _covariates(self) -> dict[str, np.ndarray]:
        return {name: self._of_each_person(name, numbers(self.counted[name])) for name in self.design.covariates}

    def people(self, outcome: str | np.ndarray) -> People:
        """Each person's mean in each block, of a column or of a value for each counted row."""
        values = numbers(self.counted[outcome]) if isinstance(outcome, str) else outcome
        within = {name: self.groupings[name].names for name in self.design.within}
        ordered = within and self.position in self.rows and self.position not in self.design.variables
        positions = self._by_block(numbers(self.counted[self.position])) if ordered else None
        return People(self._by_block(values), self._between, within, self._covariates, positions)

    def _by_block(self, values: np.ndarray) -> np.ndarray:
        blocks = prod(len(self.groupings[name].names) for name in self.design.within)
        places = np.where(self.block < 0, -1, self.person * blocks + self.block)
        return means_by(places, values, self.n * blocks).reshape(self.n, blocks)


@dataclass(frozen=True)
class Blocks(_Rows):
    """A row per person, wave and combination of within-person levels.

    Beside `participant` and the design's columns stand the outcomes or raw answers, and optionally `position`.
    """

    def __post_init__(self) -> None:
        super().__post_init__()
        places = pd.Series(self.person * MAX_CELLS + self.block)
        if (again := places.duplicated().to_numpy() & (self.block >= 0)).any():
            who = self.counted[columns.PARTICIPANT].iloc[again.argmax()]
            under = f" under the same {in_quotes(self.design.within)}" if self.design.within else ""
            raise Refusal(f"Participant '{who}' has several rows{under}. Name every within-person variable.")

    def each_level(self) -> dict[str, pd.DataFrame]:
        """The counted rows under each combination of within-person levels: a row per person."""
        labels = map(", ".join, product(*(self.groupings[name].names for name in self.design.within)))
        rows = self.counted.drop(columns=list(self.design.within))
        return {label: rows[self.block == place] for place, label in enumerate(labels)}


@dataclass(frozen=True)
class Trials(_Rows):
    """A row per decision, with `participant`, `case`, `final` and the design's columns.

    Optional are `correct`, `advice`, `first`, `confidence`, `seconds`, `position`, and `numeric`, which is true where
    the decision is a number and not a choice.
    """

    def __post_init__(self) -> None:
        super().__post_init__()
        if absent := [name for name in (CASE, "final") if name not in self.rows]:
            raise Refusal(f"Trials need a column '{absent[0]}'.")


def numbers(cells: pd.Series) -> np.ndarray:
    try:
        values = cells.to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError):
        raise Refusal(f"'{cells.name}' must hold numbers only.") from None
    return np.where(np.isfinite(values), values, np.nan)


def combined(groupings: Sequence[Grouping], rows: int) -> np.ndarray:
    """Each row's combination of levels, with the last grouping changing fastest. It is −1 where any is lacking."""
    places, lacking = np.zeros(rows, int), np.zeros(rows, bool)
    for grouping in groupings:
        places = places * len(grouping.names) + grouping.codes
        lacking |= grouping.codes < 0
    return np.where(lacking, -1, places)


def means_by(places: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
    """The mean of the known values at each of `size` places, or NaN. A place of −1 is nowhere."""
    known = (places >= 0) & ~np.isnan(values)
    counts = np.bincount(places[known], minlength=size)
    return np.bincount(places[known], values[known], size) / np.where(counts, counts, np.nan)


def level_keys(levels: Mapping[str, Sequence[str]]) -> dict[str, dict[str, str]]:
    """By variable and level, a name that no other level has: its own, or else `variable=level`."""
    uses = Counter(["intercept", *(level for names in levels.values() for level in names)])
    return {
        variable: {level: level if uses[level] == 1 else f"{variable}={level}" for level in names}
        for variable, names in levels.items()
    }


def _mean_of_known(values: np.ndarray) -> np.ndarray:
    counts = (~np.isnan(values)).sum(axis=-1)
    return np.nansum(values, axis=-1) / np.where(counts, counts, np.nan)
