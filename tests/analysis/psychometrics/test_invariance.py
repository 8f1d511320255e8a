import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from analysis.psychometrics import battery
from analysis.psychometrics.plan import Plan
from analysis.psychometrics.results import Results
from surveys.instruments.catalogue import builtin
from surveys.instruments.scoring import formulas, system_without
from surveys.refusal import Refusal
from tests.analysis.psychometrics.languages import LANGUAGE, XEQ, speakers, two_languages
from tests.analysis.psychometrics.studies import BATTERIES, likert, make_instrument, reference

BIASED = {"xeq_3": -0.6, "xeq_8": -0.6, "xeq_13": -0.6}


def checked(frame, instrument=XEQ, **plan):
    return battery.with_invariance(battery.score(frame, instrument, Plan(**plan)), frame, instrument)


@pytest.mark.parametrize(("name", "level"), list(zip(BATTERIES, ["metric", "configural", "metric"], strict=True)))
def test_the_three_models_match_lavaan(name, level):
    frame, instrument, _, r = reference(name)
    r = r["cfa"]["invariance"]
    ours, expected = checked(frame, instrument, invariance=r["group"]).invariance, r["values"]
    assert {name: group.n for name, group in ours.groups.items()} == expected["group_n"]
    for step in ("configural", "metric", "scalar"):
        own, fit = getattr(ours, step), expected[step]
        assert (own.status, own.df, own.chi2) == ("ok", fit["df"], approx(fit["chisq"], abs=1e-3))
        keys = ["cfi", "tli", "rmsea", "rmsea.ci.lower", "rmsea.ci.upper", "srmr"]
        assert [own.cfi, own.tli, own.rmsea, *own.rmsea_ci, own.srmr] == approx([fit[key] for key in keys], abs=1e-5)
    last = expected["scalar_vs_metric"]
    assert [ours.scalar.cfi_change, ours.scalar.test.p] == approx([last["d_cfi"], last["p"]], abs=1e-6)
    assert (ours.model, ours.level) == ("correlated", level)
    assert sum(group.fit.chi2 for group in ours.groups.values()) == approx(ours.configural.chi2)


@pytest.mark.parametrize("shift", [-0.6, 0])
def test_exactly_the_shifted_items_are_named_in_18_of_20_samples(shift):
    right = 0
    for seed in range(20):
        shifted = set(np.random.default_rng(seed).choice(XEQ.item_ids, 3, replace=False)) if shift else set()
        right += set(checked(two_languages(seed, dict.fromkeys(shifted, shift))).invariance.differing) == shifted
    assert right >= 18


def test_bias_is_measured_and_kept_out_of_a_true_difference():
    frame = two_languages(1, BIASED, (4000, 4000), level=0.3)
    ours = checked(frame).invariance
    assert (ours.model, ours.reference, set(ours.differing), ours.alike) == ("one_factor", "de", set(BIASED), False)
    # The ends of the scale take a little off the shift.
    assert [item.groups["en"].shift for item in ours.items.values()] == approx([0.57] * 3, abs=0.05)
    latent = ours.groups["en"].latent["General"]
    assert latent.ci[0] < -0.3 < latent.ci[1]
    assert ours.partial.holds and not ours.scalar.holds

    kept = [[item.id for item in items if item.id not in BIASED] for items in XEQ.factors.values()]
    scores = sum(frame[ids].mean(axis=1) for ids in kept) / 4
    (pair,) = ours.without
    a, b = (scores[frame[LANGUAGE] == name] for name in (pair.a, pair.b))
    assert [pair.difference, *pair.ci] == approx(
        [a.mean() - b.mean(), *stats.ttest_ind(a, b, equal_var=False).confidence_interval()]
    )


def test_a_first_item_that_measures_nothing_in_one_group_is_named():
    ours = checked(two_languages(2, loadings={"xeq_1": 0})).invariance
    assert ours.differing == ("xeq_1",)
    assert [each.loading for each in ours.items["xeq_1"].groups.values()] == approx([0, 0.6], abs=0.12)


def test_small_groups_and_people_in_no_group_are_left_out():
    random = np.random.default_rng(0)
    sizes = {"en": 300, "de": 100, "fr": 200, "it": 99, None: 150}
    frame = pd.concat([speakers(random, name, n, {"xeq_5": -1} if name == "fr" else {}) for name, n in sizes.items()])
    ours = checked(frame).invariance
    assert (list(ours.groups), ours.left_out, ours.differing) == (["de", "en", "fr"], ("it",), ("xeq_5",))
    assert (ours.items["xeq_5"].df, len(ours.without)) == (4, 3)


def test_it_runs_unasked_for_language_and_stakeholder_group_and_survives_json():
    frame = two_languages(0, BIASED, (400, 99)).assign(stakeholder_group=[*["Sales", "Users"] * 249, "Sales"])
    results = battery.analyse(frame, XEQ, Plan(draws=20))
    assert (results.invariance.column, results.invariance.status) == ("stakeholder_group", "ok")
    (language,) = results.other_invariance
    assert (language.column, language.status) == (LANGUAGE, "skipped")
    assert "two groups of at least 100" in language.reason
    assert Results.model_validate_json(results.model_dump_json()) == results


def test_two_items_of_a_factor_always_stay_equal():
    frame = pd.DataFrame(
        likert(np.random.default_rng(0), 1200, np.repeat(0.8 * np.eye(2), 3, axis=0)), columns=[*"abcdef"]
    )
    frame["side"] = ["left", "right"] * 600
    frame.loc[frame.side == "right", ["a", "b"]] += [1, -1]
    ours = checked(frame, make_instrument({"F": "abc", "G": "def"}, points=(0, 8)), invariance="side").invariance
    assert (len(ours.differing), ours.unresolved) == (1, ("F",))


def test_answers_that_no_model_fits_name_no_item():
    frame = two_languages(0, BIASED)
    constant = checked(frame.assign(xeq_2=frame.xeq_2.where(frame[LANGUAGE] == "en", 3))).invariance
    assert constant.reason.startswith("In 'de': Everyone gave the same answer to 'xeq_2'")

    # The first item would need a loading of √(0.8 · 0.8 / 0.4), which is over 1.
    answers = np.random.default_rng(0).multivariate_normal([0] * 3, [[1, 0.8, 0.8], [0.8, 1, 0.4], [0.8, 0.4, 1]], 600)
    frame = pd.DataFrame(answers, columns=[*"abc"]).assign(side=[1, 2] * 300)
    ours = checked(frame, make_instrument({None: "abc"}, points=(-9, 9)), invariance="side").invariance
    assert (ours.level, ours.configural.status, ours.differing, ours.alike) == ("none", "inadmissible", (), False)
    assert [(group.fit, group.latent) for group in ours.groups.values()] == [(None, {})] * 2


def test_a_column_that_is_not_there_is_refused():
    with pytest.raises(Refusal, match="no column 'tongue'"):
        checked(two_languages(), invariance="tongue")


@pytest.mark.parametrize("name", ["xeq", "sus", "sse"])
def test_a_score_without_some_items_keeps_its_range(name):
    instrument = builtin(name)
    full, rest = formulas(instrument).system, system_without(instrument, instrument.item_ids[:3])
    best = {item.id: instrument.keyed(item, instrument.highest) for item in instrument.items[3:]}
    worst = {item.id: instrument.keyed(item, instrument.lowest) for item in instrument.items[3:]}
    assert [rest.apply(worst), rest.apply(best)] == approx([full.low, full.high])
