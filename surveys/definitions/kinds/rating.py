"""A point on a scale: an instrument's item, an attention check, an expert's rating, or a question of your own."""

from surveys.definitions.kinds.field import BadAnswer, Column, Field
from surveys.definitions.kinds.number import number_in
from surveys.definitions.words import Words


class Rating(Field):
    title, template = "Rating scale", "rating"

    takes_one_button = True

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


class Differential(Rating):
    """Unlabelled points between two opposite words."""

    title, template = "Semantic differential", "differential"

    @property
    def ends(self) -> tuple[tuple[str, str], ...]:
        return self.choices[0], self.choices[-1]

    @property
    def poles(self) -> tuple[str, ...]:
        return tuple(label for _, label in self.ends)

    @property
    def is_only_poles(self) -> bool:
        """Whether its text says no more than its poles do, so that the page need not show it."""
        return self.text == " / ".join(self.poles)


class Slider(Differential):
    """A whole number, dragged or typed. It starts unanswered, so that no default is taken for an opinion."""

    title, template = "Slider", "slider"
    takes_one_button = False

    def parse(self, value: str, words: Words) -> int:
        if value not in dict(self.choices):
            raise BadAnswer(words.phrase("whole_number", minimum=self.minimum, maximum=self.maximum))
        return int(value)
