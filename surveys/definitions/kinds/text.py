"""Free text."""

from surveys.definitions.kinds.field import BadAnswer, Column, Field
from surveys.definitions.words import Words

MAX_TEXT = 5000


class Text(Field):
    title, template, answered_as = "Text", "text", "a text question"

    def parse(self, value: str, words: Words) -> str:
        if len(value) > MAX_TEXT:
            raise BadAnswer(words.phrase("too_long", limit=MAX_TEXT))
        return value

    def columns(self, options: tuple[str, ...]) -> list[Column]:
        return [Column(self.key, self.statement, publishable=False)]
