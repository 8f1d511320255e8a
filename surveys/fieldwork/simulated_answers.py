"""How a simulated person answers: an instrument, a question, a decision trial or a whole page."""

import random
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from surveys.definitions.cases import Case
from surveys.definitions.kinds.field import Field
from surveys.definitions.questions import Question
from surveys.definitions.route import Stop
from surveys.fieldwork import pages, trials
from surveys.fieldwork.pages import Page
from surveys.instruments.schema import Instrument

TEXT = "A simulated answer."

Trait = dict[str | None, float]
"""A person's standing on each factor, in standard deviations from the middle of the scale."""


@dataclass(frozen=True)
class Tendencies:
    """What people do on average at one page. Effects are planted by giving other pages other tendencies."""

    level: float = 0.4
    """Of their ratings, in standard deviations from the middle of the scale."""
    right_alone: float = 0.65
    """The chance that a decision without advice is right."""
    takes_right_advice: float = 0.6
    takes_wrong_advice: float = 0.4
    """These two are the chances of giving up their own decision for advice that differs from it."""


def trait(instrument: Instrument, chance: random.Random, level: float) -> Trait:
    general = chance.gauss(level, 0.7)
    return {factor: chance.gauss(general, 0.45) for factor in dict.fromkeys(item.factor for item in instrument.items)}


def ratings(
    instrument: Instrument, standing: Trait, chance: random.Random, shifts: Mapping[str, float] | None = None
) -> dict[str, Any]:
    """Simulated answers to an instrument. `shifts` moves factors or single items, by name."""
    unit, shifts, answers = (instrument.highest - instrument.lowest) / 4.5, shifts or {}, {}
    for item in instrument.items:
        mean = standing[item.factor] + shifts.get(item.factor or "", 0) + shifts.get(item.id, 0)
        wish = instrument.keyed(item, instrument.midpoint + unit * chance.gauss(mean, 0.6))
        answers[item.id] = min(instrument.points, key=lambda point: abs(point - wish))
    return answers


def fitting(question: Question, chance: random.Random) -> Any:
    """An answer that is possible, and that passes any screening or quiz."""
    if question.is_scale:
        return chance.choice(question.points)
    if question.kind == "multiple":
        return list(question.accept) or chance.sample(question.options, chance.randint(1, 2))
    if question.options:
        return chance.choice(question.accept or question.options)
    return TEXT if question.kind == "text" else _number(question.minimum, question.maximum, chance)


def _number(minimum: float | None, maximum: float | None, chance: random.Random) -> float:
    low = minimum if minimum is not None else min(0, (maximum or 0) - 1)
    high = maximum if maximum is not None else low + max(abs(low), 10)
    number = chance.uniform(low, high)
    return round(number) if low <= round(number) <= high else number


@dataclass
class Person:
    """A simulated participant. Their opinion on each instrument lasts through the study, as a real person's does."""

    chance: random.Random
    is_careless: bool = False
    """They choose the same point throughout, attention checks included."""
    _traits: dict[str, Trait] = field(default_factory=dict)
    _own_decisions: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._skill, self._deference = self.chance.gauss(0, 0.08), self.chance.gauss(0, 0.12)

    def fill_in(self, page: Page, fields: Iterable[Field], usual: Tendencies) -> dict[str, list[str]]:
        """What their browser would post for the page's `fields`."""
        answers = {question.id: fitting(question, self.chance) for question in page.asks}
        if page.stop.ask and (instrument := page.stop.ask.scored):
            answers |= self._rate(instrument, usual)
            answers |= {
                check.id: instrument.lowest if check.answer is None else check.answer for check in page.stop.ask.checks
            }
        if self.is_careless:
            answers |= {each.key: each.choices[-2][0] for each in (*page.items, *page.checks) if each.choices}
        if page.case:
            answers[trials.DECISION] = self._decide(page.stop, page.case, usual)
        return {
            each.name: _as_posted(answers[each.key] if each.key in answers else self._anything(each)) for each in fields
        }

    def _rate(self, instrument: Instrument, usual: Tendencies) -> dict[str, Any]:
        if instrument.name not in self._traits:
            self._traits[instrument.name] = trait(instrument, self.chance, 0)
        mood = self.chance.gauss(usual.level, 0.25)
        return ratings(
            instrument, {name: own + mood for name, own in self._traits[instrument.name].items()}, self.chance
        )

    def _anything(self, asked: Field) -> str:
        values = [value for value, _ in asked.choices if value != pages.NO_GROUP]
        return self.chance.choice(values) if values else TEXT

    def _decide(self, stop: Stop, case: Case, usual: Tendencies) -> Any:
        assert stop.trial and stop.trials
        if case.id not in self._own_decisions:
            self._own_decisions[case.id] = self._alone(stop, case, usual)
        own = self._own_decisions[case.id]
        if stop.trial.stage == "first" or case.advice is None:
            return own
        pull = (usual.takes_wrong_advice if case.misleads else usual.takes_right_advice) + self._deference
        if case.options:
            return case.advice if self.chance.random() < pull else own
        return _within(stop, own + pull * (float(case.advice) - own))

    def _alone(self, stop: Stop, case: Case, usual: Tendencies) -> Any:
        assert stop.trials
        if case.options:
            others = [option for option in case.options.values() if option != case.correct]
            is_right = case.correct is not None and self.chance.random() < usual.right_alone + self._skill
            return case.correct if is_right else self.chance.choice(others)
        if (near := case.advice if case.correct is None else case.correct) is None:
            return _number(stop.trials.minimum, stop.trials.maximum, self.chance)
        return _within(stop, self.chance.gauss(float(near), abs(float(near)) / 5 or 1))


def _within(stop: Stop, number: float) -> float:
    assert stop.trials
    low, high, number = stop.trials.minimum, stop.trials.maximum, round(number, 2)
    return low if low is not None and number < low else high if high is not None and number > high else number


def _as_posted(answer: Any) -> list[str]:
    """A fraction gets more than three decimals, so that no language takes its point for a mark of thousands."""
    if isinstance(answer, float):
        return [f"{answer:.15f}"]
    return answer if isinstance(answer, list) else [str(answer)]
