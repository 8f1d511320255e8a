import datetime
from urllib.parse import urlencode

import pytest

from analysis.filters.filter import Filter
from surveys.fieldwork.recording import Entry, record
from surveys.refusal import Refusal
from tests.analysis.experiments import add_people, make_experiment
from tests.factories import editing, make_study

QUESTIONS = [
    {"id": "1", "text": "Your role?", "options": ["Clerk", "Chef d'équipe", "100% other"]},
    {"id": 'uses "it"', "text": "Used for?", "kind": "multiple", "options": ["Loans", "Prêts", "Cards"]},
    {"id": "âge", "text": "Age", "kind": "number"},
    {"id": "why", "text": "Why?", "kind": "text"},
]
PEOPLE = {
    "ann": ("Praised", "pro", 1, {"1": "Clerk", 'uses "it"': ["Loans", "Prêts"], "âge": 9, "why": "ÉCRAN (slow)"}),
    "bob": ("Blamed", "pro", 2, {"1": "Chef d'équipe", 'uses "it"': ["Cards"], "âge": 30.5, "why": "fine"}),
    "cat": ("Blamed", "free", 3, {"1": "100% other", "âge": 100}),
    "dan": ("Praised", None, 4, {}),
}


@pytest.fixture
def study(team):
    pages = [{"instrument": "xeq", "questions": QUESTIONS}]
    study = make_study(team, questionnaires=pages, context={"plan": ["free", "pro"]})
    for name, (condition, plan, day, answers) in PEOPLE.items():
        late = datetime.datetime(2027, 1, day, 23, 59, 59, 500, datetime.UTC)
        entry = Entry(answers, name, condition_id=study.revision.flow.condition_ids[condition], finished_at=late)
        record(study, [entry], "api", context={"plan": plan} if plan else {})
    return study


def kept(study, terms):
    chosen = Filter.read(study, urlencode(terms, doseq=True), among_others=True)
    assert Filter.read(study, chosen.query).query == chosen.query
    return " ".join(sorted(chosen.narrow(study.responses.all()).values_list("participant__label", flat=True)))


def test_each_kind_of_term_keeps_the_people_that_it_describes(study):
    cases = [
        ({}, "ann bob cat dan"),
        ({"page": "2", "from.âge": " "}, "ann bob cat dan"),
        ({"is.condition": "Blamed"}, "bob cat"),
        ({"is.condition": "Blamed", "is.context_plan": "pro"}, "bob"),
        ({"is.context_plan": ["pro", "free"]}, "ann bob cat"),
        ({"from.finished_at": "2027-01-02", "to.finished_at": "2027-01-03"}, "bob cat"),
        ({"is.1": ["Chef d'équipe", "100% other"]}, "bob cat"),
        ({'is.uses "it"': "Prêts"}, "ann"),
        ({'is.uses "it"': ["Loans", "Cards"]}, "ann bob"),
        ({"from.âge": "10"}, "bob cat"),
        ({"from.âge": "9", "to.âge": "30,5"}, "ann bob"),
        ({"has.why": "écran (s"}, "ann"),
        ({"has.why": "."}, ""),
        ({"has.why": "none"}, ""),
    ]
    assert [(terms, kept(study, terms)) for terms, _ in cases] == cases


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("is.condition=Renamed", "“Renamed”, which “Condition” does not have"),
        ("condition=Blamed", "is no filter"),
        ("is.colour=red", "cannot be filtered by “is.colour”"),
        ("has.condition=P", "cannot be filtered by “has.condition”"),
        ("from.finished_at=01/02/2027", "a date such as"),
        ("to.%C3%A2ge=nan", "needs a number"),
    ],
)
def test_a_term_that_does_not_fit_is_refused_and_never_passed_over(study, query, reason):
    with pytest.raises(Refusal, match=reason):
        Filter.read(study, query)


def test_a_later_wave_goes_with_the_first(study):
    record(study, [Entry({}, "ann", wave=2), Entry({"1": "Clerk"}, "bob", wave=2)], "api")
    assert kept(study, {"is.1": "Clerk"}) == "ann ann"


def test_answers_to_an_earlier_meaning_do_not_match(study):
    with editing(study, same_meaning=False) as data:
        data["questionnaires"][0]["questions"][0]["text"] = "Your boss's role?"
    study.refresh_from_db()
    record(study, [Entry({"1": "Clerk"}, "eve")], "api")
    assert kept(study, {"is.1": "Clerk"}) == "eve"


def test_a_between_level_chooses_people_and_a_within_level_chooses_blocks(team):
    study = make_experiment(team)
    add_people(study, 4)
    chosen = Filter.read(study, "is.model=strong&is.style=why&is.style=how")
    assert [each.condition.name for each in chosen.narrow(study.responses.all())] == ["strong", "strong"]
    assert chosen.levels == {"style": ("why", "how")}
    assert str(chosen) == "Model: strong; Style: why or how"
