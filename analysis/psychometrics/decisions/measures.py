"""Each decision measure as a value per trial, which is NaN where the trial does not bear on it.

A person's measure is then their mean over a block's trials, and NaN where there is nothing to divide by.
"""

import numpy as np
import pandas as pd

from analysis.psychometrics.frames import Trials, numbers
from analysis.psychometrics.sample import Grouping

NUMERIC = "numeric"
DECISIONS = ("correct", "advice", "first", "final")
EXTRAS = ("confidence", "seconds")


def per_trial(trials: Trials) -> dict[str, np.ndarray]:
    """For each counted row. A trial without a final decision counts towards nothing."""
    rows = trials.counted.reindex(columns=[*DECISIONS, *EXTRAS, NUMERIC])
    numeric = rows[NUMERIC].astype("boolean").to_numpy(bool, na_value=False)
    # Coded together, so that the same choice has the same code in every column.
    cells = pd.Series(rows[list(DECISIONS)].to_numpy(object).ravel("F"), dtype=object)
    choices = Grouping.of(cells).codes.reshape(len(DECISIONS), -1)
    amounts = np.array([numbers(rows[name].where(numeric)) for name in DECISIONS])
    found = {
        **_of_choices(*np.where((choices < 0) | numeric, np.nan, choices)),
        **_of_numbers(*amounts),
        **{name: numbers(rows[name]) for name in EXTRAS},
    }
    return {name: np.where(choices[-1] >= 0, values, np.nan) for name, values in found.items()}


def decided(trials: Trials) -> np.ndarray:
    return Grouping.of(trials.counted["final"]).codes >= 0


def _of_choices(correct: np.ndarray, advice: np.ndarray, first: np.ndarray, final: np.ndarray) -> dict[str, np.ndarray]:
    """RAIR and RSR are those of Schemmer et al. (2023)."""
    right, first_right, advice_right = (_same(each, correct) for each in (final, first, advice))
    followed = _same(final, advice)
    return {
        "accuracy": right,
        "first_accuracy": first_right,
        "ai_accuracy": advice_right,
        "agreement": followed,
        "switch": np.where(_same(first, advice) == 0, followed, np.nan),
        "over_reliance": np.where(advice_right == 0, followed, np.nan),
        "under_reliance": np.where(advice_right == 1, 1 - followed, np.nan),
        "rair": np.where((first_right == 0) & (advice_right == 1), right, np.nan),
        "rsr": np.where((first_right == 1) & (advice_right == 0), right, np.nan),
    }


def _of_numbers(correct: np.ndarray, advice: np.ndarray, first: np.ndarray, final: np.ndarray) -> dict[str, np.ndarray]:
    """The weight of advice is not clipped: a move away from the advice is below 0, and one past it above 1."""
    return {
        "error": abs(final - correct),
        "first_error": abs(first - correct),
        "ai_error": abs(advice - correct),
        "weight_of_advice": (final - first) / np.where(advice == first, np.nan, advice - first),
    }


def _same(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """1 or 0, and NaN where either is unknown."""
    return np.where(np.isnan(a + b), np.nan, a == b)
