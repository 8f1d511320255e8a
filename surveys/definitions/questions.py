"""A researcher's own questions and attention checks."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from surveys import columns
from surveys.definitions.kinds.field import NO_RESPONSE
from surveys.definitions.when import GROUP, Options, When
from surveys.instruments.schema import MAX_POINTS
from surveys.records import Definition, Name, Sentence, first_repeat

Answer = float | str | list[str]
SCALE_KINDS = ("rating", "differential", "slider")
SHORT_WHEN = (GROUP, columns.CONDITION)


class Question(Definition):
    id: Name
    text: Annotated[Sentence, Field(min_length=1)]
    kind: Literal["single", "multiple", "number", "text", "rating", "differential", "slider"] = "single"
    options: Options = ()
    """Of a scale: the label of every point, or of its two ends."""
    optional: bool = False
    offered: bool = True
    """Otherwise nobody is asked it: it holds a column of an imported file."""
    no_response: bool = False
    accept: Options = ()
    """In screening, the options that let a person in. In a quiz, the right ones."""
    minimum: float | None = None
    maximum: float | None = None
    """A scale's ends. Of a number: in screening and in a quiz, those that pass; elsewhere, those that are taken."""
    when: When = {}

    @property
    def is_scale(self) -> bool:
        return self.kind in SCALE_KINDS

    @property
    def points(self) -> range:
        """The points that can be chosen, if the question is a scale."""
        lowest = int(self.minimum) if self.minimum is not None else 0 if self.kind == "slider" else 1
        usual = {"slider": 100, "differential": lowest + 6}.get(self.kind, lowest + len(self.options) - 1)
        return range(lowest, (usual if self.maximum is None else int(self.maximum)) + 1)

    @property
    def labels(self) -> dict[int, str]:
        """The labels by point, if the question is a scale."""
        points = self.points
        labelled = points if len(self.options) == len(points) else (points[0], points[-1])
        return dict.fromkeys(points, "") | dict(zip(labelled, self.options, strict=False))

    def in_range(self, number: float) -> bool:
        return (self.minimum is None or number >= self.minimum) and (self.maximum is None or number <= self.maximum)

    def admits(self, answer: Answer | None) -> bool:
        """Whether the answer passes screening. Of several ticked options, one accepted option is enough."""
        if self.is_scale or (not self.accept and self.minimum is None and self.maximum is None):
            return True
        if isinstance(answer, int | float):
            return self.in_range(answer)
        return any(option in self.accept for option in (answer if isinstance(answer, list) else [answer]))

    def is_right(self, answer: Answer | None) -> bool:
        """Whether a quiz answer is exactly right, so that ticking everything does not pass."""
        return set(answer) == set(self.accept) if isinstance(answer, list) and self.accept else self.admits(answer)

    @model_validator(mode="before")
    @classmethod
    def _short_when(cls, data: Any) -> Any:
        """`group: NAME` and `condition: NAME` are short for the same keys under `when`."""
        if not isinstance(data, dict) or not isinstance(when := data.get("when", {}), dict):
            return data
        short = {key: data[key] for key in SHORT_WHEN if data.get(key) is not None}
        return {key: value for key, value in data.items() if key not in SHORT_WHEN} | {"when": when | short}

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.no_response and NO_RESPONSE in self.options:
            raise ValueError(f"the question '{self.id}' offers “No response” already")
        if self.is_scale:
            return self._check_scale()
        choice = self.kind in ("single", "multiple")
        if choice and len(self.options) < 2:
            raise ValueError(f"the question '{self.id}' needs at least two options")
        if self.options and not choice:
            raise ValueError(f"the question '{self.id}' has options, so its kind must be single or multiple choice")
        if repeated := first_repeat(list(self.options)):
            raise ValueError(f"the question '{self.id}' offers '{repeated}' twice")
        if unknown := set(self.accept) - set(self.options):
            raise ValueError(f"the question '{self.id}' accepts '{min(unknown)}', which is not one of its options")
        if self.kind != "number" and (self.minimum, self.maximum) != (None, None):
            raise ValueError(f"the question '{self.id}' has a minimum or maximum, so its kind must be number")
        if self.minimum is not None and self.maximum is not None and self.minimum > self.maximum:
            raise ValueError(f"the minimum of the question '{self.id}' is above its maximum")
        return self

    def _check_scale(self) -> Self:
        if any(end is not None and (end % 1 or abs(end) > 1000) for end in (self.minimum, self.maximum)):
            raise ValueError(f"the ends of the scale '{self.id}' must be whole numbers from -1000 to 1000")
        allowed, labels = {
            "rating": ({2, len(self.points)} - {0, 1}, "a label for every point, or for its two ends"),
            "differential": ({2}, "two opposite words"),
            "slider": ({0, 2}, "a label for each of its two ends, or none"),
        }[self.kind]
        if len(self.options) not in allowed:
            raise ValueError(f"the scale '{self.id}' needs {labels}, as its options")
        if not 2 <= len(self.points) <= MAX_POINTS:
            raise ValueError(f"the scale '{self.id}' must have from 2 to {MAX_POINTS} points")
        if self.accept:
            raise ValueError(f"the scale '{self.id}' has no right answer; to screen or quiz, use a choice or a number")
        return self


class Check(Definition):
    """An attention check. An instructed item names its `answer`; a nonsense item passes on any disagreement.

    Both use the points of the instrument they stand in. A nonsense item lacks the neutral one, as Prolific demands.
    """

    id: Name
    text: Annotated[Sentence, Field(min_length=1)]
    answer: int | None = None

    def passes(self, answer: float, midpoint: float) -> bool:
        return answer < midpoint if self.answer is None else answer == self.answer
