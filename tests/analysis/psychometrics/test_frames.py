import numpy as np
import pandas as pd
import pytest

from analysis.psychometrics.frames import Blocks, level_keys
from analysis.psychometrics.results.effects import Design
from surveys.refusal import Refusal
from tests.analysis.psychometrics.experiments import blocks

ROWS = blocks({"a": 3, "b": 3}, {"time": ["t1", "t2"]})


@pytest.mark.parametrize(
    ("design", "reason"),
    [
        (Design(between=("group",)), "several rows"),
        (Design(between=("position",), within=("time",)), "it is a within-person variable"),
        (Design(within=("time",), covariates=("position",)), "one number for each person"),
        (Design(within=("time",), covariates=("group",)), "numbers only"),
        (Design(between=("time",), within=("time",)), "named twice"),
        (Design(within=("tyme",)), "no column 'tyme'"),
    ],
)
def test_rows_that_do_not_fit_the_design_are_refused(design, reason):
    with pytest.raises(Refusal, match=reason):
        Blocks(ROWS, design).people("y")


def test_too_many_conditions_are_refused():
    with pytest.raises(Refusal, match="the limit is 100"):
        Blocks(blocks({"a": 101}), Design(between=("y",)))


def test_only_included_rows_of_the_first_wave_count():
    rows = pd.concat([ROWS.assign(wave=1, included=ROWS.participant > 0), ROWS.assign(wave=2, y=0, included=True)])
    people = Blocks(rows, Design(within=("time",))).people("y")
    assert people.values.ravel().tolist() == ROWS.y[2:].tolist()


def test_a_variable_may_be_called_wave():
    people = Blocks(ROWS.rename(columns={"time": "wave"}), Design(within=("wave",))).people("y")
    assert people.values.ravel().tolist() == ROWS.y.tolist()


def test_a_covariate_may_stand_in_one_of_a_persons_rows():
    rows = ROWS.assign(age=np.where(ROWS.time == "t2", ROWS.age, np.nan))
    people = Blocks(rows, Design(within=("time",), covariates=("age",))).people("y")
    assert people.covariates["age"].tolist() == ROWS.age[::2].tolist()


def test_a_level_that_two_variables_share_takes_its_variables_name():
    keys = level_keys({"why": ["no", "yes"], "when": ["no", "intercept"]})
    assert keys == {"why": {"no": "why=no", "yes": "yes"}, "when": {"no": "when=no", "intercept": "when=intercept"}}
