"""What all kinds share: a field on a page, and its columns in the export."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any, ClassVar, Literal

from surveys.definitions.inline_markdown import as_html, without_marks
from surveys.definitions.words import Words

NO_RESPONSE = "(no response)"
"""What "No response" posts."""


class BadAnswer(Exception):
    """What is wrong with an answer, in the participant's language."""


@dataclass(frozen=True)
class Column:
    name: str
    label: str
    kind: Literal["text", "integer", "number", "time"] = "text"
    points: Mapping[int, str] = field(default_factory=dict)
    """What each number means."""
    options: tuple[str, ...] = ()
    """Every text that a single-choice question can hold."""
    note: str = ""
    publishable: bool = True
    """False for what could lead back to a person: ids, times, and anything typed."""
    cell: Callable[[Any], Any] | None = None
    """Turns a stored answer into the cell. Without it, the answer is the cell."""


@dataclass(frozen=True, eq=False)
class Field:
    """One thing that a page asks, in one language."""

    title: ClassVar[str]
    """What the admin calls this kind."""
    template: ClassVar[str]
    """Its name in surveys/jinja2/participant/kinds."""
    takes_one_button: ClassVar[bool] = False
    """Whether it is answered by one radio button, so that "No response" can be another."""

    key: str
    """The answer is stored under this."""
    name: str
    """The answer is posted under this. It differs from `key` only to disguise an attention check."""
    text: str
    choices: tuple[tuple[str, str], ...] = ()
    """Each value as posted, with its label."""
    heading: str = ""
    optional: bool = False
    minimum: float | None = None
    maximum: float | None = None
    label: str = ""
    """For the codebook, where the wording alone would not do."""
    note: str = ""
    no_response: bool = False
    """Offer "No response", which stores no answer."""
    is_markdown: bool = False

    @property
    def html(self) -> str:
        return as_html(self.text) if self.is_markdown else escape(self.text)

    @property
    def plain_text(self) -> str:
        return without_marks(self.text) if self.is_markdown else self.text

    def read(self, posted: Sequence[str], words: Words) -> Any:
        """The answer to store, or None for an optional one left out. Raises `BadAnswer`."""
        values = [text for value in posted if (text := value.replace("\x00", "").replace("\r\n", "\n").strip())]
        if self.no_response and NO_RESPONSE in values:
            if len(values) > 1:
                raise BadAnswer(words.phrase("answer_or_none"))
            return None
        if values:
            return self.parse_all(values, words)
        if not self.optional:
            raise BadAnswer(words.phrase("missing"))
        return None

    def parse_all(self, values: list[str], words: Words) -> Any:
        if len(values) > 1:
            raise BadAnswer(words.phrase("impossible"))
        return self.parse(values[0], words)

    def parse(self, value: str, words: Words) -> Any:
        if value not in dict(self.choices):
            raise BadAnswer(words.phrase("impossible"))
        return value

    @property
    def answered_as(self) -> str:
        """What kind of answer it takes, in words. Two fields may share an id only if they agree on this."""
        raise NotImplementedError

    @property
    def statement(self) -> str:
        return self.label or ": ".join(filter(None, (self.heading, self.text)))

    @property
    def answer_labels(self) -> str:
        return "; ".join(label for _, label in self.choices)

    def columns(self, options: tuple[str, ...]) -> list[Column]:
        """Its columns in the export. `options` holds the values that this id has offered in any revision."""
        raise NotImplementedError

    def from_cell(self, text: str) -> Any:
        """The answer in a cell of our own export. Raises `ValueError`."""
        return text

    def in_words(self, answer: Any) -> str:
        return str(answer)


def read_answers(
    fields: Iterable[Field], posted: Mapping[str, Sequence[str]], words: Words
) -> tuple[dict[str, Any], dict[str, str]]:
    """The possible answers by key, and the problems by posted name."""
    answers, problems = {}, {}
    for each in fields:
        try:
            if (answer := each.read(posted.get(each.name, ()), words)) is not None:
                answers[each.key] = answer
        except BadAnswer as problem:
            problems[each.name] = str(problem)
    return answers, problems
