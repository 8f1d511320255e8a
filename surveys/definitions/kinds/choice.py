"""Choosing one option, or several. An option is stored as it is written in the study's own language."""

import re
from functools import partial

from surveys.columns import SEPARATOR
from surveys.definitions.kinds.field import BadAnswer, Column, Field
from surveys.definitions.words import Words

_TICKS = {0: "Not ticked", 1: "Ticked"}


class SingleChoice(Field):
    title, template, answered_as = "Single choice", "choice", "a single-choice question"
    takes_one_button = True

    def columns(self, options: tuple[str, ...]) -> list[Column]:
        return [Column(self.key, self.statement, options=options)]


class MultipleChoice(Field):
    title, template, answered_as = "Multiple choice", "choice", "a multiple-choice question"
    several = True

    def parse_all(self, values: list[str], words: Words) -> list[str]:
        chosen = [value for value, _ in self.choices if value in values]
        if len(chosen) != len(values):
            raise BadAnswer(words.phrase("impossible"))
        return chosen

    def columns(self, options: tuple[str, ...]) -> list[Column]:
        note, offered = "The options ticked. Each also has a column of its own.", dict(self.choices)
        each = [
            Column(f"{self.key}_option_{n}", f"{self.text} [{option}]", "integer", _TICKS, cell=partial(_tick, option))
            for n, option in enumerate(options, 1)
            if option in offered
        ]
        return [Column(self.key, self.statement, note=note, cell=SEPARATOR.join), *each]

    def from_cell(self, text: str) -> list[str]:
        # An option may itself hold the separator, so the longest are looked for first.
        known = "".join(f"{re.escape(option)}|" for option in sorted(dict(self.choices), key=len, reverse=True))
        return re.findall(rf"({known}.+?)(?:{SEPARATOR}|$)", text)

    def in_words(self, answer: list[str]) -> str:
        return SEPARATOR.join(answer)


def _tick(option: str, answer: list[str]) -> int:
    return int(option in answer)
