"""A typed number."""

import math
import re

from surveys.definitions.kinds.field import BadAnswer, Column, Field
from surveys.definitions.words import Words


def plain(number: float) -> float:
    """A whole number without its decimal point."""
    return int(number) if isinstance(number, float) and number.is_integer() and abs(number) < 1e15 else number


def number_in(cell: str) -> float:
    if not math.isfinite(number := float(cell.replace(",", "."))):
        raise ValueError(cell)
    return plain(number)


class Number(Field):
    title, template, answered_as = "Number", "number", "a number question"

    def parse(self, value: str, words: Words) -> float:
        # 1,234 is a thousand to some and one to others; so is 1.234 outside English.
        ambiguous = "," if words.language.startswith("en") else "[.,]"
        is_number = re.fullmatch(r"[+-]?(\d{1,15}([.,]\d{1,15})?|[.,]\d{1,15})", value)
        if not is_number or re.fullmatch(rf"[+-]?[1-9]\d{{0,2}}{ambiguous}\d{{3}}", value):
            raise BadAnswer(words.phrase("not_a_number"))
        number = number_in(value)
        if self.minimum is not None and number < self.minimum:
            raise BadAnswer(words.phrase("too_low", minimum=f"{self.minimum:.15g}"))
        if self.maximum is not None and number > self.maximum:
            raise BadAnswer(words.phrase("too_high", maximum=f"{self.maximum:.15g}"))
        return number

    def columns(self, options: tuple[str, ...]) -> list[Column]:
        return [Column(self.key, self.statement, "number", publishable=False, cell=plain)]

    def from_cell(self, text: str) -> float:
        return number_in(text)
