"""An instrument as data: its items, response scale and scoring rule."""

import re
from collections.abc import Collection
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from surveys import columns
from surveys.records import Definition, Language, Name, Prose, Sentence, first_repeat

MAX_ITEMS = 200
MAX_POINTS = 101
MOST_UNEVEN_WEIGHTS = 2
"""On a short form, how many times more one item may weigh than another of its dimension."""

Labels = Annotated[dict[Annotated[int, Field(ge=-1000, le=1000)], Sentence], Field(max_length=MAX_POINTS)]
Weight = Annotated[float, Field(ge=-1000, le=1000)]
Sample = Annotated[int, Field(ge=1, le=MAX_ITEMS)]
Pairs = Annotated[tuple[tuple[Name, Name], ...], Field(max_length=MAX_ITEMS)]


class Item(Definition):
    id: Name
    text: Annotated[Sentence, Field(min_length=1)]
    factor: Name | None = None
    reverse: bool = False
    """Agreement means less of what the instrument measures."""
    weight: Annotated[Weight, Field(gt=0)] = 1
    label: Name | None = None
    """A short name, shown before the text and matched to a file's headers."""
    aspect: Name | None = None
    scale: Labels = {}
    """Labels that replace the instrument's for this item. The points stay the same."""


class Scoring(Definition):
    """How answers become a score.

    mean         The mean of the keyed answers.
    factor_mean  The same for a person; for a system, the weighted mean of its factor scores.
    sum          The sum of each keyed answer's distance from the lowest point, times `multiplier`.
    min_max      Σ factor weight × item weight × keyed answer, scaled to 0–1 between its possible extremes.
    """

    method: Literal["mean", "factor_mean", "sum", "min_max"] = "mean"
    multiplier: Annotated[Weight, Field(gt=0)] = 1
    factor_weights: dict[Name, Annotated[Weight, Field(ge=0)]] = {}
    lower_is_better: bool = False
    total: bool = True
    """Otherwise there is no overall score, and each factor is a subscale that is scored and reported alone."""
    column: Name | None = None


class Translation(Definition):
    instructions: Prose = ""
    scale: Labels = {}
    items: Annotated[dict[Name, Sentence], Field(max_length=MAX_ITEMS)] = {}
    item_labels: Annotated[dict[Name, Name], Field(max_length=MAX_ITEMS)] = {}
    item_scales: Annotated[dict[Name, Labels], Field(max_length=MAX_ITEMS)] = {}


