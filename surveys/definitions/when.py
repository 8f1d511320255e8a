"""Who is shown a step or a question. It is data, never an expression."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer, model_validator

from surveys.records import ONE_LINE, Definition, Name

GROUP = "group"
"""The key for the stakeholder group. Any other key is `condition`, a variable, or an earlier answer's id."""

Options = Annotated[
    tuple[Annotated[str, Field(min_length=1, max_length=1000, pattern=ONE_LINE)], ...], Field(max_length=300)
]


class Match(Definition):
    """Some options, written as a list, or a range of numbers."""

    options: Options = ()
    minimum: float | None = None
    maximum: float | None = None

    def holds_for(self, value: Any) -> bool:
        """Of several ticked options, one is enough. What was not answered matches nothing."""
        if value is None:
            return False
        if self.options:
            return any(str(each) in self.options for each in (value if isinstance(value, list) else [value]))
        return (self.minimum is None or value >= self.minimum) and (self.maximum is None or value <= self.maximum)

    @model_validator(mode="before")
    @classmethod
    def _from_list(cls, data: Any) -> Any:
        if isinstance(data, dict | Match):
            return data
        return {"options": data if isinstance(data, list | tuple) else [data]}

    @model_validator(mode="after")
    def _check(self) -> Self:
        if bool(self.options) == ((self.minimum, self.maximum) != (None, None)):
            raise ValueError("give either a list of options, or a minimum or maximum")
        if self.minimum is not None and self.maximum is not None and self.minimum > self.maximum:
            raise ValueError("the minimum is above the maximum")
        return self

    @model_serializer(mode="wrap")
    def _as_list(self, usual: SerializerFunctionWrapHandler) -> Any:
        return list(self.options) or usual(self)


When = Annotated[dict[Name, Match], Field(max_length=20)]


def applies(when: When, facts: Mapping[str, Any], answers: Mapping[str, Any] | None = None) -> bool:
    """`facts` are the person's group, condition and levels. Without `answers`, what depends on one is let through."""
    return all(
        match.holds_for(facts[key]) if key in facts else answers is None or match.holds_for(answers.get(key))
        for key, match in when.items()
    )
