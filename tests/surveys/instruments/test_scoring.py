import csv
from statistics import mean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from surveys.instruments.catalogue import builtin, grades, names
from surveys.instruments.scoring import formulas, raw_bounds
from tests.shared import shared_file

XEQ_KEY = {
    "Engagement": [1, 10, 15],
    "Learning": [2, 4, 7, 8],
    "Utility": [3, 9, 11, 12, 14, 17],
    "Fulfilment": [5, 6, 13, 16, 18],
}


def answers_to(name):
    instrument = builtin(name)
    return st.fixed_dictionaries(dict.fromkeys(instrument.item_ids, st.sampled_from(instrument.points)))


@pytest.mark.parametrize(("answer", "expected"), [(1, 0.620120), (4, 0.5), (7, 0.379880)])
def test_sse_of_one_answer_throughout(answer, expected):
    sse = builtin("sse")
    assert formulas(sse).person.apply(dict.fromkeys(sse.item_ids, answer)) == pytest.approx(expected, abs=1e-6)


def test_sse_bounds():
    assert raw_bounds(builtin("sse")) == pytest.approx((-61.521178, 31.670090), abs=1e-6)


@given(answers_to("sse"))
def test_sse_follows_the_published_equation(answers):
    sse = builtin("sse")
    sums = {name: sum(item.weight * answers[item.id] for item in items) for name, items in sse.factors.items()}
    raw = 0.997 * sums["Utility"] - 0.944 * sums["Roadblocks"]
    scores = formulas(sse)
    assert scores.person.apply(answers) == pytest.approx((raw + 61.521178) / (31.670090 + 61.521178), abs=1e-7)
    assert scores.factors["Roadblocks"].apply(answers) == pytest.approx(sums["Roadblocks"] / 10.203)
    assert scores.factors["Roadblocks"].lower_is_better


@given(answers_to("xeq"), st.fixed_dictionaries(dict.fromkeys(XEQ_KEY, st.integers(1, 9))))
def test_xeq_person_factor_and_system_scores(answers, weights):
    factors = {name: mean(answers[f"xeq_{number}"] for number in numbers) for name, numbers in XEQ_KEY.items()}
    scores = formulas(builtin("xeq"), weights)
    assert scores.person.apply(answers) == pytest.approx(mean(answers.values()))
    assert {name: formula.apply(answers) for name, formula in scores.factors.items()} == pytest.approx(factors)
    weighted = sum(weights[name] * factors[name] for name in factors) / sum(weights.values())
    assert scores.system.apply(answers) == pytest.approx(weighted)


@given(answers_to("sus"))
def test_sus_follows_brooke(answers):
    parts = [answers[f"sus_{n}"] - 1 if n % 2 else 5 - answers[f"sus_{n}"] for n in range(1, 11)]
    assert formulas(builtin("sus")).person.apply(answers) == pytest.approx(sum(parts) * 2.5, abs=1e-9)


@given(st.sampled_from(names()).flatmap(lambda name: st.tuples(st.just(name), answers_to(name))))
def test_scores_stay_within_their_bounds(case):
    name, answers = case
    scores = formulas(builtin(name))
    for formula in (scores.person, scores.system, *scores.factors.values()):
        assert formula.low - 1e-9 <= formula.apply(answers) <= formula.high + 1e-9


@pytest.mark.parametrize(
    ("name", "file", "key"), [("xeq", "xeq", "dimension"), ("xeq-3d", "xeq", "dimension_3d"), ("sse", "sse", "factor")]
)
def test_items_are_quoted_exactly(name, file, key):
    with shared_file(f"scales/{file}.csv").open(encoding="utf-8") as published:
        expected = [
            (f"{file}_{row['item']}", row["text"], row[key], float(row.get("weight", 1)))
            for row in csv.DictReader(published)
        ]
    assert [(item.id, item.text, item.factor, item.weight) for item in builtin(name).items] == expected


@pytest.mark.parametrize(("score", "grade"), [(84.1, "A+"), (84, "A"), (68, "C"), (51.7, "D"), (51.6, "F"), (0, "F")])
def test_sus_is_graded_on_the_published_curve(score, grade):
    assert grades(builtin("sus")).of(score) == grade
    assert grades(builtin("umux-lite")) is None
