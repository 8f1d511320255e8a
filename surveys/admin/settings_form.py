"""Form fields for any record in surveys.definitions.settings, made from its titles, descriptions and limits."""

from collections.abc import Iterator, Mapping
from typing import Any, Generic, TypeVar
from urllib.parse import quote

from django import forms
from django.utils.text import capfirst
from pydantic import ValidationError

from surveys.records import Definition, in_words

Record = TypeVar("Record", bound=Definition)
Labels = Mapping[str, str]


def first_fault(error: ValidationError) -> str:
    """The first error as a sentence that can stand beside its input, without its place in a file."""
    return capfirst(in_words(error.errors()[0])) + "."


class ProseField(forms.CharField):
    """Text with plain line breaks. Browsers send CR LF, which would make an untouched text look edited."""

    widget = forms.Textarea(attrs={"rows": 4})

    def to_python(self, value: Any) -> Any:
        return super().to_python(value and value.replace("\r\n", "\n"))


class LinesField(ProseField):
    """A list, typed one entry a line."""

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list | tuple) else value

    def to_python(self, value: Any) -> Any:
        return [line.strip() for line in (value or "").splitlines() if line.strip()]

    def has_changed(self, initial: Any, data: Any) -> bool:
        return list(initial or ()) != self.to_python(data)


class SettingsForm(forms.Form, Generic[Record]):
    """Edits `current`. Once valid, `record` is the result and `changes` names what differs.

    `choices` gives a field's options as {value: label}. A mapping gets one input for each of its choices.
    `without` names fields to leave as they are. An input left empty means the record's default.
    """

    record: Record

    def __init__(
        self,
        current: Record,
        data: Any = None,
        *,
        choices: Mapping[str, Labels] | None = None,
        without: tuple[str, ...] = (),
        prefix: str | None = None,
    ) -> None:
        super().__init__(data, prefix=prefix, label_suffix="")
        self.current = current
        self.places: dict[str, tuple[str, ...]] = {}
        values = current.model_dump(mode="json")
        for name, schema in type(current).model_json_schema()["properties"].items():
            if name not in without:
                for place, field in _fields(name, schema, values[name], (choices or {}).get(name)):
                    key = "-".join(quote(part) for part in place)
                    self.fields[key], self.places[key] = field, place

    @property
    def changes(self) -> list[str]:
        fields = type(self.record).model_fields
        return [
            fields[name].title or name for name in fields if getattr(self.record, name) != getattr(self.current, name)
        ]

    def clean(self) -> None:
        if self.errors:
            return
        edited = {place[0] for place in self.places.values()}
        data = {name: value for name, value in self.current.to_data().items() if name not in edited}
        for key, (name, *entry) in self.places.items():
            if (value := self.cleaned_data[key]) not in self.fields[key].empty_values:
                data[name] = {**data.get(name, {}), entry[0]: value} if entry else value
        try:
            self.record = type(self.current).model_validate(data)
        except ValidationError as error:
            place = error.errors()[0]["loc"]
            key = next((key for key, own in self.places.items() if place[: len(own)] == own), "")
            self.add_error(key or None, first_fault(error))


def _fields(
    name: str, schema: dict[str, Any], value: Any, choices: Labels | None
) -> Iterator[tuple[tuple[str, ...], forms.Field]]:
    schema = schema | schema.get("anyOf", [{}])[0]
    about = {"label": schema["title"], "help_text": schema.get("description", ""), "required": False}
    if schema["type"] != "object":
        yield (name,), _field(schema, choices, initial=value, **about)
        return
    [entry] = (
        schema["patternProperties"].values() if "patternProperties" in schema else [schema["additionalProperties"]]
    )
    for number, (key, label) in enumerate((choices or {key: key for key in value}).items()):
        own = {"label": f"{schema['title']}: {label}", "help_text": "" if number else about["help_text"]}
        yield (name, key), _field(entry, None, initial=value.get(key), **about | own)


def _field(schema: dict[str, Any], choices: Labels | None, **about: Any) -> forms.Field:
    if choices is None and "enum" in schema:
        choices = {value: value.replace("_", " ").capitalize() for value in schema["enum"]}
    limits: dict[str, Any] = {"min_value": schema.get("minimum"), "max_value": schema.get("maximum")}
    match schema["type"]:
        case "boolean":
            return forms.BooleanField(**about)
        case "integer":
            return forms.IntegerField(**limits, **about)
        case "number":
            return forms.FloatField(**limits, **about)
        case "array":
            return LinesField(**about)
        case _ if choices is not None:
            return forms.ChoiceField(choices=list(choices.items()), **about)
    is_prose = schema.get("maxLength", 0) > 10_000
    return ProseField(**about) if is_prose else forms.CharField(max_length=schema.get("maxLength"), **about)
