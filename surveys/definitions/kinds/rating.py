"""A point on a scale: an instrument's item, an attention check among them, or an expert's rating of one."""

from surveys.definitions.kinds.field import Column, Field
from surveys.definitions.kinds.number import number_in
from surveys.definitions.words import Words


class Rating(Field):
    title, template = "Rating", "rating"

    def parse(self, value: str, words: Words) -> int:
        return int(super().parse(value, words))

    @property
    def compact(self) -> bool:
        """Whether the points stand in a row of numbers, with their labels beneath."""
        return len(self.choices) > 7 or not all(label for _, label in self.choices)

    @property
    def answered_as(self) -> str:
        return f"a scale from {self.minimum} to {self.maximum}"

    @property
    def answer_labels(self) -> str:
        return "; ".join(f"{point} = {label}" for point, label in self.choices if label)

    def columns(self, options: tuple[str, ...]) -> list[Column]:
        points = {int(point): label for point, label in self.choices if label}
        return [Column(self.key, self.statement, "integer", points, note=self.note)]

    def from_cell(self, text: str) -> int:
        return int(str(number_in(text)))

    def in_words(self, answer: int) -> str:
        return f"{answer} {dict(self.choices).get(str(answer), '')}".strip()
