import csv
import re

import pytest

from surveys.refusal import Refusal
from surveys.studies import lifecycle, storage, templates
from tests.shared import shared_file


def definition(name, team):
    return storage.definition_of(templates.create_from(name, team, "test"))


def test_every_file_is_offered():
    assert sorted(templates.names()) == sorted(path.stem for path in templates.FOLDER.glob("*.yaml"))


@pytest.mark.parametrize("name", templates.names())
def test_a_template_opens_as_it_is_under_its_own_name_or_the_next_free_one(name, team):
    first, second = (templates.create_from(name, team, "test") for _ in range(2))
    lifecycle.open_study(first, "test")
    assert (first.slug, first.state, second.slug, second.state) == (name, "open", f"{name}-2", "draft")
    assert not team.instruments.filter(version__gt=1)


def test_an_unknown_template_is_refused_with_the_choices(team):
    with pytest.raises(Refusal, match="Choose from xeq-quick, xeq-short"):
        templates.create_from("xeq", team, "test")


@pytest.mark.parametrize("name", ["xeq-pilot", "sse-search"])
def test_no_text_gives_a_condition_away_and_every_stimulus_says_it_is_an_illustration(name, team):
    study = definition(name, team)
    stimuli = [stimulus.text for stimulus in study.stimuli]
    seen = " ".join([study.title, study.consent, study.terminology, study.debrief, *stimuli])
    secrets = ["positive", "negative", *(condition.name for condition in study.conditions)]
    assert not re.search("|".join(secrets), seen, re.IGNORECASE)
    assert all("illustration" in text for text in stimuli)


@pytest.mark.parametrize("name", templates.names())
def test_no_paragraph_is_broken_into_lines(name, team):
    study = definition(name, team)
    for text in (study.consent, study.terminology, study.debrief, *(stimulus.text for stimulus in study.stimuli)):
        assert not re.search(r"[^>|\n]\n(> )?[^>|\n]", text)


def by_condition(study):
    return {step.when["condition"].options[0]: step.show for step in study.steps if step.show}


def test_the_two_forms_of_an_experience_take_about_as_long_to_read(team):
    words = {name: len(each.text.split()) for name, each in by_condition(definition("xeq-pilot", team)).items()}
    for domain in ("CourseAssist", "AssistHub"):
        assert words[f"{domain}-N"] == pytest.approx(words[f"{domain}-P"], rel=0.1)


STUDENT = {
    "student_age": 30,
    "education": "Undergraduate degree",
    "subject": "Natural sciences",
    "instruction_language": "English",
}
APPLICANT = {"applicant_age": 31, "household_size": 3, "housing": "Social housing", "employment": "Part-time"}


@pytest.mark.parametrize(
    ("group", "fitting", "unfitting"),
    [
        ("Student", STUDENT, [31, "Postgraduate degree", "Engineering", "Another language"]),
        ("Welfare applicant", APPLICANT, [30, 2, "Privately rented", "Full-time"]),
    ],
)
def test_the_pilot_screens_as_the_papers_table_3(team, group, fitting, unfitting):
    asked = [
        question for question in definition("xeq-pilot", team).screening if group in question.when["group"].options
    ]
    assert [question.admits(fitting[question.id]) for question in asked] == [True] * 4
    assert [question.admits(answer) for question, answer in zip(asked, unfitting, strict=True)] == [False] * 4


def test_the_pilot_has_the_papers_design(team):
    study = definition("xeq-pilot", team)
    assert {(entry.group, entry.domain, entry.polarity) for entry in study.conditions} == {
        (group, domain, polarity)
        for group, domain in [("Student", "CourseAssist"), ("Welfare applicant", "AssistHub")]
        for polarity in ("positive", "negative")
    }
    assert (study.rules.speed, study.rules.speed_share, study.rules.pattern) == ("exclude", 0.5, "exclude")
    assert (study.retest.waves, study.retest.after_days) == (2, 28)


def test_the_item_bank_is_quoted_exactly(team):
    with shared_file("scales/xeq-item-bank.csv").open() as published:
        texts = [row["text"] for row in csv.DictReader(published)]
    assert [item.text for item in definition("xeq-expert-review", team).questionnaires[0].instrument.items] == texts


def test_the_search_study_has_the_papers_design(team):
    study = definition("sse-search", team)
    sse, workload = study.questionnaires
    assert {name: each.search_interface for name, each in by_condition(study).items()} == {
        "BASELINE": "plain",
        "BARS": "bars",
    }
    assert (sse.instrument.name, sse.order, [check.answer for check in sse.checks]) == ("sse", "random", [None, 7])
    assert [workload.instrument.keyed(item, 17) for item in workload.instrument.items] == [17, 17, 17, 3, 17, 17]
