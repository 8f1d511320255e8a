import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.linalg import block_diag

from analysis.psychometrics.battery import analyse
from analysis.psychometrics.cfa.candidates import cfa
from analysis.psychometrics.cfa.indices import incremental
from analysis.psychometrics.cfa.models import fit_model
from analysis.psychometrics.model_syntax import complete, measured_by, parse
from analysis.psychometrics.moments import Moments
from analysis.psychometrics.plan import Plan
from analysis.psychometrics.sample import select
from surveys.instruments.catalogue import builtin
from tests.analysis.psychometrics.studies import BATTERIES, likert, reference, reference_values, simulated
from tests.analysis.reports import simulated as story

GENERAL = {"g": "General", "G": "General"}


def assert_fit(ours, fit):
    assert ours.df == fit["df"]
    assert [ours.chi2, ours.aic, ours.bic] == approx([fit["chisq"], fit["aic"], fit["bic"]], abs=1e-3)
    keys = ["pvalue", "cfi", "tli", "rmsea", "rmsea.ci.lower", "rmsea.ci.upper", "srmr"]
    assert [ours.p, ours.cfi, ours.tli, ours.rmsea, *ours.rmsea_ci, ours.srmr] == approx(
        [fit[key] for key in keys], abs=1e-5
    )


def assert_robust(ours, fit):
    # Unlike χ² itself, the scaling is not flat at the optimum, so it shows lavaan's stopping error.
    assert ours.chi2 == approx(fit["chisq.scaled"], abs=1e-3, rel=2e-6)
    keys = [
        "pvalue.scaled",
        "cfi.robust",
        "tli.robust",
        "rmsea.robust",
        "rmsea.ci.lower.robust",
        "rmsea.ci.upper.robust",
    ]
    assert [ours.p, ours.cfi, ours.tli, ours.rmsea, *ours.rmsea_ci] == approx([fit[key] for key in keys], abs=1e-5)


def assert_estimates(ours, parameters, std="std", names=GENERAL):
    found = {(path.factor, "=~", path.indicator): path for path in ours.paths}
    found |= {(a, "~~", b): each for each in ours.covariances for a, b in (each.between, each.between[::-1])}
    for row in parameters:
        if row["lhs"] != row["rhs"]:
            each = found[names.get(row["lhs"], row["lhs"]), row["op"], row["rhs"]]
            # lavaan stops sooner, by more where an estimate is less certain.
            tolerance = 1e-4 * max(1, 10 * row["se"])
            assert [each.estimate, each.se] == approx([row["est"], row["se"]], abs=tolerance)
            assert each.standardised == approx(row[std], abs=1e-4)


@pytest.mark.parametrize("model", ["one_factor", "correlated", "second_order"])
@pytest.mark.parametrize("name", BATTERIES)
def test_each_model_matches_lavaan(name, model):
    ours, r = reference(name).results.cfa.models[model], reference(name).r["cfa"]
    expected = r.get(f"{model}_equal", r[model])["values"]
    assert ours.status == ("ok" if expected["admissible"] else "inadmissible")
    assert_fit(ours, expected["fit"])
    assert_estimates(ours, expected["parameters"])


@pytest.mark.parametrize("name", BATTERIES)
def test_robust_fit_and_validity_match_lavaan(name):
    ours, r = reference(name).results.cfa, reference(name).r["cfa"]
    assert_robust(ours.correlated.robust, r["mlm"]["values"]["fit"])
    for factor, expected in r["cr_ave"]["values"]["factors"].items():
        assert dict(ours.cr_ave[factor]) == approx(expected, abs=1e-4)
    matrix = pd.DataFrame(*r["htmt"]["values"].values())
    assert len(ours.htmt) == len(matrix) * (len(matrix) - 1) / 2
    assert [each.value for each in ours.htmt] == approx([matrix.loc[each.between] for each in ours.htmt], rel=1e-8)


@pytest.mark.parametrize("name", ["one_factor", "correlated", "second_order", "constrained", "bifactor"])
def test_a_researchers_own_syntax_matches_lavaan(name):
    frame, instrument, _, r = simulated()
    expected = r["cfa"][name]
    ours = analyse(frame, instrument, Plan(model=expected["syntax"], draws=20)).cfa.custom
    assert ours.status == ("ok" if expected["admissible"] else "inadmissible")
    assert_fit(ours, expected["fit"])
    assert_robust(ours.robust, expected["fit"])
    if expected["admissible"]:
        assert_estimates(ours, expected["parameters"], "std.all", {})


def test_the_null_model_and_nested_tests_match_lavaan():
    ours, r = simulated().results.cfa, simulated().r
    null = ours.null
    assert [null.chi2, null.df, null.rmsea, null.srmr, null.aic, null.bic] == approx(list(r["null"].values()))
    # Over three factors the second-order model restates the correlated one, so there is nothing to test between them.
    tests = {(each.simpler, each.fuller): each for each in ours.nested}
    assert set(tests) == {("one_factor", "second_order"), ("one_factor", "correlated")}
    test = tests["one_factor", "correlated"]
    assert test.chi2 == approx(r["cfa"]["one_factor"]["fit"]["chisq"] - r["cfa"]["correlated"]["fit"]["chisq"])
    assert [test.robust.chi2, test.df] == approx([r["nested"]["chi2"], r["nested"]["df"]], rel=1e-4)


