import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from analysis.psychometrics.battery import analyse
from analysis.psychometrics.plan import Plan
from analysis.psychometrics.results import Results
from tests.analysis.psychometrics.studies import FOLDER, make_instrument, simulated

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
SECTIONS = ("scores", "reliability", "efa", "cfa", "comparison")


def run(frame, instrument=None, **plan):
    results = analyse(frame, instrument or simulated().instrument, Plan(draws=20, **plan))
    text = json.dumps(results.model_dump(mode="json"), allow_nan=False)
    assert Results.model_validate_json(text) == results
    return results


def skipped(results):
    return {name for name in SECTIONS if getattr(results, name).status == "skipped"}


@pytest.fixture
def frame():
    return simulated().frame.query("wave == 1 and condition != 'c'")


def test_the_published_keys_are_all_there():
    keys = set(pd.json_normalize(simulated().results.model_dump(mode="json")).columns)
    expected = {
        "n": "rows complete",
        "scores": "overall.mean overall.sd overall.ci overall.n factors.A.ci groups.a.overall.n groups.a.factors.A.sd",
        "reliability": "alpha alpha_ci omega factors.A.alpha factors.A.omega",
        "reliability.items.q1": "item_total item_rest alpha_if_deleted",
        "efa": "kmo bartlett.chi2 bartlett.df bartlett.p eigenvalues parallel_factors communalities.q1 loadings.q1",
        "cfa.second_order": "status chi2 df cfi tli rmsea rmsea_ci srmr aic bic",
        "cfa.one_factor.robust": "chi2 cfi tli rmsea",
        "cfa.correlated.loadings.q1": "estimate se standardised",
        "comparison": "welch.t student.df cohen_d cohen_d_ci mann_whitney.u mixed.p lda.accuracy_sd lda.f1_sd",
        "retest": "n pearson.r pearson.p icc3.value icc3k.ci icc2.p",
        "content_validity": "status reason",
    }
    assert {f"{section}.{key}" for section, names in expected.items() for key in names.split()} <= keys


def test_the_same_inputs_give_the_same_numbers(frame):
    assert run(frame) == run(frame)
    assert run(frame).comparison.lda != run(frame, seed=1).comparison.lda


def test_progress_counts_the_steps(frame):
    calls = []
    analyse(frame, simulated().instrument, progress=lambda name, done, total: calls.append((done, total)))
    assert calls == [(done, len(calls)) for done in range(len(calls))]
    assert len(calls) > 7


def test_a_companion_scale_correlates_as_in_r():
    ours, r = simulated().results.companions["test"], simulated().r["companion"]
    assert [ours.r, *ours.ci] == approx([r["r"], *r["ci"]], rel=1e-8)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [(0, set(SECTIONS)), (1, set(SECTIONS[1:])), (10, {"efa", "cfa"}), (49, {"efa", "cfa"}), (50, set())],
)
def test_few_people(frame, rows, expected):
    assert skipped(run(frame[:rows])) == expected


def test_a_frame_with_no_columns():
    assert run(pd.DataFrame(), group="condition").cfa.one_factor.status == "skipped"


def test_a_constant_item(frame):
    results = run(frame.assign(q3=4))
    assert skipped(results) == {"efa", "cfa"}
    assert "'q3'" in results.efa.reason
    assert "'q3'" in results.reliability.cautions[0]
    assert results.reliability.items["q3"].item_total is None
    assert results.comparison.lda.status == "ok"


def test_two_identical_items(frame):
    results = run(frame.assign(q3=frame["q9"]))
    assert skipped(results) == {"efa", "cfa"}
    assert "'q3' and 'q9'" in results.cfa.reason
    assert results.reliability.omega is None
    assert "inflates alpha" in results.reliability.cautions[0]


def test_one_group_and_one_domain(frame):
    assert skipped(run(frame.assign(condition="a"))) == {"comparison"}
    compared = run(frame.assign(domain="only")).comparison
    assert (compared.mixed.status, compared.lda.status) == ("skipped", "ok")


def test_a_wrongly_keyed_first_item(frame):
    results = run(frame.assign(q1=6 - frame["q1"]))
    assert "reverse key of 'q1'" in results.reliability.cautions[0]
    assert results.cfa.correlated.chi2 == approx(run(frame).cfa.correlated.chi2)


def test_a_faulty_custom_model_spoils_nothing_else(frame):
    cfa = run(frame, model="F =~ nope").cfa
    assert (cfa.custom.status, cfa.correlated.status) == ("skipped", "ok")


@settings(max_examples=80)
@given(
    st.sampled_from([2, 3, 4, 7, 20, 60]),
    st.lists(st.sampled_from(["F", "G", "H", None]), min_size=1, max_size=7),
    st.sampled_from([[3], [1, 5], [1, 2, 3, 4, 5], [5] * 20 + [4], [1, 2, 3, 4, 5] * 4 + [np.nan]]),
    st.integers(0, 10_000),
)
def test_awkward_answers_never_crash_or_give_nan(n, homes, answers, seed):
    random = np.random.default_rng(seed)
    ids = [f"i{place}" for place in range(len(homes))]
    factors = {home: [item for item, own in zip(ids, homes, strict=True) if own == home] for home in homes}
    frame = pd.DataFrame(random.choice(answers, (2 * n, len(ids))), columns=ids).assign(
        participant=[*range(n)] * 2,
        wave=[1] * n + [2] * n,
        condition=random.choice([*"aaaabbbb", None, *"c" * (seed % 5 == 0)], 2 * n),
        domain=random.choice([*"xy"], 2 * n),
    )
    counts = run(frame, make_instrument(factors, reverse=["i1"]), signed_rank=True).n
    assert counts.complete == len(frame[:n].dropna(subset=ids))


def test_records_planning_and_quick_scores_import_little():
    script = """
import sys
from analysis.psychometrics import model_syntax, plan, planning, results
print([name for name in ("numpy", "pandas", "scipy", "django") if name in sys.modules])
import pandas
from analysis.psychometrics import battery, content, versions
from surveys.instruments.catalogue import builtin
battery.score(pandas.DataFrame(3, range(3), builtin("xeq").item_ids), builtin("xeq"))
print([name for name in ("scipy.stats", "pingouin", "semopy", "statsmodels", "sklearn") if name in sys.modules])
"""
    printed = subprocess.run([sys.executable, "-c", script], cwd=FOLDER.parents[3], capture_output=True, text=True)
    assert printed.stdout.split() == ["[]", "[]"], printed.stderr
