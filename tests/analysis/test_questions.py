import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis import questions
from analysis.runs.sources import AnalysisInput
from surveys.fieldwork.recording import Entry, record
from surveys.models import Block
from tests.factories import edit_study, make_study

PLAN = {"id": "plan", "text": "Which **plan**?", "options": ["Free", "Pro", "Team"]}
USED = {"id": "used", "text": "What did you use?", "kind": "multiple", "options": ["Chat", "Chart"]}


def asking(*asked):
    return [{"instrument": "sus", "questions": list(asked)}]


def answer(study, *answers):
    study.refresh_from_db()
    record(study, [Entry(each) for each in answers], "api")


def summarised(study):
    return {block.title: block for block in AnalysisInput.of(study).questions()}


def bars(block):
    return [(bar.label, bar.count, bar.share) for bar in block.bars]


def test_each_kind_has_its_summary(team):
    asked = [
        *(PLAN, USED, {"id": "1", "text": "Age?", "kind": "number"}, {"id": "note", "text": "More?", "kind": "text"}),
        {"id": "ease", "text": "Easy?", "kind": "rating", "options": ["No", "Partly", "Yes"], "minimum": 0},
        {"id": "tone", "text": "Tone?", "kind": "differential", "options": ["Cold", "Warm"], "maximum": 3},
        {"id": "sure", "text": "Sure?", "kind": "slider", "options": ["Not at all", "Fully"]},
        {"id": "skipped", "text": "Unanswered?", "kind": "number"},
    ]
    study = make_study(team, questionnaires=asking(*asked))
    answer(
        study,
        {"plan": "Pro", "used": ["Chat", "Chart"], "1": 20, "note": "Secret", "ease": 0, "tone": 3, "sure": 0},
        {"plan": "Pro", "used": ["Chat"], "1": 30, "ease": 2, "sure": 75},
        {"plan": "Free", "1": 70},
        {"plan": "Pro"},
    )
    found = summarised(study)
    assert found.pop("Written answers").rows[0][1].value == 1
    assert {title: bars(block) for title, block in found.items()} == {
        "Which plan?": [("Free", 1, 0.25), ("Pro", 3, 0.75), ("Team", 0, 0)],
        "What did you use?": [("Chat", 2, 1), ("Chart", 1, 0.5)],
        "Age?": [("20", 1, 1 / 3), ("30", 1, 1 / 3), ("70", 1, 1 / 3)],
        "Easy?": [("0 No", 1, 0.5), ("1 Partly", 0, 0), ("2 Yes", 1, 0.5)],
        "Tone?": [("1 Cold", 0, 0), ("2", 0, 0), ("3 Warm", 1, 1)],
        "Sure?": [("0", 1, 0.5), ("75", 1, 0.5)],
    }
    assert found["Age?"].note == "3 people answered. Mean 40.00 (SD 26.46), median 30."
    assert found["Sure?"].note.endswith("0 = Not at all; 100 = Fully.")


def test_a_new_meaning_is_summarised_apart_and_a_new_option_among_those_who_had_it(team):
    study = make_study(team, questionnaires=asking(PLAN, USED))
    answer(study, {"plan": "Free", "used": ["Chat"]})
    wider = USED | {"options": ["Chat", "Chart", "Map"]}
    edit_study(study, same_meaning=True, questionnaires=asking(PLAN, wider))
    answer(study, {"plan": "Pro", "used": ["Map"]})
    edit_study(study, same_meaning=False, questionnaires=asking(PLAN | {"text": "Which next?"}, wider))
    answer(study, {"plan": "Team", "used": ["Chat"]})
    found = summarised(study)
    assert {title: [each for each in bars(block) if each[1]] for title, block in found.items()} == {
        "Which next? (revision 3)": [("Team", 1, 1)],
        "Which plan? (revisions 1 and 2)": [("Free", 1, 0.5), ("Pro", 1, 0.5)],
        "What did you use?": [("Chat", 2, 2 / 3), ("Map", 1, 0.5)],
    }
    assert "Not everyone was offered ‘Map’" in found["What did you use?"].note


def test_a_repeated_question_counts_a_person_once_under_each_level(team):
    variables = {"style": {"levels": ["plain", "long"], "within": True}}
    study = make_study(
        team, questionnaires=[], variables=variables, steps=[{"repeat": "style", "steps": [{"ask": asking(PLAN)[0]}]}]
    )
    given = {"long": "Pro", "plain": "Free"}
    blocks = [
        Block(position=at, levels={"style": level}, answers={"plan": given[level]}) for at, level in enumerate(given, 1)
    ]
    record(study, [Entry({}, blocks=blocks)], "api")
    assert [(title, [bar.count for bar in block.bars]) for title, block in summarised(study).items()] == [
        ("Which plan? (style: plain)", [1, 0, 0]),
        ("Which plan? (style: long)", [0, 1, 0]),
    ]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (
            [*range(18, 78), 9999],
            {"Under 30": 12, **{f"{age} to {age + 9}": 10 for age in (30, 40, 50, 60)}, "70 or more": 9},
        ),
        (
            [n / 20 for n in range(20)],
            {"Under 0.2": 4, "0.2 to under 0.4": 4, "0.4 to under 0.6": 4, "0.6 to under 0.8": 4, "0.8 or more": 4},
        ),
    ],
)
def test_many_numbers_go_into_round_ranges(values, expected):
    assert questions.by_range(np.array(values, float)) == expected


@given(st.lists(st.one_of(st.integers(-(10**15), 10**15), st.floats(-1e300, 1e300)), min_size=1, max_size=40))
def test_every_number_is_in_one_bar(values):
    counts = questions.by_range(np.array(values, float))
    assert sum(counts.values()) == len(values) and len(counts) <= questions.MOST_BARS
