"""Studies with variables and blocks, answered by simulated people along their real routes."""

import random

from surveys.definitions.dealing import deal
from surveys.definitions.route import Arm, route_of
from surveys.fieldwork.recording import Entry, record
from surveys.fieldwork.trials import new_trial
from surveys.models import Block, Trial
from surveys.studies import lifecycle, templates, uploads
from tests.factories import make_study as _make_study
from tests.factories import simulated_answers


def scale(name, items=3):
    ids = [f"{name}_{number}" for number in range(1, items + 1)]
    return {"name": name, "scale": {1: "No", 7: "Yes"}, "items": [{"id": key, "text": f"Item {key}"} for key in ids]}


AGE = {"id": "age", "text": "Your age?", "kind": "number"}
MIXED = {
    "variables": {"model": ["weak", "strong"], "style": {"levels": ["plain", "why", "how"], "within": True}},
    "steps": [
        {"ask": {"instrument": scale("taste")}},
        {"ask": {"instrument": scale("trust")}, "as": "before"},
        {
            "repeat": "style",
            "steps": [
                {"show": {"text": "The assistant."}},
                {"ask": {"instrument": scale("clear", 4), "order": "random"}},
            ],
        },
        {"ask": {"instrument": scale("trust")}, "as": "after"},
        {"ask": {"questions": [AGE]}},
    ],
}
PLANTED = {"clear": {"why": 0.2, "strong": 0.15}, "trust": {"after": -0.2}}
"""By scale and level: the share of the scale's range that the level adds."""


def make_experiment(team, **keys):
    return _make_study(team, **{"conditions": [], "questionnaires": []} | MIXED | keys)


def add_people(study, number, *, seed=0, planted=PLANTED, condition=None, **fields):
    """They take the arms in turn."""
    chance, flow, entries, orders = random.Random(seed), study.revision.flow, [], []
    conditions = [flow.condition_ids[condition]] if condition else list(flow.condition_ids.values()) or [None]
    for person in range(number):
        order, place = divmod(person, len(conditions))
        arm, answers, blocks = Arm(conditions[place], order % flow.orders), {}, {}
        for stop in (stop for stop in route_of(flow, None, arm).stops if stop.ask):
            given = {each.id: chance.randint(20, 60) for each in stop.ask.questions}
            if instrument := stop.ask.instrument:
                shift = sum(planted.get(instrument.name, {}).get(level, 0) for level in stop.facts.values() if level)
                given |= simulated_answers(instrument, chance, 0.4 + shift)
            if stop.block:
                block = blocks.setdefault(stop.block, Block(position=stop.block, levels=dict(stop.levels)))
                block.answers |= given
                block.shown[stop.name] = chance.sample(list(given), len(given))
            else:
                answers |= given
        orders.append(arm.order)
        entries.append(Entry(answers, condition_id=arm.condition_id, blocks=list(blocks.values())))
    responses = record(study, entries, "api", **fields)
    for response, order in zip(responses, orders, strict=True):
        response.order = order
    Trial.objects.bulk_create(trial for each in responses for trial in _decisions(each, chance, planted))
    return responses


def _decisions(response, chance, planted):
    """Right alone six times in ten. `planted["follows"]` gives, by level, the chance of giving way to the advice."""
    route = route_of(response.flow, None, Arm(response.condition_id, response.order))
    cases = deal(response.flow, route, uploads.cases_in, str(chance.random())) if response.flow.trials else {}
    for stop in (stop for stop in route.stops if stop.trial and stop.trial.stage == "final"):
        case, follows = cases[stop.trial.position], planted.get("follows", {})
        first = (
            case.correct
            if chance.random() < 0.6
            else next(each for each in case.options.values() if each != case.correct)
        )
        gives_way = chance.random() < next((follows[level] for level in stop.facts.values() if level in follows), 0.5)
        decided = {"first": first if stop.trials.first_decision else None, "final": case.advice if gives_way else first}
        yield new_trial(stop, case, response=response, seconds=round(chance.uniform(2, 9), 3), **decided)


def from_template(team, name):
    study = templates.create_from(name, team, "test")
    lifecycle.open_study(study, "test")
    return study


MISLEADING = {"xeq": {"feature": 0.25}, "follows": {"none": 0.3, "feature": 0.95, "counterfactual": 0.3}}
"""For the reliance template: one explanation is liked, and is followed whether or not it is right."""
