"""Simulated experiments for the tests."""

from itertools import product

import numpy as np
import pandas as pd
from scipy.special import expit


def blocks(sizes, within=None, seed=0, between=("group",)):
    """A row per person and block, in a random order, with no effect in `y`. `sizes` counts people by their levels.

    The blocks' errors have unequal variances and are correlated, so sphericity fails.
    """
    random, within = np.random.default_rng(seed), within or {}
    people = [levels if isinstance(levels, tuple) else (levels,) for levels, size in sizes.items() for _ in range(size)]
    cells = list(product(*within.values()))
    shape = len(people), len(cells)
    frame = pd.DataFrame([(*own, *cell) for own in people for cell in cells], columns=[*between, *within])
    return frame.assign(
        participant=np.repeat(range(len(people)), len(cells)),
        age=np.repeat(random.integers(18, 70, len(people)), len(cells)),
        position=random.random(shape).argsort().ravel() + 1,
        y=(3 + random.normal(size=(len(people), 1)) + 0.6 * random.normal(size=shape).cumsum(axis=1)).ravel(),
    )


def trials(people=60, cases=12, seed=0, trust=None):
    """Two-stage choices. `trust` gives each explanation's chance that a person takes the advice."""
    random, trust = np.random.default_rng(seed), trust or {"none": 0.3, "why": 0.8}
    person, case = np.repeat(range(people), cases), np.tile(range(cases), people)
    level = person % len(trust)
    odds = 0.5 + random.normal(0, 0.7, people)[person] + random.normal(0, 0.9, cases)[case]
    correct = case % 2
    advice = np.where(case % 3 == 0, 1 - correct, correct)
    first = np.where(random.random(len(case)) < expit(odds), correct, 1 - correct)
    final = np.where(random.random(len(case)) < np.array(list(trust.values()))[level], advice, first)
    choices = {"correct": correct, "advice": advice, "first": first, "final": final}
    return pd.DataFrame(
        {
            "participant": person,
            "explanation": np.array(list(trust))[level],
            "case": [f"c{number}" for number in case],
            **{name: np.array(["approve", "refuse"])[codes] for name, codes in choices.items()},
        }
    )
