"""A step of decision trials, and the pages that one trial has."""

from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from surveys.records import Definition, Sentence

MAX_TRIALS = 500
"""For one person, practice included."""

Stage = Literal["first", "final", "feedback"]
_Amount = Annotated[int, Field(ge=0, le=MAX_TRIALS)]


class Trials(Definition):
    cases: Annotated[Sentence, Field(min_length=1)]
    """The table's file. Only its name is in the study's document."""
    count: _Amount | None = None
    """How many are scored. None is all that the table allows, and becomes a number when the study is stored."""
    practice: _Amount | None = 0
    """How many come before those, and are never scored. None is as for `count`."""
    order: Literal["random", "fixed"] = "random"
    question: Sentence = ""
    first_decision: bool = False
    confidence: bool = False
    feedback: bool = False
    seconds: Annotated[int, Field(ge=1, le=86_400)] | None = None
    """The time allowed for each decision."""
    minimum: float | None = None
    maximum: float | None = None
    """These two limit a decision that is a number."""

    @property
    def size(self) -> int:
        return (self.count or 0) + (self.practice or 0)

    @property
    def stages(self) -> tuple[Stage, ...]:
        wanted: dict[Stage, bool] = {"first": self.first_decision, "final": True, "feedback": self.feedback}
        return tuple(stage for stage in wanted if wanted[stage])

    @model_validator(mode="before")
    @classmethod
    def _all_practice(cls, data: Any) -> Any:
        """`practice: true` makes the whole step practice."""
        word = str(data.get("practice")).strip().lower() if isinstance(data, dict) else ""
        if word in ("true", "yes"):
            return data | {"count": 0, "practice": data.get("count")}
        return data | {"practice": 0} if word in ("false", "no") else data

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.count == self.practice == 0:
            raise ValueError("this step has no trials: give it a count of at least 1")
        if self.minimum is not None and self.maximum is not None and self.minimum > self.maximum:
            raise ValueError("the minimum is above the maximum")
        return self


class TrialPage(NamedTuple):
    """Where a page stands among a person's trials."""

    position: int
    """The trial's number on the whole route, from 1."""
    place: int
    """Its place in its step, from 0. Practice comes first."""
    stage: Stage

    @property
    def name(self) -> str:
        return f"trial-{self.position}" + ("" if self.stage == "final" else f".{self.stage}")
