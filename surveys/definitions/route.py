"""The way through a study. `next_stop` is the one rule for what comes next: pages, preview and the API all ask it."""

import random
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from surveys import columns
from surveys.definitions.design import williams_square
from surveys.definitions.questions import Question
from surveys.definitions.steps import Questionnaire, Step, Stimulus
from surveys.definitions.study import SCREENING, FrozenFlow, Leaf
from surveys.definitions.trials import TrialPage, Trials
from surveys.definitions.when import GROUP, When, applies

TERMINOLOGY, STIMULUS = "terminology", "stimulus"
BEFORE_ALLOCATION = (GROUP, SCREENING)

Answers = Callable[[int], Mapping[str, Any]]
"""Gives the answers so far in the block at a position. At 0 are those given once."""


class Arm(NamedTuple):
    condition_id: int | None = None
    order: int = 0
    """Which of the flow's `orders`."""
    seed: str = ""
    """The person's own, for repeats in random order."""


@dataclass(frozen=True, eq=False)
class Stop:
    """One page on one person's way."""

    name: str
    """It is in the page's source, so it says nothing of the condition or the level."""
    leaf: Leaf | None = None
    """None for the choice of group and the terminology."""
    facts: Mapping[str, Any] = field(default_factory=dict)
    """The person's group, condition and levels here."""
    levels: Mapping[str, str] = field(default_factory=dict)
    """Of the within-person variables."""
    block: int = 0
    """The position of the block that holds its answers, from 1. With 0 they are given once."""
    trial: TrialPage | None = None

    @property
    def trials(self) -> Trials | None:
        return self.leaf.step.trials if self.leaf else None

    @property
    def ask(self) -> Questionnaire | None:
        return self.leaf.step.ask if self.leaf else None

    @property
    def show(self) -> Stimulus | None:
        return self.leaf.step.show if self.leaf else None

    @cached_property
    def whens(self) -> list[When]:
        return [step.when for step in (self.leaf.repeat, self.leaf.step) if step and step.when] if self.leaf else []

    @cached_property
    def depends_on_answers(self) -> bool:
        whens = [*self.whens, *(question.when for question in (self.ask.questions if self.ask else ()))]
        return any(key not in self.facts for when in whens for key in when)

    def questions(self, answers: Answers | None) -> list[Question]:
        """The researcher's own questions that this person is asked here. Without `answers`, those that they may be."""
        seen = self._seen(answers)
        offered = (each for each in (self.ask.questions if self.ask else ()) if each.offered)
        return [each for each in offered if applies(each.when, self.facts, seen)]

    def answer_ids(self, answers: Answers | None) -> list[str]:
        hidden = {each.id for each in (self.ask.questions if self.ask else ())} - {
            each.id for each in self.questions(answers)
        }
        return [key for key in (self.ask.answer_ids if self.ask else ()) if key not in hidden]

    def is_shown(self, answers: Answers | None) -> bool:
        seen = self._seen(answers)
        has_content = not self.ask or bool(self.ask.instrument or self.questions(answers))
        return has_content and all(applies(when, self.facts, seen) for when in self.whens)

    def _seen(self, answers: Answers | None) -> Mapping[str, Any] | None:
        if answers is None or not self.depends_on_answers:
            return None
        return {**answers(0), **answers(self.block)}


@dataclass(frozen=True, eq=False)
class Route:
    """The pages that a group, an arm and a wave lead to. Answers may still skip some."""

    stops: tuple[Stop, ...]

    @cached_property
    def places(self) -> dict[str, int]:
        return {stop.name: place for place, stop in enumerate(self.stops)}

    @cached_property
    def blocks(self) -> dict[int, Mapping[str, str]]:
        """By position, the levels of each block that can be answered."""
        return {stop.block: stop.levels for stop in self.stops if stop.block and stop.ask}

    @cached_property
    def draws(self) -> list[Stop]:
        """The first page of each run of trials."""
        starts = (stop for stop in self.stops if stop.trial and stop.trial.place == 0)
        return [stop for stop in starts if stop.trials and stop.trial and stop.trial.stage == stop.trials.stages[0]]

    def __getitem__(self, name: str) -> Stop:
        return self.stops[self.places[name]]


def next_stop(route: Route, after: str, answers: Answers | None) -> Stop | None:
    """The page after the one named, or the first after "". None once the person has finished."""
    following = range(route.places[after] + 1 if after else 0, len(route.stops))
    return next((route.stops[place] for place in following if route.stops[place].is_shown(answers)), None)


def walk(route: Route, answers: Answers | None) -> Iterator[Stop]:
    """Every page that these answers lead through."""
    name = ""
    while stop := next_stop(route, name, answers):
        yield stop
        name = stop.name


def route_of(flow: FrozenFlow, group_id: int | None, arm: Arm, *, retest: bool = False) -> Route:
    """The pages for a group, an arm and a wave. Those that depend on a group or condition not yet known are missing."""
    group, condition = flow.group_by_id.get(group_id), flow.condition_by_id.get(arm.condition_id)
    person = {GROUP: group and group.name, columns.CONDITION: condition and condition.name}
    person |= flow.between_levels(condition)
    stops = [Stop(GROUP)] if flow.offered_groups and not group and not retest else []
    blocks: dict[tuple[tuple[str, str], ...], int] = {}
    shown = decided = 0
    for leaf, levels, number in _in_order(flow, arm):
        if retest and leaf.step.ask and (leaf.name == SCREENING or leaf.step.ask.quiz):
            continue
        if not Stop("", leaf, person | levels).is_shown(None):
            continue
        facts, block = person | levels, blocks.setdefault(tuple(levels.items()), len(blocks) + 1) if levels else 0
        if trials := leaf.step.trials:
            pages = (TrialPage(decided + n + 1, n, stage) for n in range(trials.size) for stage in trials.stages)
            stops += [Stop(page.name, leaf, facts, levels, block, page) for page in pages]
            decided += trials.size
            continue
        if leaf.step.show:
            shown += 1
            name = STIMULUS if shown == 1 else f"{STIMULUS}-{shown}"
        else:
            name = f"{leaf.name}.{number}" if number else leaf.name
        stops.append(Stop(name, leaf, facts, levels, block))
    if flow.terminology:
        stops.insert(sum(stop.name in BEFORE_ALLOCATION for stop in stops), Stop(TERMINOLOGY))
    return Route(tuple(stops))


def _in_order(flow: FrozenFlow, arm: Arm) -> Iterator[tuple[Leaf, dict[str, str], int]]:
    """Each step as it is met, with its levels and its round of the repeat."""
    leaves = list(flow.leaves)
    while leaves:
        repeat = leaves[0].repeat
        size = len(repeat.steps) if repeat else 1
        together, leaves = leaves[:size], leaves[size:]
        for number, levels in enumerate(_ordered_rounds(flow, repeat, arm), 1) if repeat else [(0, {})]:
            for leaf in together:
                yield leaf, levels | ({columns.OCCASION: leaf.step.occasion} if leaf.step.occasion else {}), number


def _ordered_rounds(flow: FrozenFlow, repeat: Step, arm: Arm) -> list[dict[str, str]]:
    rounds, names = flow.rounds(repeat), flow.in_order(repeat.repeat)
    if repeat.order == "random":
        random.Random(f"{arm.seed} {names}").shuffle(rounds)
    elif repeat.order == "balanced":
        # The order's number has a digit for each counterbalanced repeat.
        rest, rows = arm.order, {}
        for variables, size in flow.balanced.items():
            rest, rows[variables] = divmod(rest, size)
        rounds = [rounds[place] for place in williams_square(len(rounds))[rows[names]]]
    return rounds
