"""`analyse` on experiments: R's values for public studies, and files that must be refused or accounted for."""

import json
import subprocess
import sys
from io import StringIO
from pathlib import Path

import pandas as pd
import pytest
from django.core.management import call_command
from pytest import approx

from surveys.refusal import Refusal
from tests.analysis.psychometrics.experiments import blocks, trials
from tests.analysis.reports import simulated
from tests.shared import shared_file

TRIALS = ("--trials", "--between", "explanation")
MIXED = ("--outcome", "y", "--between", "group", "--within", "time")
ROWS = blocks({"a": 6, "b": 6}, {"time": ["t1", "t2"]})


def analyse(file, *options):
    output = StringIO()
    call_command("analyse", str(file), *map(str, options), stdout=output, stderr=StringIO())
    return output.getvalue()


def results(file, *options):
    return json.loads(analyse(file, "--json", *options))


def reference(name, *options):
    folder = shared_file("reference/experiments")
    return results(folder / f"{name}.csv", "--id", "person", *options), json.loads(
        (folder / f"{name}.json").read_text()
    )


def assert_meets(ours, theirs, **tolerance):
    """Every value of R's. Pairs are matched by name, and turned round if need be."""
    if isinstance(theirs, dict):
        for key, value in theirs.items():
            assert_meets(ours[key], value, **tolerance)
    elif isinstance(theirs, list) and isinstance(theirs[0], dict):
        turned = [pair | {"a": pair["b"], "b": pair["a"], "difference": -pair["difference"]} for pair in ours]
        by_name = {(pair["a"], pair["b"]): pair for pair in ours + turned}
        assert len(ours) == len(theirs)
        for pair in theirs:
            assert_meets(by_name[pair["a"], pair["b"]], pair, **tolerance)
    elif isinstance(theirs, str):
        assert ours == theirs
    else:
        assert ours == approx(theirs, **tolerance or {"rel": 1e-8, "abs": 1e-14})


@pytest.fixture
def saved(tmp_path):
    def save(rows):
        rows.to_csv(path := tmp_path / "rows.csv", index=False)
        return path

    return save


def test_people_in_twelve_conditions_count_once():
    ours, r = reference("roads_sus", "--instrument", "sus", "--within", "interface,requests")
    assert_meets(ours["effects"]["score"], r["score"])
    assert_meets(ours["scores"]["overall"], r["overall"])
    friedman = ours["effects"]["score"]["ranks"]["interface"]
    assert_meets(friedman | {"chi2": friedman["statistic"]}, r["friedman_interface"])
    assert ours["n"]["complete"] == ours["reliability"]["n"] == 23
    assert (ours["repeated"]["blocks"], len(ours["repeated"]["consistency"])) == (276, 12)


def test_a_factorial_with_a_control_and_a_covariate_meets_r(tmp_path):
    items = [{"id": f"s{number}", "text": f"Statement {number}"} for number in range(1, 9)]
    (scale := tmp_path / "scale.yaml").write_text(
        json.dumps({"name": "S", "scale": {1: "No", 5: "Yes"}, "items": items})
    )
    crossed, rated = ("--between", "technique,representation"), ("--instrument", scale, "--scores-only")
    ours, r = reference("delaunay_compas", *rated, *crossed)
    assert_meets(ours["effects"]["score"], r["score"])
    ours, _ = reference("delaunay_compas", *rated, "--between", "technique")
    assert_meets(ours["effects"]["score"], r["score_by_technique"])
    ours, _ = reference("delaunay_compas", "--outcome", "precision", "--covariates", "age", *crossed)
    assert_meets(ours["effects"]["precision"], r["precision_with_age"])


def test_a_mixed_design_with_unequal_groups_meets_r():
    ours, r = reference(
        "obrien_kaiser", "--outcome", "value", "--between", "treatment,gender", "--within", "phase,hour"
    )
    assert_meets(ours["effects"], r)
    assert list(ours["effects"]["value"]["terms"]) == list(r["value"]["terms"])


def test_decisions_meet_r():
    ours, r = reference("simulated_trials", *TRIALS)
    assert_meets(ours["decisions"]["measures"], r["measures"])
    assert_meets(ours["effects"]["accuracy"], r["accuracy_effects"])
    assert_meets(ours["decisions"]["model"], r["model"], abs=0.005)
    ours, r = reference("verbagg", "--trials", "--between", "gender")
    assert_meets(ours["decisions"]["model"], r["model"], abs=0.005)


def test_the_same_people_rating_two_versions_are_compared_as_pairs():
    file, options = shared_file("exports/awkward/within_long.csv"), ("--instrument", "sus", "--within", "ConditionID")
    ours = results(file, "--id", "UserID", *options)
    assert ours["scores"]["overall"]["ci"] == approx([43.937, 69.313], abs=1e-3)
    assert ours["effects"]["score"]["pairs"]["ConditionID"][0]["p"] == approx(0.000313, abs=1e-6)
    with pytest.raises(Refusal, match="No two rows have the same participant in 'id'"):
        results(file, *options)


def test_a_condition_within_people_is_no_group_while_a_team_still_is(saved):
    parts = [simulated.groups(["Sales", "Staff"], 10).reset_index(names="participant") for _ in range(2)]
    rows = pd.concat([part.assign(Condition=name) for part, name in zip(parts, "AB", strict=True)])
    rows.iloc[0, 3] = None
    ours = results(saved(rows), "--instrument", "xeq", "--within", "condition")
    assert {name: group["overall"]["n"] for name, group in ours["scores"]["groups"].items()} == {
        "Sales": 10,
        "Staff": 10,
    }
    assert ours["comparison"]["student"]["df"] == 18
    assert [ours["effects"]["score"][key] for key in ("people", "left_out")] == [19, 1]
    assert list(ours["factor_effects"]) == list(simulated.XEQ.factors)


