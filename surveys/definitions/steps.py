"""The steps of a study: show a stimulus, ask a questionnaire, run trials, or repeat some steps under each level."""

from collections.abc import Iterator
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from surveys.definitions.questions import Check, Question
from surveys.definitions.settings import Address
from surveys.definitions.trials import Trials
from surveys.definitions.when import When
from surveys.instruments.schema import Instrument, Sample
from surveys.records import Definition, Name, Prose, Sentence, first_repeat

MAX_STEPS = 200
STEP_KINDS = ("show", "ask", "trials", "repeat")
REVIEW_PARTS = ("relevance", "clarity", "suggestion")

Questions = Annotated[tuple[Question, ...], Field(max_length=200)]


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
    minimum_views: Annotated[int, Field(ge=0, le=100)] = 0
    """How many different documents must be opened in the search task."""

    @property
    def files(self) -> dict[str, str]:
        return {kind: name for kind in ("image", "video", "captions") if (name := getattr(self, kind))}

    @property
    def is_empty(self) -> bool:
        return not (self.text or self.files or self.link or self.search_interface)

    @property
    def is_task(self) -> bool:
        """Whether it records what the participant does."""
        return self.track or bool(self.search_interface)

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
        if self.minimum_events and not self.is_task:
            raise ValueError("a minimum of interaction needs a tracked link or a search task")
        if self.minimum_views and not self.search_interface:
            raise ValueError("a minimum of opened documents needs a search task")
        return self


class Questionnaire(Definition):
    """One page: an instrument's items with any checks among them, then the researcher's own questions."""

    instrument: Instrument | None = None
    title: Sentence = ""
    order: Literal["fixed", "random"] = "fixed"
    sample: Sample | None = None
    """Makes it a short form: each person is asked this many items from each dimension."""
    review: bool = False
    """Experts rate each item's relevance and clarity, instead of answering it."""
    checks: Annotated[tuple[Check, ...], Field(max_length=20)] = ()
    questions: Questions = ()
    quiz: bool = False
    """The questions check understanding, and failing twice ends the study. A retest leaves the page out."""
    mistakes_allowed: Annotated[int, Field(ge=0, le=200)] = 0
    recall: bool = False
    """The quiz tests memory: it has one try, and does not show the stimulus again."""

    @property
    def is_comprehension_check(self) -> bool:
        """Whether it is a quiz with two tries and the stimulus to read again."""
        return self.quiz and not self.recall

    @cached_property
    def scored(self) -> Instrument | None:
        if self.review or not self.instrument:
            return None
        return self.instrument.shortened(self.sample) if self.sample else self.instrument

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
        if self.instrument and self.instrument.sample:
            raise ValueError("'sample' belongs beside 'instrument', not inside it")
        if self.sample:
            if not self.instrument or self.review:
                raise ValueError("a sample is drawn from an instrument's items, and not in an expert review")
            self.instrument.check_sample(self.sample)
        if self.quiz and self.instrument:
            raise ValueError("a quiz holds only questions of your own, so ask the instrument in another step")
        if self.recall and not self.quiz:
            raise ValueError("only a quiz can be a recall test")
        for check in self.checks:
            if not self.instrument or self.review:
                raise ValueError(f"the attention check '{check.id}' needs an instrument's items to stand among")
            if check.answer is not None and check.answer not in self.instrument.points:
                raise ValueError(f"the attention check '{check.id}' asks for {check.answer}, which is not on the scale")
        return self


class Step(Definition):
    """One step of a study. It has exactly one of `STEP_KINDS`."""

    show: Stimulus | None = None
    ask: Questionnaire | None = None
    trials: Trials | None = None
    repeat: Annotated[tuple[Name, ...], Field(max_length=5)] = ()
    """The within-person variables whose levels `steps` are repeated under."""
    occasion: Name | None = Field(None, alias="as")
    """Names this asking of a questionnaire, so that it can be asked again."""
    order: Literal["balanced", "random", "fixed"] = "balanced"
    when: When = {}
    steps: Annotated[tuple["Step", ...], Field(max_length=MAX_STEPS)] = ()

    @property
    def kind(self) -> str:
        return next(kind for kind in STEP_KINDS if getattr(self, kind))

    @field_validator("repeat", mode="before")
    @classmethod
    def _one_variable(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value

    @model_validator(mode="after")
    def _check(self) -> Self:
        if sum(bool(getattr(self, kind)) for kind in STEP_KINDS) != 1:
            raise ValueError(f"a step has exactly one of {', '.join(STEP_KINDS)}")
        if self.show and self.show.is_empty:
            raise ValueError("this step shows nothing: give it a text, an image, a video, a link or a search task")
        if self.occasion and not self.ask:
            raise ValueError("only a questionnaire can be given an occasion with 'as'")
        if not self.repeat and (self.steps or self.order != "balanced"):
            raise ValueError(
                "'steps' and 'order' belong to a repeat; the order of items or cases goes inside 'ask' or 'trials'"
            )
        if any(step.repeat for step in self.steps):
            raise ValueError("a repeat cannot hold another; name both variables in one repeat")
        if repeated := first_repeat(list(self.repeat)):
            raise ValueError(f"the repeat names '{repeated}' twice")
        return self


def all_steps(steps: Any) -> Iterator[dict[str, Any]]:
    """Each step of a study's data, those inside a repeat too. Whatever is malformed is left for parsing to refuse."""
    for step in steps if isinstance(steps, list) else ():
        if isinstance(step, dict):
            yield step
            inner = step.get("steps")
            yield from (each for each in (inner if isinstance(inner, list) else ()) if isinstance(each, dict))