class Instrument(Definition):
    name: Name
    title: Sentence = ""
    citation: Sentence = ""
    licence: Sentence = ""
    note: Sentence = ""
    """What a researcher must know before choosing this instrument."""
    instructions: Prose = ""
    scale: Annotated[Labels, Field(min_length=2)]
    """Labels by point. Whole numbers between the lowest and highest are points too, without a label."""
    step: Annotated[int, Field(ge=1)] = 1
    """The spacing of the points that a page offers."""
    differential: bool = False
    """Show each item as points between the labels of its two ends."""
    no_response: bool = False
    """Offer "No response" beside each item."""
    wider: Name | None = None
    """The built-in instrument that asks the same on a wider range."""
    items: Annotated[tuple[Item, ...], Field(min_length=1, max_length=MAX_ITEMS)]
    scoring: Scoring = Scoring()
    opposite_pairs: Pairs = ()
    similar_pairs: Pairs = ()
    translations: Annotated[dict[Language, Translation], Field(max_length=40)] = {}
    sample: Sample | None = None
    """Of a short form: how many items of each dimension a person is asked. Only `shortened` sets it."""

    @cached_property
    def lowest(self) -> int:
        return min(self.scale)

    @cached_property
    def highest(self) -> int:
        return max(self.scale)

    @property
    def midpoint(self) -> float:
        return (self.lowest + self.highest) / 2

    @cached_property
    def points(self) -> tuple[int, ...]:
        return tuple(range(self.lowest, self.highest + 1, self.step))

    @cached_property
    def item_ids(self) -> tuple[str, ...]:
        return tuple(item.id for item in self.items)

    @cached_property
    def id_sets(self) -> tuple[frozenset[str], frozenset[str]]:
        """The ids of all the items, and of the reversed ones."""
        return frozenset(self.item_ids), frozenset(item.id for item in self.items if item.reverse)

    @cached_property
    def factors(self) -> dict[str, tuple[Item, ...]]:
        """Items by factor, in order of first appearance."""
        names = dict.fromkeys(item.factor for item in self.items if item.factor)
        return {name: tuple(item for item in self.items if item.factor == name) for name in names}

    @cached_property
    def pools(self) -> tuple[list[int], ...]:
        """What a short form draws from: the places of each dimension's items, and of those that have none."""
        names = dict.fromkeys(item.factor for item in self.items)
        return tuple([place for place, item in enumerate(self.items) if item.factor == name] for name in names)

    @property
    def asked(self) -> int:
        """How many items one person is asked."""
        return sum(min(self.sample or MAX_ITEMS, len(pool)) for pool in self.pools)

    def has_enough(self, given: Any) -> Any:
        """Who has answered all that a person is asked, from a numpy array of people by items, true if answered."""
        enough = True
        for pool in self.pools:
            enough &= given[:, pool].sum(axis=1) >= min(self.sample or MAX_ITEMS, len(pool))
        return enough

    def shortened(self, sample: int | None) -> "Instrument":
        """As a short form or, where `sample` is None or leaves out nothing, in full."""
        leaves_out = sample and any(len(pool) > sample for pool in self.pools)
        return self.model_copy(update={"sample": sample if leaves_out else None})

    def check_sample(self, sample: int) -> None:
        """Raise `ValueError` unless a short form of this size gives a score that can be trusted."""
        sampled = [[self.items[place] for place in pool] for pool in self.pools if len(pool) > sample]
        if not sampled:
            raise ValueError(f"a sample of {sample} would ask every item of '{self.name}'; lower it, or leave it out")
        for items in sampled:
            light, *_, heavy = sorted(items, key=lambda item: item.weight)
            if heavy.weight > MOST_UNEVEN_WEIGHTS * light.weight:
                raise ValueError(
                    f"'{heavy.id}' weighs over {MOST_UNEVEN_WEIGHTS} times as much as '{light.id}', so a score would "
                    "depend on which was drawn; leave out the sample, and ask every item"
                )

    @property
    def parts(self) -> tuple["Instrument", ...]:
        """What is scored: the instrument itself or, if it has no total, an instrument for each subscale."""
        return (self,) if self.scoring.total else tuple(self._subscale(name) for name in self.factors)

    def _subscale(self, factor: str) -> "Instrument":
        data = self.restricted({item.id for item in self.factors[factor]})
        word = re.sub(r"\W+", "-", factor.lower()).strip("-")
        return Instrument.model_validate(
            data
            | {"name": f"{self.name[:49]}-{word[:50]}", "title": f"{self.display_name[:890]}: {factor}"}
            | {"items": [item | {"factor": None} for item in data["items"]]}
            | {"scoring": self.scoring.model_copy(update={"total": True})}
        ).shortened(self.sample)

    @property
    def display_name(self) -> str:
        return self.title or self.name

    @property
    def score_column(self) -> str:
        return self.scoring.column or re.sub(r"\W+", "_", self.name.lower()).strip("_") + "_score"

    def keyed(self, item: Item, answer: float) -> float:
        return self.lowest + self.highest - answer if item.reverse else answer

    def restricted(self, kept: Collection[str]) -> dict[str, Any]:
        """The definition as data, to make another from, with no mention of the items that are not kept."""
        data: dict[str, Any] = self.to_data() | {"wider": None, "sample": None}
        data["items"] = [item.to_data() for item in self.items if item.id in kept]
        for kind in ("opposite_pairs", "similar_pairs"):
            data[kind] = [pair for pair in data.get(kind, ()) if all(item_id in kept for item_id in pair)]
        for words in data.get("translations", {}).values():
            for part in ("items", "item_labels", "item_scales"):
                words[part] = {item_id: text for item_id, text in words.get(part, {}).items() if item_id in kept}
        return data

    @model_validator(mode="after")
    def _check_scale(self) -> Self:
        if len(self.points) > MAX_POINTS:
            raise ValueError(f"a scale may offer at most {MAX_POINTS} points")
        translated = [
            labels for words in self.translations.values() for labels in (words.scale, *words.item_scales.values())
        ]
        for labels in (self.scale, *(item.scale for item in self.items), *translated):
            if stray := set(labels) - set(self.points):
                raise ValueError(f"{min(stray)} has a label but is not a point of the scale")
        return self

    @model_validator(mode="after")
    def _check_ids(self) -> Self:
        if repeated := first_repeat(list(self.item_ids)):
            raise ValueError(f"the id '{repeated}' is used twice")
        for item_id in self.item_ids:
            if item_id.casefold() in columns.RESERVED or item_id.casefold() == self.score_column.casefold():
                raise ValueError(f"the id '{item_id}' is the name of one of the export's own columns")
        mentioned = {item_id for pair in self.opposite_pairs + self.similar_pairs for item_id in pair}
        for words in self.translations.values():
            mentioned |= {*words.items, *words.item_labels, *words.item_scales}
        if unknown := mentioned - set(self.item_ids):
            raise ValueError(f"there is no item '{min(unknown)}'")
        return self

    @model_validator(mode="after")
    def _check_factors(self) -> Self:
        weights = self.scoring.factor_weights
        if unknown := set(weights) - set(self.factors):
            raise ValueError(f"'{min(unknown)}' has a weight, but no item belongs to it")
        if self.factors and not any(weights.get(name, 1) for name in self.factors):
            raise ValueError("at least one factor needs a weight above 0")
        if self.scoring.method == "factor_mean" and not all(item.factor for item in self.items):
            raise ValueError("scoring by factor_mean needs a factor for every item")
        return self

    @model_validator(mode="after")
    def _check_subscales(self) -> Self:
        scoring = self.scoring
        if scoring.total:
            return self
        if not all(item.factor for item in self.items):
            raise ValueError("without a total, every item needs a factor: its subscale")
        if scoring.method == "factor_mean" or scoring.factor_weights or scoring.column:
            raise ValueError("factor_mean, factor_weights and column are about a total, and this instrument has none")
        if repeated := first_repeat([part.name for part in self.parts]):
            raise ValueError(f"two subscales would both be called '{repeated}'")
        return self

    @model_validator(mode="after")
    def _check_poles(self) -> Self:
        for item in self.items if self.differential else ():
            if not all((item.scale or self.scale).get(end) for end in (self.lowest, self.highest)):
                raise ValueError(
                    f"the item '{item.id}' is a differential, so it needs a label at each end of its scale"
                )
        return self
