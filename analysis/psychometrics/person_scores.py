"""Each person's part in a mean score, for full and short forms alike. It needs numpy alone.

`answers` is an array of people by items, in the instrument's order: raw answers, with NaN where there is none.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from surveys.instruments.schema import Instrument
from surveys.instruments.scoring import Formula, formulas


class PersonScores(NamedTuple):
    """One value for each row, NaN for someone who does not count. Those of a short form are only for averaging."""

    system: np.ndarray
    factors: dict[str, np.ndarray]


def person_scores(
    instrument: Instrument, answers: np.ndarray, factor_weights: Mapping[str, float] | None = None
) -> PersonScores:
    """The values whose means are the system score and the dimensions' scores."""
    found, counts = formulas(instrument, factor_weights), has_enough(instrument, answers)
    expanded = _expanded(instrument, answers)

    def of(formula: Formula) -> np.ndarray:
        return np.where(counts, _total(formula, instrument, expanded), np.nan)

    return PersonScores(of(found.system), {name: of(formula) for name, formula in found.factors.items()})


def has_enough(instrument: Instrument, answers: np.ndarray) -> np.ndarray:
    """Who has answered every item or, on a short form, as many of each dimension as it asks."""
    given = ~np.isnan(answers)
    return instrument.has_enough(given) if instrument.sample else given.all(axis=1)


def apply(formula: Formula, instrument: Instrument, answers: np.ndarray) -> np.ndarray:
    """Any one formula, likewise."""
    totals = _total(formula, instrument, _expanded(instrument, answers))
    return np.where(has_enough(instrument, answers), totals, np.nan) if instrument.sample else totals


def _expanded(instrument: Instrument, answers: np.ndarray) -> np.ndarray:
    """On a short form, each answer's distance from the midpoint stands for the items that were not asked too.

    That is Horvitz and Thompson's estimator, which is unbiased whatever the weights. Where a dimension's items weigh
    the same, it is the mean of the person's answers.
    """
    if not instrument.sample:
        return answers
    given = ~np.isnan(answers)
    deviations = np.where(given, answers - instrument.midpoint, 0)
    for places in instrument.pools:
        deviations[:, places] *= len(places) / given[:, places].sum(axis=1, keepdims=True).clip(min=1)
    return deviations + instrument.midpoint


def _total(formula: Formula, instrument: Instrument, answers: np.ndarray) -> np.ndarray:
    return answers @ np.array([formula.coefficients.get(key, 0.0) for key in instrument.item_ids]) + formula.offset
