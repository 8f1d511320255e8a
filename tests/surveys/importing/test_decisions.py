"""Importing a row for each decision."""

import json
from io import StringIO

import pandas as pd
import pytest
from django.core.management import CommandError, call_command

from surveys.models import Trial
from tests.analysis.test_analyse_experiments import assert_meets
from tests.shared import shared_file
from tests.surveys.admin.test_imports import Screen
from tests.surveys.fieldwork.cases import load, loans
from tests.surveys.importing.files import SUS
from tests.surveys.importing.test_storing import undo

pytestmark = pytest.mark.django_db
HEADER = ["participant", "style", "case", "final"]
ROWS = [HEADER, ["a", "rich", "c4", "refuse"], ["a", "plain", "c1", "Lend"], ["b", "plain", "c2", "Lend"]]


@pytest.fixture
def study(team, tmp_path):
    repeat = {"repeat": "style", "steps": [{"trials": {"cases": "cases.csv", "count": 1}}, {"ask": "sus"}]}
    return load(tmp_path, loans(), variables={"style": {"levels": ["plain", "rich"], "within": True}}, steps=[repeat])


def test_imported_trials_get_rs_measures(team, tmp_path, run):
    path = shared_file("reference/experiments/simulated_trials.csv")
    rows = pd.read_csv(path)
    cases = rows[["case", "correct", "advice"]].drop_duplicates()
    cases = cases.assign(**{"text": "An application", "option 1": "approve", "option 2": "refuse"})
    steps = [{"trials": {"cases": "cases.csv", "count": 16, "first_decision": True}}]
    study = load(
        tmp_path, cases.to_dict("records"), variables={"explanation": sorted(set(rows.explanation))}, steps=steps
    )
    assert "Imported 90 responses" in run(study, path)
    call_command("export_study", study.slug, "--out", str(tmp_path / "results.json"), stdout=StringIO())
    ours, r = (json.loads(each.read_text()) for each in (tmp_path / "results.json", path.with_suffix(".json")))
    assert_meets(ours["decisions"]["measures"], r["measures"])


def test_ratings_and_trials_may_come_in_two_files(study, run):
    run(study, [["participant", "style", *SUS.item_ids], ["a", "rich", *[4] * 10], ["a", "plain", *[2] * 10]])
    assert "Adds answers to 1 response" in run(study, ROWS)
    assert list(Trial.objects.values_list("response__status", "levels__style", "final")) == [
        *(("complete", "rich", "Refuse"), ("complete", "plain", "Lend"), ("started", "plain", "Lend"))
    ]
    assert "Imported 0 responses" in run(study, ROWS)
    undo(study)
    assert (Trial.objects.count(), study.responses.get().blocks.count()) == (0, 2)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([*ROWS, ["b", "rich", "c99", "Lend"]], "Row 5 has the case 'c99', which the study does not give"),
        ([*ROWS, ["b", "rich", "c3", "Maybe"]], "'Maybe', which is not one of 'Lend', 'Refuse'"),
        ([*ROWS, ["b", "rich", "c2", "Lend"]], "a second time"),
        ([[*HEADER, "advice"], *([*row, "Lend"] for row in ROWS[1:])], "Row 2 has 'Lend' as 'advice'"),
    ],
)
def test_a_trial_that_the_study_could_not_have_given_is_refused(study, run, rows, message):
    with pytest.raises(CommandError, match=message):
        run(study, rows)


def test_the_columns_of_trials_can_be_chosen_in_the_admin(owner_client, study):
    screen = Screen(owner_client, study, [["participant", "style", "Loan", "Choice"], *ROWS[1:]])
    screen.press("check", {"Case, in": "Loan", "Final decision": "Choice"})
    screen.press("import")
    assert Trial.objects.count() == 3
