import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import optimize

from analysis.psychometrics.decisions.summary import decisions
from analysis.psychometrics.frames import Trials
from analysis.psychometrics.results.effects import Design
from tests.analysis.psychometrics.experiments import trials

BETWEEN = Design(between=("explanation",))
ROWS = trials()


def one_person(rows, **more):
    frame = pd.DataFrame(rows, columns=["correct", "advice", "first", "final"])
    found = decisions(Trials(frame.assign(participant=1, case=frame.index, **more), Design()))
    return found, {name: measure.overall.mean for name, measure in found.measures.items()}


def test_each_measure_has_its_own_trials():
    found, means = one_person([*map(list, ["AAAA", "AABA", "AABB", "AABA", "ABAB", "ABAA", "ABBB"]), [*"ABA", None]])
    assert (found.trials, found.undecided) == (7, 1)
    assert means == approx(
        {"accuracy": 4 / 7, "first_accuracy": 3 / 7, "ai_accuracy": 4 / 7, "agreement": 5 / 7, "switch": 3 / 5}
        | {"over_reliance": 2 / 3, "under_reliance": 1 / 4, "rair": 2 / 3, "rsr": 1 / 2}
    )


def test_a_number_has_its_error_and_its_weight_of_advice():
    found, means = one_person([[10, 12, 4, 10], [10, 6, 6, 7], [0, 0, 10, 15]], numeric=True)
    assert means == approx({"error": 6, "first_error": 20 / 3, "ai_error": 2, "weight_of_advice": (0.75 - 0.5) / 2})
    assert "right or wrong" in found.model.reason


def test_a_choice_coded_zero_is_a_choice():
    assert one_person([[0, 0, np.nan, 0], [1, 0, 1.0, 0]])[1]["accuracy"] == 0.5


def test_the_team_is_set_against_the_ai_only_where_it_gave_advice():
    rows = ROWS.assign(advice=ROWS.advice.where(ROWS.explanation == "why"))
    team, advised = decisions(Trials(rows, BETWEEN)).team["ai_accuracy"], rows.dropna()
    assert [team.n_a, team.mean_a, team.mean_b] == approx([30, (advised.final == advised.correct).mean(), 2 / 3])


def test_someone_who_met_a_case_twice_counts_once_for_it():
    case = decisions(Trials(pd.concat([ROWS, ROWS[:1], ROWS[:1]]), BETWEEN)).cases["c0"]
    own = ROWS[ROWS.case == "c0"]
    assert (case.people, case.measures["accuracy"]) == (60, approx((own.final == own.correct).mean()))


def test_the_model_is_the_same_whichever_grouping_is_the_larger():
    rows = ROWS.assign(part=ROWS.index // 5 % 2)
    one, other = (
        decisions(Trials(each, Design(within=("part",)))).model
        for each in (rows, rows.rename(columns={"participant": "case", "case": "participant"}))
    )
    assert [one.loglik, one.sd.person, one.fixed["1"].se] == approx(
        [other.loglik, other.sd.case, other.fixed["1"].se], rel=1e-3
    )


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        (ROWS.assign(final=ROWS.correct), "Every decision is right"),
        (ROWS.assign(final=ROWS.final.where(ROWS.explanation == "none", ROWS.correct)), "'why' the decisions are all"),
        (ROWS.assign(final=ROWS.advice), "perfectly"),
        (ROWS[ROWS.case == "c1"], "several cases"),
        (ROWS[(ROWS.explanation == "none") | (ROWS.participant == 1)], "Only one person"),
    ],
)
def test_a_model_that_cannot_be_trusted_is_a_reason(rows, reason):
    assert reason in decisions(Trials(rows, BETWEEN)).model.reason


def test_a_search_that_stops_short_is_not_reported(monkeypatch):
    search = optimize.minimize
    monkeypatch.setattr(optimize, "minimize", lambda *a, **k: search(*a, **k | {"options": {"maxiter": 1}}))
    assert "did not converge" in decisions(Trials(ROWS, BETWEEN)).model.reason


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["approve", "approve", "refuse", None]), min_size=24, max_size=24))
def test_any_decisions_give_shares_or_a_reason(final):
    found = decisions(Trials(trials(6, 4).assign(final=final), BETWEEN))
    assert found.status == "skipped" or all(0 <= each.overall.mean <= 1 for each in found.measures.values())
