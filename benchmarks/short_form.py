"""Whether a short form's score is unbiased, and how often its 95% interval covers the full form's.

    uv run python -m benchmarks.short_form

Each simulated study draws people from one population, deals them items as the pages do, and scores what they answered.
An interval should cover the population's mean score on the full form.
"""

from typing import NamedTuple

import numpy as np

from analysis.psychometrics.means import summarise
from analysis.psychometrics.person_scores import person_scores
from surveys.definitions.sampling import items_for
from surveys.instruments.catalogue import builtin
from surveys.instruments.schema import MOST_UNEVEN_WEIGHTS, Instrument
from surveys.instruments.scoring import formulas

SEED = 2027


class Case(NamedTuple):
    instrument: Instrument
    factor_weights: dict[str, float] | None = None


class Outcome(NamedTuple):
    bias: float
    """Against the full form on the same people, as a share of the score's range."""
    bias_se: float
    coverage: float
    widening: float
    """The interval's mean width, over that of the full form on the same people."""


def _unevenly_weighted(instrument: Instrument) -> Instrument:
    weights = (1, MOST_UNEVEN_WEIGHTS)
    items = [item.to_data() | {"weight": weights[place % 2]} for place, item in enumerate(instrument.items)]
    return Instrument.parse(instrument.to_data() | {"items": items})


CASES = {
    "XEQ, 1": Case(builtin("xeq").shortened(1)),
    "XEQ, 2": Case(builtin("xeq").shortened(2)),
    "XEQ, 1, Utility weighs 3": Case(builtin("xeq").shortened(1), {"Utility": 3}),
    "XEQ, 1, every other item weighs 2": Case(_unevenly_weighted(builtin("xeq")).shortened(1)),
    "SSE, 1": Case(builtin("sse").shortened(1)),
    "SUS, 2": Case(builtin("sus").shortened(2)),
}


def population(instrument: Instrument, chance: np.random.Generator, people: int) -> np.ndarray:
    """Everyone's raw answer to every item. Items differ in their means, and the first is far weaker than the rest."""
    items, unit = len(instrument.items), (instrument.highest - instrument.lowest) / 4
    levels = chance.normal(0.5, 0.35, items) - 1.2 * (np.arange(items) == 0)
    keyed = levels + chance.normal(0, 0.7, (people, 1)) + chance.normal(0, 0.6, (people, items))
    for pool in instrument.pools:
        keyed[:, pool] += chance.normal(0, 0.35, (people, 1))
    signs = np.array([-1 if item.reverse else 1 for item in instrument.items])
    return np.rint(instrument.midpoint + unit * signs * keyed).clip(instrument.lowest, instrument.highest)


def sampled(instrument: Instrument, answers: np.ndarray, seed: int) -> np.ndarray:
    """The same answers, without those that each person would not have been asked."""
    hands = (items_for(instrument, seed, turn) for turn in range(len(answers)))
    return np.where([[key in hand for key in instrument.item_ids] for hand in hands], answers, np.nan)


def simulate(case: Case, people: int, studies: int) -> Outcome:
    instrument, chance = case.instrument, np.random.default_rng(SEED)
    everyone, formula = population(instrument, chance, 50_000), formulas(*case).system
    full = person_scores(instrument.shortened(None), everyone, case.factor_weights).system
    truth, limits, errors, covered, widths = full.mean(), (formula.low, formula.high), [], [], []
    for study in range(studies):
        chosen = chance.integers(len(everyone), size=people)
        values = person_scores(instrument, sampled(instrument, everyone[chosen], study), case.factor_weights).system
        found = summarise(values, limits)
        errors.append((found.mean - full[chosen].mean()) / (formula.high - formula.low))
        covered.append(found.ci is not None and found.ci[0] <= truth <= found.ci[1])
        widths.append((values.std(), full[chosen].std()))
    short, whole = np.mean(widths, axis=0)
    return Outcome(float(np.mean(errors)), np.std(errors) / studies**0.5, float(np.mean(covered)), short / whole)


if __name__ == "__main__":
    for name, case in CASES.items():
        for people in (10, 30, 90):
            found = simulate(case, people, 2000)
            print(
                f"{name}, {people} people: bias {found.bias:+.2%} of the range (SE {found.bias_se:.2%}), "
                f"coverage {found.coverage:.1%}, interval {found.widening:.2f} times as wide"
            )
