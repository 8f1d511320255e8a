"""Studies with variables and blocks, answered by simulated people along their real routes."""

import random

from surveys.definitions.route import Arm, route_of
from surveys.fieldwork.recording import Entry, record
from surveys.models import Block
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
    chance, flow, entries = random.Random(seed), study.revision.flow, []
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
        entries.append(Entry(answers, condition_id=arm.condition_id, blocks=list(blocks.values())))
    return record(study, entries, "api", **fields)
