"""A study as one document, and the part of it that a revision freezes."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import prod
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from surveys import columns
from surveys.definitions import consistency, outcomes, platforms, shorthand
from surveys.definitions.design import (
    MAX_CONDITIONS,
    MAX_GROUPS,
    MAX_VARIABLES,
    Condition,
    Group,
    SystemVersion,
    Variable,
)
from surveys.definitions.product import Context, Days, Origins, check_product
from surveys.definitions.questions import Question
from surveys.definitions.settings import Allocation, Analysis, Count, Recruitment, Retest, Rules
from surveys.definitions.steps import MAX_STEPS, Questionnaire, Questions, Step, Stimulus
from surveys.definitions.trials import Trials
from surveys.definitions.words import LONG_TEXTS, Words
from surveys.instruments.schema import Instrument
from surveys.records import Definition, Language, Name, Prose, Sentence

SCREENING = "screening"

_Table = Annotated[dict[Prose, Prose], Field(max_length=5000)]


@dataclass(frozen=True, eq=False)
class Leaf:
    """A step that makes pages, with what its place in the study says about it."""

    step: Step
    name: str
    """Of a questionnaire's page. A response keeps that page's time and order under it."""
    repeat: Step | None = None
    """The repeat that it stands in."""

    @cached_property
    def within(self) -> frozenset[str]:
        """The variables that tell its blocks apart. With none, its answers are given once."""
        return frozenset([*(self.repeat.repeat if self.repeat else ()), *[columns.OCCASION] * bool(self.step.occasion)])


class Flow(Definition):
    """What participants see, and in what order."""

    title: Annotated[Sentence, Field(min_length=1, max_length=200)]
    consent: Prose = ""
    terminology: Prose = ""
    debrief: Prose = ""
    language: Language = "en"
    minutes: Count | None = None
    """The duration that the researcher states."""
    time_limit_minutes: Count | None = None
    groups: Annotated[tuple[Group, ...], Field(max_length=MAX_GROUPS)] = ()
    variables: Annotated[tuple[Variable, ...], Field(max_length=MAX_VARIABLES)] = ()
    conditions: Annotated[tuple[Condition, ...], Field(max_length=MAX_CONDITIONS)] = ()
    screening: Questions = ()
    steps: Annotated[tuple[Step, ...], Field(max_length=MAX_STEPS)] = ()
    translations: Annotated[dict[Language, _Table], Field(max_length=40)] = {}
    """Per language, each original text with its translation. The four long texts above go by their names."""
    outdated_translations: Annotated[dict[Language, tuple[Prose, ...]], Field(max_length=40)] = {}
    """Per language, the keys in `translations` whose original has changed since. They are kept, but not shown."""

    @cached_property
    def leaves(self) -> tuple[Leaf, ...]:
        """The steps that make pages, in the order written, after any screening questions."""
        found = [Leaf(Step(ask=Questionnaire(questions=self.screening)), SCREENING)] if self.screening else []
        counts = {"quiz": 0, "questionnaire": 0}
        for step in self.steps:
            for each in step.steps if step.repeat else [step]:
                name = ""
                if each.ask:
                    word = "quiz" if each.ask.quiz else "questionnaire"
                    counts[word] += 1
                    name = word if (word, counts[word]) == ("quiz", 1) else f"{word}-{counts[word]}"
                found.append(Leaf(each, name, step if step.repeat else None))
        return tuple(found)

    @cached_property
    def asks(self) -> dict[Leaf, Questionnaire]:
        return {leaf: leaf.step.ask for leaf in self.leaves if leaf.step.ask}

    @cached_property
    def questionnaires(self) -> tuple[Questionnaire, ...]:
        """The pages of questions, without screening and quizzes."""
        return tuple(page for leaf, page in self.asks.items() if leaf.name != SCREENING and not page.quiz)

    @cached_property
    def stimuli(self) -> tuple[Stimulus, ...]:
        return tuple(leaf.step.show for leaf in self.leaves if leaf.step.show)

    @cached_property
    def trials(self) -> dict[Leaf, Trials]:
        return {leaf: leaf.step.trials for leaf in self.leaves if leaf.step.trials}

    @cached_property
    def asks_something(self) -> bool:
        return bool(self.questionnaires or self.trials)

    @cached_property
    def files(self) -> set[str]:
        """The files that its steps name. A table of cases names further images."""
        shown = {name for stimulus in self.stimuli for name in stimulus.files.values()}
        return shown | {step.cases for step in self.trials.values()}

    @cached_property
    def collections(self) -> set[str]:
        return {stimulus.search_collection for stimulus in self.stimuli} - {""}

    @cached_property
    def instruments(self) -> dict[str, Instrument]:
        """The instruments that are scored, by name. Those asked after the first stimulus or trial come first."""
        start = next((place for place, leaf in enumerate(self.leaves) if leaf.step.show or leaf.step.trials), 0)
        pages = (leaf.step.ask for leaf in self.leaves[start:] + self.leaves[:start])
        return {part.name: part for page in pages if page and page.scored for part in page.scored.parts}

    @cached_property
    def has_short_form(self) -> bool:
        return any(page.sample for page in self.questionnaires)

    @cached_property
    def questions(self) -> tuple[Question, ...]:
        return tuple(question for page in self.asks.values() for question in page.questions)

    @cached_property
    def within_of(self) -> dict[str, frozenset[str]]:
        """By the id of everything that can be answered, in the order asked: the variables of its blocks."""
        return {key: leaf.within for leaf, page in self.asks.items() for key in page.answer_ids}

    @cached_property
    def has_blocks(self) -> bool:
        return any(self.within_of.values())

    @cached_property
    def levels(self) -> dict[str, tuple[str, ...]]:
        """Each variable's levels, with `occasion` last if any step names one."""
        occasions = tuple(dict.fromkeys(leaf.step.occasion for leaf in self.leaves if leaf.step.occasion))
        return {each.name: each.levels for each in self.variables} | (
            {columns.OCCASION: occasions} if occasions else {}
        )

    def between_levels(self, condition: Condition | None) -> dict[str, str | None]:
        between = (variable.name for variable in self.variables if not variable.within)
        return {name: condition.levels.get(name, condition.name) if condition else None for name in between}

    def rounds(self, repeat: Step) -> list[dict[str, str]]:
        """Each combination of a repeat's levels, in the order written."""
        names = self.in_order(repeat.repeat)
        return [dict(zip(names, levels, strict=True)) for levels in product(*map(self.levels.__getitem__, names))]

    def in_order(self, names: Collection[str]) -> tuple[str, ...]:
        return tuple(name for name in self.levels if name in names)

    def block_levels(self, leaf: Leaf) -> Iterator[dict[str, str]]:
        """The levels of each block in which this step can be answered. Empty levels stand for answering once."""
        occasion = {columns.OCCASION: leaf.step.occasion} if leaf.step.occasion else {}
        return (levels | occasion for levels in (self.rounds(leaf.repeat) if leaf.repeat else [{}]))

    @cached_property
    def balanced(self) -> dict[tuple[str, ...], int]:
        """By the variables of each counterbalanced repeat: how many orders it has."""
        sizes = {self.in_order(s.repeat): len(self.rounds(s)) for s in self.steps if s.repeat and s.order == "balanced"}
        return {names: size * (1 + size % 2) for names, size in sizes.items()}

    @cached_property
    def orders(self) -> int:
        """How many orders allocation balances within each condition."""
        return prod(self.balanced.values())

    @cached_property
    def is_shuffled(self) -> bool:
        """Whether each person has an order of their own."""
        return any(step.order == "random" for step in self.steps)

    @cached_property
    def languages(self) -> list[str]:
        return list(dict.fromkeys([self.language, *self.translations]))

    @cached_property
    def offered_languages(self) -> list[str]:
        """The languages that participants can choose. One whose consent text is outdated is not among them."""
        outdated = self.outdated_translations
        return [code for code in self.languages if code == self.language or "consent" not in outdated.get(code, ())]

    def words(self, language: str) -> Words:
        """With an empty language, the texts as they are written and the pages' own phrases in English."""
        long = {name: getattr(self, name) for name in LONG_TEXTS}
        return Words(language, long, self.translations.get(language, {}), self.outdated_translations.get(language, ()))

    @model_validator(mode="before")
    @classmethod
    def _from_shorthand(cls, data: Any) -> Any:
        return shorthand.expand(data) if isinstance(data, dict) else data

    @model_validator(mode="after")
    def _check(self) -> Self:
        consistency.check(self)
        return self


