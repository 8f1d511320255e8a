"""The kinds of thing that a page can ask. An item, an attention check and a researcher's question are each one.

A kind reads its posted answer, names its template, gives its export columns and reads its cell on import.
"""

from surveys.definitions.kinds.choice import MultipleChoice, SingleChoice
from surveys.definitions.kinds.field import Field
from surveys.definitions.kinds.number import Number
from surveys.definitions.kinds.rating import Differential, Rating, Slider
from surveys.definitions.kinds.text import Text

QUESTION_KINDS: dict[str, type[Field]] = {
    "single": SingleChoice,
    "multiple": MultipleChoice,
    "number": Number,
    "text": Text,
    "rating": Rating,
    "differential": Differential,
    "slider": Slider,
}
"""By the `kind` of a question in the study file."""