def test_every_row_left_out_is_accounted_for(saved):
    strays = [ROWS[:1], ROWS[2:3].assign(y=None), ROWS[4:5].assign(time=None), ROWS[6:7].assign(participant="")]
    ours = results(saved(pd.concat([ROWS, *strays])), *MIXED)
    assert [entry["count"] for entry in ours["reading"]["left_out"]] == [1, 1, 1, 1]
    assert ours["effects"] == results(saved(ROWS), *MIXED)["effects"]


def test_missing_codes_exponents_and_a_variable_called_wave_are_read(saved):
    rows = ROWS.rename(columns={"time": "wave"}).assign(y=[f"{value * 1e-7:e}" for value in ROWS.y])
    rows.loc[[0, 2], "y"] = ["-99.0", "NA"]
    ours = results(saved(rows), "--outcome", "y", "--within", "wave", "--missing=-99")["effects"]["y"]
    expected = results(saved(ROWS[4:]), "--outcome", "y", "--within", "time")["effects"]["y"]
    assert (ours["left_out"], ours["terms"]["wave"]["f"]) == (2, approx(expected["terms"]["time"]["f"], rel=1e-4))


def test_a_group_is_the_variable_when_none_is_named(saved):
    assert list(results(saved(ROWS[::2]), "--outcome", "y", "--group", "group")["effects"]["y"]["terms"]) == ["group"]


def test_trial_columns_can_be_renamed_and_spelt_in_any_case(saved):
    rows = trials(12, 6)
    expected = results(saved(rows), *TRIALS)["decisions"]
    renamed = rows.assign(final=rows.final.str.upper()).rename(columns={"final": "Answer"})
    assert results(saved(renamed), *TRIALS, "--item", "final=Answer")["decisions"] == expected


def test_an_outcome_puts_a_decision_measure_first(saved):
    file = saved(trials(12, 6))
    assert results(file, *TRIALS)["primary"] == "accuracy"
    assert "Summary: Reliance on wrong advice" in analyse(file, *TRIALS, "--outcome", "over_reliance")
    with pytest.raises(Refusal, match="no test of 'confidence'"):
        analyse(file, *TRIALS, "--outcome", "confidence")


def test_ratings_may_stand_in_each_trial_of_a_block(saved):
    rows = trials(20, 6).assign(half=lambda rows: rows.index % 2)
    ratings = simulated.answers(40).assign(participant=[*range(20)] * 2, half=[0] * 20 + [1] * 20)
    options = ("--instrument", "xeq", "--scores-only", "--within", "half")
    together, alone = results(saved(rows.merge(ratings)), "--trials", *options), results(saved(ratings), *options)
    assert_meets(
        together["effects"]["score"]["terms"], {"half": {"f": alone["effects"]["score"]["terms"]["half"]["f"]}}
    )
    assert together["n"] == alone["n"] and together["effects"]["accuracy"]["people"] == 20


def test_decisions_written_as_numbers_are_choices_while_there_are_few(saved):
    file = saved(trials(12, 6).replace({"approve": 1, "refuse": 0}))
    ours = results(file, *TRIALS)
    assert "accuracy" in ours["effects"] and "read as choices" in ours["reading"]["notes"][0]
    errors = results(file, *TRIALS, "--decisions", "numbers")["decisions"]["measures"]["error"]["overall"]["mean"]
    assert errors == approx(1 - ours["decisions"]["measures"]["accuracy"]["overall"]["mean"])


@pytest.mark.parametrize(
    ("rows", "options", "reason"),
    [
        (ROWS, (), "--instrument"),
        (ROWS, ("--between", "group"), "--instrument"),
        (ROWS, ("--outcome", "y", "--between", "group"), "--within"),
        (ROWS, ("--outcome", "y", "--within", "tyme"), "no column 'tyme' for a within-person variable"),
        (ROWS, ("--outcome", "group", "--within", "time"), "Row 2 has 'a' under 'group', which is not a number"),
        (ROWS, ("--outcome", "y", "--within", "time", "--between", "position"), "it is a within-person variable"),
        (ROWS, (*MIXED, "--covariates", "y"), "named twice"),
        (ROWS, (*MIXED, "--id", ""), "--id"),
        (ROWS, (*MIXED, "--weights", "A=1"), "--instrument"),
        (ROWS.assign(group="someone@example.org"), MIXED, "mail"),
        (ROWS, ("--trials",), "--item case=COLUMN"),
        (trials(6, 4).assign(correct=[True, False] * 12), TRIALS, "the option itself"),
        (trials(6, 4), (*TRIALS, "--item", "fnal=final"), "none of the columns of trials"),
        (simulated.answers(9), ("--instrument", "xeq", "--out", "x.zip"), "experiment"),
    ],
)
def test_a_file_that_does_not_fit_the_options_is_refused(saved, rows, options, reason):
    with pytest.raises(Refusal, match=reason):
        analyse(saved(rows), *options)


def test_a_file_that_is_no_experiment_does_not_wait_for_the_slow_libraries():
    script = "import sys, analysis.reports.from_file; print(*{'scipy.stats', 'pingouin'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parents[2]).strip() == b""
