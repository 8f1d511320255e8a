"""Scores, and which of their differences are findings."""

from operator import not_
from typing import Literal

from pydantic import Field

from analysis.psychometrics.results.base import Difference, Record, Section, Skipped, Summary


class ItemSummary(Summary):
    """`mean`, `sd` and `ci` are of keyed answers, so they run the same way as the overall score."""

    raw_mean: float
    counts: tuple[int, ...]
    """Raw answers at each of the instrument's `points`."""
    first_counts: tuple[int, ...] = Field(default=(), exclude_if=not_)
    """In place of `counts` for a repeated scale: the same, of each person's first complete block."""


class ScoreSummary(Record):
    """The scores of one set of people."""

    overall: Summary
    """The system score."""
    factors: dict[str, Summary] = {}
    items: dict[str, ItemSummary] = {}
    """On a short form each has its own `n`, and one that nobody answered is absent."""
    person: Summary | None = None
    """People's own scores: XEQ's stakeholder score. It differs from `overall` only under `factor_mean` scoring."""
    aspects: dict[str, float] = {}
    """For items with an aspect, by item id: mean raw answer × item weight. Draw reversed items leftwards."""
    histogram: tuple[int, ...] = ()
    """People by their part of the system score, between `Scores.histogram_edges`."""
    digests: dict[str, tuple[int, ...]] = Field(default={}, exclude_if=not_)
    """Of a short form, under its first item's id: people by the remainder of a digest of their answers.

    That says nothing about anyone, but shows publishing how nearly two sets of people are the same.
    """


class Gains(Record):
    """Of the same people on two occasions: each person's later score minus their earlier one."""

    overall: Summary
    factors: dict[str, Summary]
    items: dict[str, Summary]


class Range(Record):
    low: float
    high: float
    lower_is_better: bool


class Scores(ScoreSummary, Section):
    range: Range
    factor_ranges: dict[str, Range]
    histogram_edges: tuple[float, ...]
    group_column: str | None
    groups: dict[str, ScoreSummary]
    """By `group_column`."""
    breakdowns: dict[str, dict[str, ScoreSummary]]
    """By column, then group: `group_column` and the plan's breakdowns. People with an empty cell are in no group."""
    aspect_differences: dict[str, float] = {}
    """A − B of the compared groups' aspect scores, by item id, the largest in size first."""


class Standing(Difference):
    """One dimension or item (`a`) against the mean of the others, within people, on keyed answers."""

    verdict: Literal["weak", "strong", "unclear"]


class Weak(Record):
    """The names of the dimensions, and the ids of the items, that are clearly weaker than the rest."""

    dimensions: tuple[str, ...] = ()
    items: tuple[str, ...] = ()

    @classmethod
    def of(cls, found: "Findings | Skipped") -> "Weak":
        if isinstance(found, Skipped):
            return cls()
        dimensions, items = (
            [each.a for each in own if each.verdict == "weak"] for own in (found.dimensions, found.items)
        )
        return cls(dimensions=tuple(dimensions), items=tuple(items))


class Findings(Section):
    groups: dict[str, tuple[Difference, ...]]
    """By breakdown column: Welch tests of the system score for each pair of groups, with the higher mean as A."""
    dimensions: tuple[Standing, ...]
    """Weakest first."""
    items: tuple[Standing, ...]
    """Weakest first."""


class Change(Record):
    """Welch tests between two score summaries. Factors are one family, and items another."""

    overall: Difference
    factors: dict[str, Difference]
    items: dict[str, Difference]
