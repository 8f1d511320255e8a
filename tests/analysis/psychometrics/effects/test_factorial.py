"""R's own values are met in `test_analyse_experiments`, and R itself is run in `exports/test_experiment`."""

import numpy as np
import pingouin
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from analysis.psychometrics.effects.factorial import describe, effects
from analysis.psychometrics.frames import Blocks
from analysis.psychometrics.results.effects import Design, Effects
from tests.analysis.psychometrics.experiments import blocks

TIMES = {"time": ["t1", "t2", "t3"]}
ONE_WAY, TWO_WAY = Design(between=("group",)), Design(between=("group", "form"))
REPEATED, MIXED = Design(within=("time",)), Design(between=("group",), within=("time",))
CROSSING = {("a", "x"): 5, ("a", "y"): 9, ("b", "x"): 12, ("b", "y"): 4}


def of(rows, design):
    return effects(Blocks(rows, design).people("y"))


def crossed(sizes):
    return blocks(sizes, between=("group", "form"))


def test_unequal_groups_agree_with_pingouins_type_three_anova_and_its_ancova():
    rows = crossed(CROSSING)
    theirs = pingouin.anova(rows, dv="y", between=["group", "form"], ss_type=3)
    assert [term.f for term in of(rows, TWO_WAY).terms.values()] == approx(theirs["F"].dropna().tolist()[-3:])
    theirs = pingouin.ancova(rows, dv="y", between="group", covar="age")
    ours = of(rows, Design(between=("group",), covariates=("age",)))
    assert [term.f for term in ours.terms.values()] == approx(theirs["F"][:2].tolist())


def test_repeated_measures_agree_with_pingouin():
    rows, columns = blocks({"a": 15}, TIMES), {"dv": "y", "within": "time", "subject": "participant"}
    ours, theirs = of(rows, REPEATED), pingouin.rm_anova(rows, correction=True, **columns).iloc[0]
    term = ours.terms["time"]
    assert [term.f, term.epsilon, term.p_corrected] == approx([theirs["F"], theirs["eps"], theirs["p_GG_corr"]])
    assert ours.ranks["time"].p == approx(pingouin.friedman(rows, **columns)["p_unc"].iloc[0])


def test_a_thousand_null_studies_give_a_finding_one_time_in_twenty():
    """Unequal groups, and no sphericity. 3.2% to 6.8% is the 99% range of a true 5%."""
    rows = blocks({"a": 14, "b": 22}, TIMES)
    design, findings = Blocks(rows, MIXED), []
    for seed in range(1000):
        random = np.random.default_rng(seed)
        found = effects(design.people((random.normal(size=(36, 1)) + random.normal(size=(36, 3)).cumsum(1)).ravel()))
        findings.append([*(term.clear for term in found.terms.values()), found.order.p < 0.05])
    assert np.mean(findings, axis=0) == approx([0.05] * 4, abs=0.018)


def test_people_who_lack_anything_are_left_out_and_counted():
    rows = blocks({"a": 8, "b": 8}, TIMES).drop(index=0)
    rows.loc[4, "y"] = np.nan
    rows["age"] = rows.age.where(rows.participant != 2)
    rows["group"] = rows.group.where(rows.participant != 3)
    design = MIXED.model_copy(update={"covariates": ("age",)})
    found = of(rows, design)
    assert (found.people, found.left_out) == (12, 4)
    assert found.terms == of(rows[rows.participant > 3], design).terms
    overall = describe(Blocks(rows, design).people("y")).overall
    assert (overall.n, overall.mean) == (16, approx(rows.groupby("participant").y.mean().mean()))


def test_a_control_stands_outside_the_crossing_and_is_set_against_each_condition():
    rows = crossed(CROSSING | {("none", "none"): 7})
    found = of(rows, TWO_WAY)
    assert found.terms == of(rows[rows.group != "none"], TWO_WAY).terms and found.left_out == 0
    observed = rows.groupby(["group", "form"]).y.mean()
    assert {pair.a: pair.difference for pair in found.against_controls} == approx(
        {", ".join(levels): observed[levels] - observed["none", "none"] for levels in CROSSING}
    )


def test_a_level_at_which_nobody_has_the_outcome_is_left_out_with_a_caution():
    rows = blocks({"a": 12}, TIMES)
    found = of(rows.assign(y=rows.y.where(rows.time != "t2")), REPEATED)
    assert found.terms == of(rows[rows.time != "t2"], REPEATED).terms and "'t2'" in found.cautions[0]


@pytest.mark.parametrize(
    ("rows", "design", "reason"),
    [
        (crossed(CROSSING | {("b", "y"): 0}), TWO_WAY, "Nobody with complete data is in 'b, y'"),
        (crossed({("a", "x"): 5, ("b", "y"): 5}), TWO_WAY, "cannot be told apart"),
        (crossed(CROSSING | {("b", "y"): 1}), TWO_WAY, "Only one person with complete data is in 'b, y'"),
        (blocks({"a": 1}, TIMES), REPEATED, "One person"),
        (blocks({"a": 5}), ONE_WAY, "at least two levels"),
        (blocks({"a": 5, "b": 5}).assign(y=[0.1] * 5 + [0.7] * 5), ONE_WAY, "does not vary"),
        (blocks({"a": 5, "b": 5}).assign(y=np.nan), ONE_WAY, "Nobody has"),
        (blocks({"a": 5}, TIMES)[:0], MIXED, "Nobody has"),
        (blocks({"a": 5, "b": 5}).assign(age=0.1), Design(between=("group",), covariates=("age",)), "covariates"),
    ],
)
def test_what_cannot_be_trusted_is_a_reason(rows, design, reason):
    assert reason in of(rows, design).reason


def test_a_change_that_is_the_same_for_everyone_has_no_test_while_the_groups_do():
    rows = blocks({"a": 6, "b": 6}, TIMES)
    found = of(rows.assign(y=rows.age + rows.index % 3 * 0.1), MIXED)
    assert found.terms["group"].f > 0 and "no spread" in found.terms["time"].reason
    assert {(pair.p, pair.clear) for pair in found.pairs["time"]} == {(None, False)}


def test_a_drift_with_position_is_found_unless_the_order_was_fixed():
    rows = blocks({"a": 200}, TIMES)
    low, high = of(rows.assign(y=rows.y + 0.3 * rows.position), REPEATED).order.ci
    assert 0.2 < low < 0.3 < high < 0.4
    assert "one order" in of(rows.assign(position=rows.index % 3), REPEATED).order.reason


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([1, 1, 2, 3, 5, np.nan]), min_size=27, max_size=27), st.randoms())
def test_any_answers_give_a_result_that_the_order_of_rows_does_not_change(values, random):
    rows = blocks({"a": 4, "b": 5}, TIMES).assign(y=values)
    found, again = of(rows, MIXED), of(rows.loc[random.sample(range(27), 27)], MIXED)
    assert found.status == again.status
    if isinstance(found, Effects):
        assert [getattr(term, "f", 0) for term in found.terms.values()] == approx(
            [getattr(term, "f", 0) for term in again.terms.values()]
        )
