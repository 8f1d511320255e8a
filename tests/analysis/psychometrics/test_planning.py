import json

import pytest

from analysis.psychometrics.planning import (
    more_for_precision,
    people_for_precision,
    people_in_pairs,
    people_per_condition,
    people_per_group,
)
from analysis.psychometrics.results.base import Summary
from surveys.refusal import Refusal
from tests.analysis.psychometrics.studies import FOLDER


def test_sample_sizes_match_r():
    designs = json.loads((FOLDER / "simulated.json").read_text())["designs"]
    assert [people_per_group(each["effect"], each["power"], each["alpha"]) for each in designs] == [
        each["n"] for each in designs
    ]


def test_precision_uses_t():
    # From tables: t(17) / √18 = 0.497, while t(16) / √17 = 0.514.
    assert people_for_precision(1, 0.5) == 18
    assert [more_for_precision(Summary(mean=3, sd=1, ci=None, n=n), 0.5) for n in (10, 30)] == [8, 0]
    assert more_for_precision(Summary(mean=3, sd=None, ci=None, n=1), 0.5) is None


def test_a_huge_effect_needs_two_a_group():
    assert people_per_group(-100) == 2


@pytest.mark.parametrize("design", [(0,), (float("nan"),), (1e-6,), (0.5, 80), (0.5, 0.8, 0)])
def test_an_impossible_design_is_refused(design):
    with pytest.raises(Refusal):
        people_per_group(*design)


def test_paired_sizes_match_r():
    # power.t.test(type = "paired", strict = TRUE), rounded up.
    designs = [(0.5, 0.8, 0.05), (0.2, 0.9, 0.01), (1.5, 0.95, 0.05)]
    assert [people_in_pairs(*design) for design in designs] == [34, 376, 8]


def test_factorial_sizes_match_r():
    # The first n at which pf(qf(1 - alpha, df1, df2), df1, df2, f^2 * people, lower = FALSE) reaches the power.
    designs = [
        (0.25, [2, 3], 0.8, 0.05),
        (0.1, [2, 2], 0.9, 0.01),
        (0.4, [4], 0.8, 0.05),
        (0.25, [3, 3, 4], 0.95, 0.05),
    ]
    assert [people_per_condition(*design) for design in designs] == [27, 373, 19, 12]


@pytest.mark.parametrize("levels", [[], [1, 2], [20, 20]])
def test_impossible_levels_are_refused(levels):
    with pytest.raises(Refusal):
        people_per_condition(0.25, levels)
