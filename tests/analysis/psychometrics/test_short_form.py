"""The short form's statistics, against a simulated population whose every answer is known."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.psychometrics import battery
from analysis.psychometrics.person_scores import person_scores
from analysis.psychometrics.versions import pool
from benchmarks.short_form import CASES, population, sampled, simulate
from surveys.definitions.sampling import items_for
from surveys.definitions.steps import Questionnaire
from surveys.instruments.catalogue import builtin
from surveys.refusal import Refusal

XEQ = builtin("xeq")
SHORT = XEQ.shortened(1)


def row(**answers):
    return [answers.get(key, np.nan) for key in XEQ.item_ids]


def frame(instrument, people, seed=0):
    answers = population(instrument, np.random.default_rng(seed), people)
    return pd.DataFrame(sampled(instrument, answers, seed), columns=instrument.item_ids)


def test_a_persons_value_is_the_mean_of_their_sampled_dimension_means():
    answers = np.array([row(xeq_1=1, xeq_2=2, xeq_3=4, xeq_5=5), row(xeq_1=1, xeq_2=2, xeq_3=4), [3.0] * 18])
    found = person_scores(SHORT, answers)
    assert found.system == pytest.approx([3, np.nan, 3], nan_ok=True)
    assert found.factors["Utility"] == pytest.approx([4, np.nan, 3], nan_ok=True)
    assert person_scores(SHORT, answers, {"Engagement": 5}).system[0] == pytest.approx(2)
    assert person_scores(XEQ, answers).system == pytest.approx([np.nan, np.nan, 3], nan_ok=True)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.sampled_from(["xeq", "sse", "sus", "jian"]), st.integers(1, 4), st.integers(1, 40), st.integers())
def test_each_person_gets_the_sample_and_items_are_dealt_evenly(name, sample, people, seed):
    instrument = builtin(name).shortened(sample)
    hands = [items_for(instrument, seed, turn) for turn in range(people)]
    dealt = Counter(key for hand in hands for key in hand)
    for factor in {item.factor for item in instrument.items}:
        ids = {item.id for item in instrument.items if item.factor == factor}
        assert {len(ids.intersection(hand)) for hand in hands} == {min(sample, len(ids))}
        assert max(dealt[key] for key in ids) - min(dealt[key] for key in ids) <= 1


@pytest.mark.parametrize("name", ["xeq", "sse", "sus"])
def test_over_one_even_deal_a_persons_values_average_to_their_full_score_exactly(name):
    instrument = builtin(name).shortened(1)
    own = population(instrument, np.random.default_rng(1), 1)
    turns = np.lcm.reduce([len(each) for each in instrument.pools])
    values = person_scores(instrument, sampled(instrument, own.repeat(turns, axis=0), 1)).system
    assert values.std() > 0
    assert values.mean() == pytest.approx(person_scores(builtin(name), own).system[0])


@pytest.mark.parametrize("case", ["XEQ, 1, Utility weighs 3", "SSE, 1"])
def test_the_score_is_unbiased_and_its_interval_covers(case):
    found = simulate(CASES[case], people=30, studies=300)
    assert abs(found.bias) < 3 * found.bias_se
    assert 0.93 <= found.coverage <= 0.985


def test_it_has_item_means_with_their_own_n_and_nothing_personal():
    rows = frame(SHORT, 60).assign(condition=["a", "b"] * 30)
    found = battery.analyse(rows, SHORT)
    assert found.scores.overall.mean == pytest.approx(rows.mean(axis=1, numeric_only=True).mean())
    assert {key: (each.n, each.mean) for key, each in found.scores.items.items()} == {
        key: (rows[key].count(), pytest.approx(rows[key].mean())) for key in XEQ.item_ids
    }
    assert (found.scores.person, found.scores.histogram) == (None, ())
    skipped = (found.reliability, found.efa, found.cfa, found.invariance, found.retest, found.comparison.lda)
    assert {each.status for each in skipped} == {"skipped"}
    by_group = rows.mean(axis=1, numeric_only=True).groupby(rows.condition).mean()
    assert found.comparison.difference == pytest.approx(by_group["a"] - by_group["b"])
    (caution,) = found.scores.cautions
    assert "4 of the 18 items" in caution and "not from the scale's authors" in caution


def test_pooling_two_small_samples_keeps_an_item_that_only_one_was_asked():
    rows = frame(SHORT, 6)
    parts = [battery.score(part, SHORT).scores for part in (rows[:2], rows[2:])]
    assert len(parts[0].items) == 8
    assert {key: each.n for key, each in pool(parts).items.items()} == rows.count().to_dict()


def test_always_asking_the_same_items_is_warned_of():
    rows = pd.DataFrame([row(xeq_1=1 + n % 5, xeq_2=2, xeq_3=4, xeq_5=5) for n in range(10)], columns=XEQ.item_ids)
    assert "not drawn at random" in battery.score(rows, SHORT).scores.cautions[1]


def test_a_weighted_scales_mean_stays_in_its_range():
    sse = builtin("sse").shortened(1)
    best = pd.DataFrame([{"sse_2": 1, "sse_41": 7}] * 3, columns=sse.item_ids, dtype=float)
    assert battery.score(best, sse).scores.overall.mean == 1


UNEVEN = {
    "name": "mine",
    "scale": {1: "No", 5: "Yes"},
    "items": [{"id": f"a{n}", "text": "It", "weight": n} for n in (1, 3)],
}


@pytest.mark.parametrize(
    ("page", "why"),
    [
        ({"instrument": XEQ, "sample": 6}, "would ask every item"),
        ({"instrument": XEQ, "sample": 0}, "at least 1"),
        ({"instrument": XEQ, "sample": 1, "review": True}, "not in an expert review"),
        ({"instrument": SHORT}, "belongs beside"),
        ({"instrument": UNEVEN, "sample": 1}, "'a3' weighs over 2 times as much as 'a1'"),
    ],
)
def test_a_sample_that_cannot_be_right_is_refused(page, why):
    with pytest.raises(Refusal, match=why):
        Questionnaire.parse(page)
