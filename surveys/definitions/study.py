"""A study as data: the study file, and the part of it that a revision freezes."""

from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from surveys import columns
from surveys.definitions.questions import Check, Question
from surveys.definitions.settings import Address, Allocation, Analysis, Count, Recruitment, Retest, Rules
from surveys.instruments.schema import Instrument
from surveys.records import Definition, Language, Name, Prose, Sentence, first_repeat

Questions = Annotated[tuple[Question, ...], Field(max_length=200)]
REVIEW_PARTS = ("relevance", "clarity", "suggestion")


def questionnaire_page(number: int) -> str:
    """The name under which a response keeps this questionnaire's order and time. The first is number 1."""
    return f"questionnaire-{number}"


class Stimulus(Definition):
    text: Prose = ""
    image: Sentence = ""
    image_description: Sentence = ""
    video: Sentence = ""
    captions: Sentence = ""
    link: Address = ""
    embed: bool = False
    """Show the linked page in a frame, instead of opening a tab."""
    track: bool = False
    """Add a token to the link, with which the linked system reports events."""
    search_interface: Literal["", "plain", "bars", "confidence"] = ""
    search_collection: Sentence = ""
    minimum_seconds: Annotated[int, Field(ge=0, le=86_400)] = 0
    minimum_events: Annotated[int, Field(ge=0, le=1000)] = 0

    @property
    def files(self) -> dict[str, str]:
        return {kind: name for kind in ("image", "video", "captions") if (name := getattr(self, kind))}

    @property
    def is_empty(self) -> bool:
        return not (self.text or self.files or self.link or self.search_interface)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.image and not self.image_description:
            raise ValueError("an image needs a description, for people who cannot see it")
        if self.captions and not self.video:
            raise ValueError("captions need a video")
        if (self.embed or self.track) and not self.link:
            raise ValueError("embedding and tracking need a link")
        if bool(self.search_interface) != bool(self.search_collection):
            raise ValueError("a search task needs both an interface and a collection")
        if self.minimum_events and not (self.track or self.search_interface):
            raise ValueError("a minimum of interaction needs a tracked link or a search task")
        return self


class SystemVersion(Definition):
    name: Name
    version: Name


class Condition(Definition):
    name: Name
    polarity: Literal["", "positive", "negative"] = ""
    domain: Name | Literal[""] = ""
    group: Name | None = None
    offered: bool = True
    """Otherwise nobody new is given it: it is retired, or only labels imported responses."""
    weight: Count = 1
    cap: Count | None = None
    system: SystemVersion | None = None
    stimulus: Stimulus = Stimulus()

    @model_validator(mode="before")
    @classmethod
    def _none_is_no_polarity(cls, data: Any) -> Any:
        return {**data, "polarity": ""} if isinstance(data, dict) and data.get("polarity") in ("none", "None") else data


class Group(Definition):
    name: Name
    description: Sentence = ""
    offered: bool = True
    cap: Count | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, data: Any) -> Any:
        return {"name": data} if isinstance(data, str) else data