@pytest.mark.parametrize("first", range(1, 240, 30))
def test_thirty_people_succeed_and_fail_where_lavaan_does(first):
    case = reference_values("edge_cases")[f"small_sample_{first}_{first + 29}"]
    frame, instrument, *_ = reference("hs1939")
    moments = select(frame[first - 1 : first + 29], instrument, Plan()).moments
    ours, expected = fit_model(parse(case["model"], instrument), moments), case["values"]
    if not expected["converged"]:
        assert ours.status == "not_converged"
    elif expected["admissible"]:
        assert ours.status == "ok"
        assert_fit(ours, expected["fit"])
    else:
        assert ours.status == "inadmissible"
        assert "Heywood" in ours.reason


def test_an_unidentified_model_gives_no_figures():
    frame, instrument, *_ = reference("hs1939")
    model = parse(reference_values("edge_cases")["unidentified_second_order"]["model"], instrument)
    assert "not identified" in fit_model(model, select(frame, instrument, Plan()).moments).reason


@pytest.mark.parametrize(("chi2", "df", "cfi", "tli"), [(465.08, 152, 0.9443, 0.9373), (327.55, 150, 0.9684, 0.9640)])
def test_the_sse_papers_chi_squares_give_its_corrected_indices(chi2, df, cfi, tli):
    assert incremental(chi2, df, 5792.80, 171) == approx((cfi, tli), abs=5e-5)


def test_two_opposed_factors_load_on_the_general_one_with_opposite_signs():
    answers = likert(np.random.default_rng(2), 400, [[0.8, 0]] * 4 + [[0, 0.8]] * 4, correlation=-0.6)
    ours = cfa(Moments.of("abcdefgh", answers), {"a": "abcd", "General": "efgh"})
    first, second = (path.standardised for path in ours.second_order.paths[-2:])
    assert first == approx(-second)
    assert first * second == approx(ours.correlated.covariances[0].standardised)
    assert ours.second_order.chi2 == approx(ours.correlated.chi2)
    assert all(loading.standardised > 0.6 for loading in ours.second_order.loadings.values())


def test_dimensions_of_one_general_factor_cannot_be_told_apart():
    xeq = builtin("xeq")
    frame = pd.DataFrame(likert(np.random.default_rng(3), 238, [[0.75]] * 18, points=5), columns=xeq.item_ids)
    ours = analyse(frame, xeq, Plan(draws=20)).cfa
    assert (ours.one_factor.status, ours.correlated.status) == ("ok", "inadmissible")
    assert "cannot be told apart" in ours.correlated.reason
    assert ours.second_order.reason == ours.correlated.reason
    assert ours.cr_ave == {}


def test_a_first_item_unrelated_to_the_rest_fits_as_it_would_last():
    half = likert(np.random.default_rng(0), 100, [[0.8]] * 9)
    answers = np.column_stack([[1] * 100 + [7] * 100, np.vstack([half, half])])
    moments = Moments.of("abcdefghij", answers)
    first, last = (fit_model(complete(measured_by({"F": ids})), moments) for ids in ("abcdefghij", "jihgfedcba"))
    assert first.chi2 == approx(last.chi2)
    assert first.loadings["a"].standardised == approx(0, abs=1e-6)
    assert "too weak" in first.cautions[0]


def test_an_improper_general_factor_does_not_make_distinct_dimensions_alike():
    # The general factor would explain 0.5 · 0.5 / 0.15 of A.
    loadings = np.repeat(0.8 * np.eye(3), 3, axis=0)
    common = loadings @ [[1, 0.5, 0.5], [0.5, 1, 0.15], [0.5, 0.15, 1]] @ loadings.T
    answers = np.random.default_rng(0).multivariate_normal(np.zeros(9), common + 0.36 * np.eye(9), 1000)
    ours = cfa(Moments.of("abcdefghi", answers), {"A": "abc", "B": "def", "C": "ghi"})
    assert (ours.correlated.status, ours.second_order.status) == ("ok", "inadmissible")
    assert ours.second_order.reason.startswith("The model explains over 100% of 'A'")


@pytest.mark.parametrize("order", ["abcdefghijk", "kjihgfedcba"])
def test_a_factor_over_two_clusters_takes_the_better_optimum_not_the_larger_eigenvalue(order):
    # Eight items that correlate 0.3 have the larger eigenvalue, but three that correlate 0.85 matter more to the fit.
    loose, tight = 0.3 + 0.7 * np.eye(8), 0.85 + 0.15 * np.eye(3)
    noise = np.random.default_rng(0).standard_normal((200, 11))
    answers = np.linalg.qr(noise - noise.mean(axis=0))[0] @ np.linalg.cholesky(block_diag(loose, tight)).T
    ours = fit_model(complete(measured_by({"F": order})), Moments.of("abcdefghijk", 14 * answers))
    assert ours.chi2 == approx(-200 * np.log(np.linalg.det(loose)))


@pytest.mark.parametrize(("own", "other"), [("xeq", "xeq-3d"), ("xeq-3d", "xeq")])
def test_xeq_s_two_keys_are_fitted_to_the_same_answers(own, other):
    frame, plan = story.answers(400), Plan(draws=20, ordinal=True)
    ours, theirs = (analyse(frame, builtin(name), plan).cfa for name in (own, other))
    assert list(ours.other_keys) == [other]
    assert ours.other_keys[other].model == theirs.correlated
    assert simulated().results.cfa.other_keys == {}
