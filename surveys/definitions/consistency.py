"""Whether the parts of a study agree with each other. Each check raises `ValueError`, in the researcher's words."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from math import prod
from typing import TYPE_CHECKING

from surveys import columns
from surveys.definitions.cases import column_name, is_known
from surveys.definitions.steps import MAX_STEPS
from surveys.definitions.trials import MAX_TRIALS
from surveys.definitions.when import GROUP, Match, When, applies
from surveys.records import first_repeat

if TYPE_CHECKING:
    from surveys.definitions.study import Flow, Leaf

MAX_ROUNDS = 50
MAX_ARMS = 1000

_NOUNS = {GROUP: "stakeholder group", columns.CONDITION: "condition"}


def check(flow: "Flow") -> None:
    for part in (_names, _conditions, _repeats, _ids, _whens, _tasks, _trials):
        part(flow)


def _names(flow: "Flow") -> None:
    for noun, entries in (
        ("stakeholder group", flow.groups),
        ("condition", flow.conditions),
        ("variable", flow.variables),
    ):
        if repeated := first_repeat([entry.name for entry in entries]):
            raise ValueError(f"the {noun} '{repeated}' is named twice")
    taken = {*columns.RESERVED, GROUP, columns.OCCASION, columns.POSITION}
    for variable in flow.variables:
        if variable.name.casefold() in taken:
            raise ValueError(f"a variable cannot be called '{variable.name}', as the data use that name already")


def _conditions(flow: "Flow") -> None:
    between, groups = list(flow.between_levels(None)), {None, *(group.name for group in flow.groups)}
    for condition in flow.conditions:
        if condition.group not in groups:
            raise ValueError(
                f"the condition '{condition.name}' is for the stakeholder group '{condition.group}', "
                "but there is no such group"
            )
        for name, level in condition.levels.items():
            if name not in between:
                raise ValueError(f"there is no between-person variable '{name}'; add it under variables")
            if level not in flow.levels[name]:
                raise ValueError(f"the variable '{name}' has no level '{level}'")
        if condition.levels and (missing := [name for name in between if name not in condition.levels]):
            raise ValueError(f"the condition '{condition.name}' needs a level of '{missing[0]}'")


def _repeats(flow: "Flow") -> None:
    if sum(1 + len(step.steps) for step in flow.steps) > MAX_STEPS:
        raise ValueError(f"a study may have {MAX_STEPS} steps")
    within = {variable.name for variable in flow.variables if variable.within}
    for step in flow.steps:
        if unknown := set(step.repeat) - within:
            raise ValueError(f"a repeat needs a within-person variable, and '{min(unknown)}' is not one")
        if (rounds := prod(len(flow.levels[name]) for name in step.repeat)) > MAX_ROUNDS:
            raise ValueError(f"this repeat has {rounds:,} combinations of levels, and may have {MAX_ROUNDS}")
    if (arms := flow.orders * max(len(flow.conditions), 1)) > MAX_ARMS:
        raise ValueError(f"balancing would need {arms:,} arms, and a study may have {MAX_ARMS:,}; use a random order")


def _ids(flow: "Flow") -> None:
    """An id may be asked again only on another occasion, and in the same words."""
    occasions = {leaf.step.occasion for leaf in flow.asks}
    scores = [instrument.score_column for instrument in flow.instruments.values()]
    names = [*flow.within_of, *scores, *flow.levels]
    asked = (
        [key for leaf, page in flow.asks.items() if leaf.step.occasion == occasion for key in page.answer_ids]
        for occasion in occasions
    )
    if repeated := next(filter(None, map(first_repeat, [*asked, names])), None):
        raise ValueError(f"the id '{repeated}' is used twice in this study; to ask it again, name each occasion")
    if reserved := [key for key in flow.within_of if key.casefold() in columns.RESERVED]:
        raise ValueError(f"the id '{reserved[0]}' is the name of one of the export's own columns")
    first: dict[str, object] = {}
    for leaf, page in flow.asks.items():
        own = {each.id: each.model_copy(update={"when": {}}) for each in page.questions}
        for key in page.answer_ids:
            if flow.within_of[key] != leaf.within:
                raise ValueError(
                    f"the id '{key}' is used twice in this study; give each asking an occasion, in one place"
                )
            if first.setdefault(key, form := own.get(key, page.instrument)) != form:
                raise ValueError(f"the id '{key}' must be asked in the same words on every occasion")
    samples: dict[str, int | None] = {}
    for page in flow.asks.values():
        if page.scored and samples.setdefault(page.scored.name, page.sample) != page.sample:
            raise ValueError(f"'{page.scored.name}' needs the same sample on every occasion")
    parts = (part for page in flow.asks.values() if page.scored for part in page.scored.parts)
    if any(part != flow.instruments[part.name] for part in parts):
        raise ValueError("two different instruments have the same name")


def _whens(flow: "Flow") -> None:
    earlier: dict[tuple[str, str | None], Leaf] = {}
    for leaf in flow.leaves:
        if leaf.repeat and leaf.step is leaf.repeat.steps[0]:
            _when(flow, leaf.repeat.when, None, earlier)
        page = leaf.step.ask
        for when in (leaf.step.when, *(question.when for question in (page.questions if page else ()))):
            _when(flow, when, leaf, earlier)
        earlier |= {(key, leaf.step.occasion): leaf for key in (page.answer_ids if page else ())}
    if any(key != GROUP for question in flow.screening for key in question.when):
        raise ValueError("screening comes before allocation, so its questions can be limited only to a group")


def _when(flow: "Flow", when: When, leaf: "Leaf | None", earlier: dict[tuple[str, str | None], "Leaf"]) -> None:
    within, occasion = (leaf.within, leaf.step.occasion) if leaf else (frozenset(), None)
    known = {name: flow.levels[name] for name in (*flow.between_levels(None), *within)}
    known[GROUP] = tuple(group.name for group in flow.groups)
    known[columns.CONDITION] = tuple(condition.name for condition in flow.conditions)
    for key, match in when.items():
        source = earlier.get((key, occasion)) or earlier.get((key, None))
        if key in known:
            controls = [each.name for each in flow.conditions if not each.levels and key in flow.between_levels(None)]
            _among(match, [*known[key], *controls], _NOUNS.get(key, f"level of '{key}' called"))
        elif key in flow.levels:
            raise ValueError(f"only a step inside a repeat of '{key}' can depend on its level")
        elif source and source.within in (frozenset(), within):
            _answer(match, key, source)
        else:
            raise ValueError(
                f"something depends on '{key}', which must be a variable, or be asked on an earlier page "
                "(once, or in the same block)"
            )


def _among(match: Match, possible: Collection[str], noun: str) -> None:
    if not match.options:
        raise ValueError("a minimum or maximum can be set only on a number or a rating")
    if unknown := [option for option in match.options if option not in possible]:
        raise ValueError(f"a step or question is limited to the {noun} '{unknown[0]}', but there is none")


def _answer(match: Match, key: str, source: "Leaf") -> None:
    page = source.step.ask
    assert page
    question = next((each for each in page.questions if each.id == key), None)
    if question and question.is_scale:
        if match.options:
            _among(match, list(map(str, question.points)), f"answer to '{key}' of")
    elif question and question.options:
        _among(match, question.options, f"answer to '{key}' of")
    elif (question and question.kind == "text") or (page.review and not question):
        raise ValueError(f"nothing can depend on '{key}', which is free text or an expert's rating")
    elif question and match.options:
        raise ValueError(f"'{key}' is a number, so give a minimum or a maximum")
    elif page.instrument and page.sample and key in page.instrument.item_ids:
        raise ValueError(f"nothing can depend on '{key}', since a short form does not ask everyone that item")
    elif match.options and page.instrument:
        _among(match, list(map(str, page.instrument.points)), f"answer to '{key}' of")


def _tasks(flow: "Flow") -> None:
    """A response has one record of events, so nobody may meet two tasks."""
    tasks = {leaf: 1 for leaf in flow.leaves if leaf.step.show and leaf.step.show.is_task}
    if any(met > 1 for met in _totals(flow, tasks)):
        raise ValueError("one person can be given only one search task or tracked link")


def _trials(flow: "Flow") -> None:
    for variable in flow.variables if flow.trials else ():
        if variable.name.casefold() in columns.TRIAL or is_known(column_name(variable.name)):
            raise ValueError(f"a variable cannot be called '{variable.name}', as trials have a column of that name")
    if (most := max(_totals(flow, {leaf: step.size for leaf, step in flow.trials.items()}), default=0)) > MAX_TRIALS:
        raise ValueError(f"one person could meet {most:,} trials, and may meet {MAX_TRIALS}; lower the count")


def _totals(flow: "Flow", amounts: Mapping["Leaf", int]) -> Iterator[int]:
    """For each condition and group: the sum of the amounts of the steps that a person may meet."""
    conditions: Iterable = flow.conditions or [None]
    for condition in conditions if amounts else ():
        for group in flow.groups or [None]:
            facts = {GROUP: group and group.name, columns.CONDITION: condition and condition.name}
            facts |= flow.between_levels(condition)
            rounds = ((leaf, levels) for leaf in amounts for levels in flow.block_levels(leaf))
            yield sum(amounts[leaf] for leaf, levels in rounds if applies(leaf.step.when, facts | levels))