class FrozenFlow(Flow):
    """A revision's content. The ids tie its names to the study's rows, which may be renamed later."""

    group_ids: dict[Name, int] = {}
    condition_ids: dict[Name, int] = {}

    @model_validator(mode="before")
    @classmethod
    def _from_shorthand(cls, data: Any) -> Any:
        """Only version 0.1.0 stored revisions in shorthand, and its every quiz was a recall test."""
        return shorthand.expand({"quiz_recall": True} | data) if isinstance(data, dict) else data

    @cached_property
    def group_by_id(self) -> dict[int | None, Group]:
        return {self.group_ids[group.name]: group for group in self.groups}

    @cached_property
    def condition_by_id(self) -> dict[int | None, Condition]:
        return {self.condition_ids[condition.name]: condition for condition in self.conditions}

    @cached_property
    def offered_groups(self) -> dict[int | None, Group]:
        return {pk: group for pk, group in self.group_by_id.items() if group.offered}

    @cached_property
    def offered_conditions(self) -> set[int | None]:
        """The conditions that newcomers can get. Without any, people are allocated to no condition."""
        return {pk for pk, condition in self.condition_by_id.items() if condition.offered} or {None}


class StudyDefinition(Flow):
    slug: Annotated[str, StringConstraints(pattern=r"^[-a-zA-Z0-9_]{1,80}$")]
    internal_name: Annotated[Sentence, Field(max_length=200)] = ""
    """What the team calls the study. Participants never see it."""
    primary: Name | None = None
    """The instrument, numeric question or decision measure that leads the report. By default, the first instrument."""
    system: SystemVersion | None = None
    excludes: Annotated[tuple[Name, ...], Field(max_length=100)] = ()
    """Slugs of the team's studies whose participants may not take part, nor the other way round."""
    context: Context = {}
    """What a link may say about the occasion of a rating: each name with its possible values."""
    rate_again_days: Days | None = None
    panel_origins: Origins = ()
    """The sites that may show the study in a panel."""
    allocation: Allocation = Allocation()
    recruitment: Annotated[Recruitment, AfterValidator(platforms.repaired)] = Recruitment()
    rules: Rules = Rules()
    retest: Retest = Retest()
    analysis: Analysis = Analysis()

    @model_validator(mode="after")
    def _check_product(self) -> Self:
        check_product(self.context, self.rate_again_days, self.recruitment, self.retest)
        if taken := set(map(columns.of_context, self.context)) & {
            key.lower() for key in (*self.within_of, *self.levels)
        }:
            raise ValueError(f"'{min(taken)}' is the column of a context value, so nothing else can have that id")
        return self

    @model_validator(mode="after")
    def _check_analysis(self) -> Self:
        outcomes.check(self)
        weights = self.analysis.factor_weights
        weighted = [entry for entry in self.instruments.values() if entry.scoring.method == "factor_mean"]
        if unknown := set(weights) - {name for instrument in weighted for name in instrument.factors}:
            raise ValueError(f"'{min(unknown)}' has a weight, but is not a dimension of this study's instruments")
        if any(not any(weights.get(name, 1) for name in instrument.factors) for instrument in weighted):
            raise ValueError("at least one dimension needs a weight above 0")
        return self
