import pytest

from surveys.models import Response
from surveys.studies.trial_rows import trial_rows
from tests.program import faults
from tests.surveys.fieldwork.cases import load, loans

RICH = {"case": "c4", "levels": {"style": "rich"}, "first": "Lend", "final": "Refuse", "seconds": 8.5}
PLAIN = {"case": "c1", "levels": {"style": "plain"}, "first": "Refuse", "final": "Lend"}


@pytest.fixture
def study(team, tmp_path):
    step = {"trials": {"cases": "cases.csv", "count": 1, "practice": 1, "first_decision": True}}
    variables = {"style": {"levels": ["plain", "rich"], "within": True}}
    return load(tmp_path, loans(), variables=variables, steps=[{"repeat": "style", "steps": [step]}])


def send(program, study, *trials):
    return program.submit(study, answers={}, condition=None, trials=trials)


def test_a_program_submits_decisions_and_the_table_says_what_was_right(study, program):
    answer = send(program, study, RICH, PLAIN)
    assert answer.status_code == 201, answer.json()
    known = {"correct": "Lend", "advice": "Refuse", "practice": False, "confidence": None}
    assert answer.json()["trials"][0] == RICH | known
    rows = [(row["position"], row["style"], row["advice"], row["final"]) for row in trial_rows(study)]
    assert rows == [(1, "rich", "Refuse", "Refuse"), (2, "plain", "Lend", "Lend")]


@pytest.mark.parametrize(
    ("second", "place"),
    [
        (None, "trials"),
        ({"case": "c4"}, "trials.1.case"),
        ({"case": "c99"}, "trials.1.case"),
        ({"levels": {"style": "rich"}}, "trials.1.case"),
        ({"final": "Maybe"}, "trials.1.final"),
        ({"first": None}, "trials.1.first"),
        ({"confidence": 3}, "trials.1.confidence"),
    ],
)
def test_decisions_that_the_pages_would_not_take_are_refused(study, program, second, place):
    assert list(faults(send(program, study, RICH, *([PLAIN | second] if second else [])))) == [place]
    assert not Response.objects.exists()
