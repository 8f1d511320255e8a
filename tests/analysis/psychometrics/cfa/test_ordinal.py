import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from analysis.psychometrics.battery import analyse
from analysis.psychometrics.moments import Moments
from analysis.psychometrics.plan import Plan
from analysis.psychometrics.polychorics import polychorics
from analysis.psychometrics.results import Results
from analysis.psychometrics.sample import select
from tests.analysis.psychometrics.studies import FOLDER, likert, make_instrument, reference, simulated

LAVAAN = pd.read_csv(FOLDER / "ordinal.csv", index_col=0)
CUSTOM = "A =~ NA*q1 + l*q2 + l*q3 + q4 + q5\nB =~ q5 + q6 + 0.8*q7 + q8\nA ~~ 1*A; q1 ~~ q6"
ORDINAL = Plan(ordinal=True, draws=20)


def keyed():
    frame, instrument, *_ = simulated()
    return pd.DataFrame(select(frame, instrument, Plan()).keyed, columns=instrument.item_ids)


def analysed(frame, **plan):
    factors = {name: [item.id for item in items] for name, items in simulated().instrument.factors.items()}
    return analyse(frame, make_instrument(factors), ORDINAL.model_copy(update=plan))


def assert_as_lavaan(ours, fit):
    assert (ours.df, ours.chi2) == (fit["df"], approx(fit["chisq.scaled"], abs=0.002))
    expected = [fit[key] for key in ("cfi.scaled", "tli.scaled", "rmsea.scaled", "srmr")]
    assert [ours.cfi, ours.tli, ours.rmsea, ours.srmr] == approx(expected, abs=1e-5)


def assert_case(ours, case):
    expected, third = LAVAAN.loc[case], ours.loadings["q3"]
    assert ours.status == ("ok" if expected.admissible else "inadmissible")
    assert_as_lavaan(ours, expected)
    assert [third.estimate, third.se, third.standardised] == approx(
        [expected.estimate, expected.se, expected.standardised], abs=1e-4
    )


@pytest.mark.parametrize("name", ["bfi", "bfi_two_factor"])
def test_the_reference_sets_match_lavaan(name):
    frame, instrument, _, r = reference(name)
    expected, ours = r["cfa"]["wlsmv"]["values"], analyse(frame, instrument, ORDINAL).cfa.correlated.ordinal
    assert_as_lavaan(ours, expected["fit"])
    assert ours.rmsea_ci == approx([expected["fit"][f"rmsea.ci.{end}.scaled"] for end in ("lower", "upper")], abs=1e-5)
    loadings = {row["rhs"]: row for row in expected["parameters"] if row["op"] == "=~"}
    for key, own in ours.loadings.items():
        assert [own.estimate, own.se, own.standardised] == approx(
            [loadings[key][k] for k in ("est", "se", "std")], abs=1e-4
        )
    found = polychorics(select(frame, instrument, Plan()).moments)
    assert found.correlation == approx(np.array(expected["polychoric"]["values"]), abs=1e-6)


def test_every_kind_of_model_matches_lavaan_and_survives_json():
    results = analysed(keyed(), model=CUSTOM)
    for name in ("one_factor", "correlated", "second_order", "custom"):
        assert_case(results.cfa.models[name].ordinal, name)
    assert Results.model_validate_json(results.model_dump_json()) == results


def test_ordinal_alpha_omega_and_polychoric_efa_match_r():
    results = analysed(keyed(), polychoric_efa=True, factors=1)
    for ours, case in ((results.reliability, "one_factor"), (results.reliability.factors["A"], "A")):
        assert [ours.ordinal.alpha, ours.ordinal.omega] == approx(list(LAVAAN.loc[case, ["alpha", "omega"]]), abs=1e-5)
    assert results.efa.communalities["q3"] == approx(LAVAAN.communality["one_factor"], abs=1e-5)
    assert results.efa.eigenvalues == approx(simulated().results.efa.eigenvalues)


def test_answers_that_nobody_chose_are_passed_over():
    frame = keyed()
    frame = frame.assign(q1=frame.q1.replace(3, 2), q5=frame.q5.clip(lower=3))
    assert_case(analysed(frame).cfa.correlated.ordinal, "unchosen_answers")


def test_the_empty_cell_of_two_yes_or_no_items_gets_half_a_person():
    frame = keyed()
    frame = frame.assign(q1=1 + ((frame.q1 > 2) | (frame.q2 > 3)), q2=1 + (frame.q2 > 3))
    assert pd.crosstab(frame.q1, frame.q2).loc[1, 2] == 0
    assert_case(analysed(frame).cfa.correlated.ordinal, "empty_corner")


def test_correlations_that_are_not_positive_definite_are_fitted_with_a_caution_but_not_explored():
    assert LAVAAN.least_eigenvalue["not_positive_definite"] < 0
    results = analysed(1 + (keyed()[:60] > 3), polychoric_efa=True)
    assert_case(results.cfa.one_factor.ordinal, "not_positive_definite")
    assert "not positive definite" in results.cfa.one_factor.ordinal.cautions[0]
    assert "not positive definite" in results.efa.extraction.reason


def test_over_two_factors_the_second_order_model_restates_the_correlated_one():
    frame, instrument, *_ = reference("bfi_two_factor")
    ours = analyse(frame, instrument, ORDINAL).cfa
    first, second = (path.standardised for path in ours.second_order.ordinal.paths[-2:])
    assert first * second == approx(ours.correlated.ordinal.covariances[0].standardised)
    assert ours.second_order.ordinal.chi2 == approx(ours.correlated.ordinal.chi2)


@pytest.mark.parametrize(
    ("change", "model", "reason"),
    [
        (lambda frame: frame.assign(q1=frame.q1.clip(upper=4) + np.arange(260) / 260), "", "at most 12 different"),
        (lambda frame: frame.assign(q1=frame.q2.clip(2, 4)), "", "'q1' and 'q2' cannot be estimated"),
        (lambda frame: frame, "A =~ q1 + q2 + q3\nS =~ q9", "error variance of 'q9'"),
    ],
)
def test_what_cannot_be_ordinal_gives_a_reason_beside_maximum_likelihood(change, model, reason):
    ours = analysed(change(keyed()), model=model).cfa.models["custom" if model else "one_factor"]
    assert ours.chi2 > 0
    assert (ours.ordinal.status, reason in ours.ordinal.reason) == ("skipped", True)


def test_nothing_ordinal_is_computed_unless_asked_for():
    results = simulated().results
    assert (results.cfa.correlated.ordinal, results.reliability.ordinal, results.efa.polychoric) == (None, None, False)
    assert "at least 50 people" in analysed(keyed()[:30]).cfa.correlated.ordinal.reason


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(8, 80), st.integers(2, 7), st.floats(0, 0.95))
def test_turning_an_item_round_only_turns_its_correlations(seed, people, points, loading):
    answers = likert(np.random.default_rng(seed), people, [[loading]] * 4, points=points)
    signs = np.array([-1, 1, 1, 1])
    plain, turned = (polychorics(Moments.of("abcd", each)) for each in (answers, answers * signs))
    assert type(plain) is type(turned)
    if hasattr(plain, "correlation"):
        assert turned.correlation == approx(plain.correlation * np.outer(signs, signs), abs=1e-6)
        assert turned.variances == approx(plain.variances, rel=1e-4)
        assert (plain.variances > 0).all()
