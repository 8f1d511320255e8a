from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from surveys.definitions.design import williams_square
from surveys.definitions.route import Arm, route_of, walk
from surveys.definitions.shorthand import shorten
from surveys.definitions.study import Flow, FrozenFlow
from surveys.refusal import Refusal

WITHIN = {"style": {"levels": ["none", "why", "what-if"], "within": True}}


def ask(key, **rest):
    question = {"id": key, "text": key, "options": ["Yes", "No"]} | rest.pop("question", {})
    return {"ask": {"questions": [question]}, **rest}


def frozen(**data):
    flow = Flow.parse({"title": "Study", **data})
    ids = {"condition_ids": {each.name: pk for pk, each in enumerate(flow.conditions, 1)}}
    return FrozenFlow.parse(flow.to_data() | ids)


@given(st.integers(2, 12))
def test_in_a_williams_square_each_level_takes_each_place_and_follows_each_other_equally_often(size):
    rows = williams_square(size)
    places = Counter(pair for row in rows for pair in enumerate(row))
    neighbours = Counter(pair for row in rows for pair in pairwise(row))
    assert (len(places), len(neighbours)) == (size * size, size * (size - 1))
    assert set(places.values()) == set(neighbours.values()) == {1 + size % 2}


def test_a_repeat_makes_a_block_for_each_level_and_its_pages_name_none():
    shown = {"show": {"text": "Reasons."}, "when": {"style": ["why", "what-if"]}}
    repeat = {"repeat": "style", "steps": [shown, ask("clear")]}
    flow = frozen(variables=WITHIN, steps=[ask("trust", **{"as": "before"}), repeat, ask("trust", **{"as": "after"})])
    routes = [route_of(flow, None, Arm(None, order)) for order in range(flow.orders)]
    assert len({str(route.blocks) for route in routes}) == flow.orders == 6
    assert [(stop.name, stop.block, *stop.levels.values()) for stop in routes[0].stops] == [
        ("questionnaire-1", 1, "before"),
        ("questionnaire-2.1", 2, "none"),
        ("stimulus", 3, "why"),
        ("questionnaire-2.2", 3, "why"),
        ("stimulus-2", 4, "what-if"),
        ("questionnaire-2.3", 4, "what-if"),
        ("questionnaire-3", 5, "after"),
    ]


def test_between_person_variables_are_crossed_and_a_step_can_depend_on_a_level():
    steps = [ask("a", when={"accuracy": "low"}), ask("b")]
    flow = frozen(variables={"accuracy": ["high", "low"], "tone": ["warm", "dry"]}, steps=steps)
    pages = {name: len(route_of(flow, None, Arm(pk)).stops) for name, pk in flow.condition_ids.items()}
    assert pages == {"high, warm": 1, "high, dry": 1, "low, warm": 2, "low, dry": 2}


@pytest.mark.parametrize(
    ("answers", "names"),
    [({"uses": "Yes", "age": 30}, [1, 2, 3, 4]), ({"uses": "No", "age": 0}, [1, 2]), ({}, [1, 2])],
)
def test_an_earlier_answer_shows_or_skips_a_step_or_a_question(answers, names):
    age = ask("age", question={"kind": "number", "options": []})
    later = [ask("which", when={"uses": ["Yes"]}), ask("job", question={"when": {"age": {"minimum": 18}}})]
    route = route_of(frozen(steps=[ask("uses"), age, *later]), None, Arm())
    assert [stop.name for stop in walk(route, lambda _: answers)] == [f"questionnaire-{n}" for n in names]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ({"steps": [ask("a"), ask("a")]}, "'a' is used twice"),
        ({"steps": [ask("a"), ask("a", **{"as": "after"})]}, "give each asking an occasion"),
        ({"steps": [ask("a", **{"as": "x"}), ask("a", **{"as": "y"}, question={"text": "?"})]}, "same words"),
        ({"steps": [ask("a", when={"b": "Yes"}), ask("b")]}, "asked on an earlier page"),
        ({"steps": [ask("a"), ask("b", when={"a": "Maybe"})]}, "'Maybe', but there is none"),
        ({"steps": [ask("a"), ask("b", when={"a": {"minimum": 1}})]}, "only on a number"),
        ({"variables": WITHIN, "steps": [ask("a", when={"style": "why"})]}, "inside a repeat of 'style'"),
        ({"variables": {"tone": ["a", "b"]}, "steps": [{"repeat": "tone"}]}, "'tone' is not one"),
        ({"variables": {"wave": ["a", "b"]}}, "cannot be called 'wave'"),
        ({"variables": {"tone": ["a", "b"]}, "conditions": [{"name": "C", "levels": {"tone": "c"}}]}, "no level 'c'"),
        ({"variables": {f"v{n}": ["a", "b"] for n in range(6)}}, "cross to 64 conditions"),
        ({"steps": [{"show": {"link": "https://example.org/", "track": True}}] * 2}, "only one search task"),
        ({"steps": [ask("a") | {"show": {"text": "x"}}]}, "exactly one of"),
        ({"steps": [ask("a")], "questionnaires": [ask("b")["ask"]]}, "either questionnaires or steps"),
        ({"questionnaires": [{"qustions": []}]}, "questionnaires > entry 1 > qustions: this is not a known"),
    ],
)
def test_a_contradiction_is_refused_with_its_cause(data, cause):
    with pytest.raises(Refusal, match=cause):
        frozen(**data)


STEPS = st.sampled_from(
    [
        *({"show": {"text": name}, "when": {"condition": [name]}} for name in "PN"),
        {"show": {"text": "For all."}},
        {"ask": ask("topic")["ask"] | {"quiz": True, "mistakes_allowed": 1}},
        ask("a", question={"condition": "P"}),
        ask("b", **{"as": "before"}),
        ask("c"),
    ]
)


@given(st.lists(STEPS, unique_by=str))
def test_any_study_reads_back_from_its_file(steps):
    flow = Flow.parse({"title": "Study", "conditions": [{"name": "P"}, {"name": "N"}], "steps": steps})
    again = Flow.parse(shorten(flow.to_data()))

    def met(each, name):
        return [step.to_data() for step in each.steps if not step.when or name in step.when["condition"].options]

    assert [met(again, name) for name in "PN"] == [met(flow, name) for name in "PN"]
