"""Every score as a linear formula on raw answers.

Stated once here, a formula serves one response (`Formula.apply`) and a whole table (a matrix product).
"""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import fsum
from operator import mul

from surveys.instruments.schema import Instrument, Item


@dataclass(frozen=True)
class Formula:
    """score = offset + Σ coefficient × raw answer, which lies between `low` and `high`."""

    coefficients: dict[str, float]
    offset: float
    low: float
    high: float
    lower_is_better: bool = False

    def apply(self, answers: Mapping[str, float]) -> float:
        return fsum([self.offset, *map(mul, self.coefficients.values(), map(answers.__getitem__, self.coefficients))])

    def mean_over(self, blocks: Iterable[Mapping[str, float]]) -> float | None:
        """A person's score: the mean over those of their blocks that answer every item."""
        scores = [self.apply(answers) for answers in blocks if self.coefficients.keys() <= answers.keys()]
        return fsum(scores) / len(scores) if scores else None


@dataclass(frozen=True)
class Formulas:
    person: Formula
    """A person's own score: XEQ's stakeholder score."""
    system: Formula
    """The per-person score whose mean is the system score. Only `factor_mean` makes it differ from `person`."""
    factors: dict[str, Formula]


def formulas(instrument: Instrument, factor_weights: Mapping[str, float] | None = None) -> Formulas:
    """An instrument's formulas. `factor_weights` are a team's own, and apply only to `factor_mean` scoring."""
    person = _person(instrument)
    factors = {name: _factor(instrument, items) for name, items in instrument.factors.items()}
    if instrument.scoring.method != "factor_mean":
        return Formulas(person, person, factors)
    chosen = {**instrument.scoring.factor_weights, **(factor_weights or {})}
    if not any(chosen.get(name, 1) for name in instrument.factors):
        chosen = dict(instrument.scoring.factor_weights)  # The team's weights suit another version of the instrument.
    shares = {
        item.id: chosen.get(name, 1) * item.weight / sum(other.weight for other in items)
        for name, items in instrument.factors.items()
        for item in items
    }
    return Formulas(person, _keyed_mean(instrument, shares), factors)


def system_without(
    instrument: Instrument, dropped: Collection[str], factor_weights: Mapping[str, float] | None = None
) -> Formula | None:
    """The system score by the same rule and on the same range, without some items. None if no other item counts."""
    full = formulas(instrument, factor_weights).system
    kept = tuple(item for item in instrument.items if item.id not in dropped)
    if not any(full.coefficients.get(item.id) for item in kept):
        return None
    shorter = Instrument.model_construct(name="", scale=instrument.scale, items=kept, scoring=instrument.scoring)
    formula = formulas(shorter, factor_weights).system
    return _stretched(formula, full.high) if instrument.scoring.method == "sum" else formula


def key_of(instrument: Instrument) -> Hashable:
    """Equal for two instruments that give the same answers the same scores, whatever their wording and order."""

    def terms(formula: Formula) -> Hashable:
        weights = frozenset((item, round(weight, 12)) for item, weight in formula.coefficients.items())
        return weights, round(formula.offset, 9), formula.lower_is_better

    found = formulas(instrument)
    return instrument.points, terms(found.person), terms(found.system), frozenset(map(terms, found.factors.values()))


def raw_bounds(instrument: Instrument) -> tuple[float, float]:
    """The extremes of Σ signed weight × raw answer, between which `min_max` scoring scales."""
    signed = _signed_weights(instrument).values()
    ends = [sorted((weight * instrument.lowest, weight * instrument.highest)) for weight in signed]
    return fsum(low for low, _ in ends), fsum(high for _, high in ends)


def _signed_weights(instrument: Instrument) -> dict[str, float]:
    weights = instrument.scoring.factor_weights
    return {
        item.id: (-1 if item.reverse else 1) * item.weight * weights.get(item.factor or "", 1)
        for item in instrument.items
    }


def _person(instrument: Instrument) -> Formula:
    scoring = instrument.scoring
    if scoring.method == "min_max":
        return _stretched(Formula(_signed_weights(instrument), 0, *raw_bounds(instrument), scoring.lower_is_better), 1)
    weights = {item.id: item.weight for item in instrument.items}
    mean = _keyed_mean(instrument, weights)
    if scoring.method == "sum":
        return _stretched(mean, (mean.high - mean.low) * sum(weights.values()) * scoring.multiplier)
    return mean


def _factor(instrument: Instrument, items: Sequence[Item]) -> Formula:
    """A weighted mean on the response scale.

    Under `min_max`, a factor of reversed items only (SSE's Roadblocks) keeps its own direction, as published.
    """
    weights = {item.id: item.weight for item in items}
    if instrument.scoring.method == "min_max" and all(item.reverse for item in items):
        total = sum(weights.values())
        shares = {item_id: weight / total for item_id, weight in weights.items()}
        return Formula(shares, 0, instrument.lowest, instrument.highest, not instrument.scoring.lower_is_better)
    return _keyed_mean(instrument, weights)


def _keyed_mean(instrument: Instrument, weights: Mapping[str, float]) -> Formula:
    total = sum(weights.values())
    shares = [(item, weights[item.id] / total) for item in instrument.items if item.id in weights]
    return Formula(
        coefficients={item.id: -share if item.reverse else share for item, share in shares},
        offset=fsum(share * instrument.keyed(item, 0) for item, share in shares),
        low=instrument.lowest,
        high=instrument.highest,
        lower_is_better=instrument.scoring.lower_is_better,
    )


def _stretched(formula: Formula, high: float) -> Formula:
    """The same score, moved to run from 0 to `high`."""
    ratio = high / (formula.high - formula.low)
    coefficients = {item_id: weight * ratio for item_id, weight in formula.coefficients.items()}
    return Formula(coefficients, (formula.offset - formula.low) * ratio, 0, high, formula.lower_is_better)