class Questionnaire(Definition):
    """One page: an instrument's items with any checks among them, then the researcher's own questions."""

    instrument: Instrument | None = None
    title: Sentence = ""
    order: Literal["fixed", "random"] = "fixed"
    review: bool = False
    """Experts rate each item's relevance and clarity, instead of answering it."""
    checks: Annotated[tuple[Check, ...], Field(max_length=20)] = ()
    questions: Questions = ()

    @property
    def answer_ids(self) -> list[str]:
        items = self.instrument.item_ids if self.instrument else ()
        ids = [f"{item}_{part}" for item in items for part in REVIEW_PARTS] if self.review else list(items)
        return ids + [entry.id for entry in self.checks] + [entry.id for entry in self.questions]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.instrument and not self.questions:
            raise ValueError("a questionnaire needs an instrument or questions of your own")
        if self.review and not self.instrument:
            raise ValueError("an expert review needs an instrument to review")
        for check in self.checks:
            if not self.instrument or self.review:
                raise ValueError(f"the attention check '{check.id}' needs an instrument's items to stand among")
            if check.answer is not None and check.answer not in self.instrument.points:
                raise ValueError(f"the attention check '{check.id}' asks for {check.answer}, which is not on the scale")
        return self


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
    groups: Annotated[tuple[Group, ...], Field(max_length=50)] = ()
    conditions: Annotated[tuple[Condition, ...], Field(max_length=50)] = ()
    screening: Questions = ()
    quiz: Questions = ()
    quiz_mistakes_allowed: Annotated[int, Field(ge=0, le=200)] = 0
    questionnaires: Annotated[tuple[Questionnaire, ...], Field(max_length=20)] = ()
    translations: Annotated[
        dict[Language, Annotated[dict[Prose, Prose], Field(max_length=5000)]], Field(max_length=40)
    ] = {}
    """Per language, each original text with its translation. The four long texts above go by their names."""

    @cached_property
    def instruments(self) -> dict[str, Instrument]:
        """The instruments that are scored, by name. The first is the study's main one."""
        return {
            page.instrument.name: page.instrument for page in self.questionnaires if page.instrument and not page.review
        }

    @cached_property
    def questions(self) -> tuple[Question, ...]:
        return (*self.screening, *self.quiz, *(question for page in self.questionnaires for question in page.questions))

    @cached_property
    def answer_ids(self) -> list[str]:
        """The key of everything that can be answered, in the order asked."""
        asked_first = [question.id for question in self.screening + self.quiz]
        return asked_first + [key for page in self.questionnaires for key in page.answer_ids]

    @model_validator(mode="after")
    def _check_ids(self) -> Self:
        scores = [instrument.score_column for instrument in self.instruments.values()]
        if repeated := first_repeat(self.answer_ids + scores):
            raise ValueError(f"the id '{repeated}' is used twice in this study")
        if reserved := [key for key in self.answer_ids if key.casefold() in columns.RESERVED]:
            raise ValueError(f"the id '{reserved[0]}' is the name of one of the export's own columns")
        return self

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        groups, conditions = [group.name for group in self.groups], [condition.name for condition in self.conditions]
        for kind, names in (("stakeholder group", groups), ("condition", conditions)):
            if repeated := first_repeat(names):
                raise ValueError(f"the {kind} '{repeated}' is named twice")
        limits = {condition.group for condition in self.conditions}
        if unknown := (limits | {question.group for question in self.questions}) - {None, *groups}:
            raise ValueError(f"there is no stakeholder group '{unknown.pop()}'")
        if unknown := {question.condition for question in self.questions} - {None, *conditions}:
            raise ValueError(f"there is no condition '{unknown.pop()}'")
        if any(question.condition for question in self.screening):
            raise ValueError("screening comes before allocation, so its questions cannot be limited to a condition")
        return self


class FrozenFlow(Flow):
    """A revision's content. The ids tie its names to the study's rows, which may be renamed later."""

    group_ids: dict[Name, int] = {}
    condition_ids: dict[Name, int] = {}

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
        """With no condition on offer, people are allocated to none."""
        return {pk for pk, condition in self.condition_by_id.items() if condition.offered} or {None}


class StudyDefinition(Flow):
    slug: Annotated[str, StringConstraints(pattern=r"^[-a-zA-Z0-9_]{1,80}$")]
    system: SystemVersion | None = None
    excludes: Annotated[tuple[Name, ...], Field(max_length=100)] = ()
    """Slugs of the team's studies whose participants may not take part, nor the other way round."""
    allocation: Allocation = Allocation()
    recruitment: Recruitment = Recruitment()
    rules: Rules = Rules()
    retest: Retest = Retest()
    analysis: Analysis = Analysis()

    @model_validator(mode="after")
    def _check_weights(self) -> Self:
        weights = self.analysis.factor_weights
        weighted = [entry for entry in self.instruments.values() if entry.scoring.method == "factor_mean"]
        if unknown := set(weights) - {name for instrument in weighted for name in instrument.factors}:
            raise ValueError(f"'{min(unknown)}' has a weight, but is not a dimension of this study's instruments")
        if any(not any(weights.get(name, 1) for name in instrument.factors) for instrument in weighted):
            raise ValueError("at least one dimension needs a weight above 0")
        return self
