"""The inputs that say who is shown a step or a question."""

from dataclasses import dataclass, field
from typing import Any

from django import forms

from surveys import columns
from surveys.admin.editing import EntryForm
from surveys.admin.settings_form import LinesField
from surveys.definitions.when import GROUP

_LABELS = {GROUP: "Only for the groups", columns.CONDITION: "Only in the conditions"}
_ANSWER = ("depends_on", "depends_options", "depends_minimum", "depends_maximum")


@dataclass(frozen=True)
class Limits:
    """What something at one place in the study can depend on."""

    names: dict[str, list[str]] = field(default_factory=dict)
    """The groups, the conditions and each variable's levels, by their key in `when`."""
    questions: dict[str, str] = field(default_factory=dict)
    """The earlier questions' texts, by id."""


class WhenForm(EntryForm):
    """A form for something that has a `when`. Whatever the inputs cannot say is kept as it was."""

    def __init__(self, *args: Any, limits: Limits, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        when = self.before.get("when", {})
        self.keys = {
            key if key in _LABELS else f"level_{n}": key for n, key in enumerate(limits.names) if limits.names[key]
        }
        for name, key in self.keys.items():
            self.initial[name] = when.get(key, [])
            self.fields[name] = forms.MultipleChoiceField(
                label=_LABELS.get(key, f"Only where {key} is"),
                choices=[(each, each) for each in limits.names[key]],
                required=False,
                widget=forms.CheckboxSelectMultiple,
            )
        self.answer_key = next((key for key in when if key in limits.questions), "")
        if limits.questions:
            self._add_answer_fields(limits, when.get(self.answer_key, []))
        names = [*self.keys, *(_ANSWER if limits.questions else ())]
        self.folds = {**self.folds, "Who is shown it (everyone, unless you choose)": names}

    def _add_answer_fields(self, limits: Limits, match: Any) -> None:
        options, bounds = (match, {}) if isinstance(match, list) else ([], match)
        self.fields |= {
            "depends_on": forms.ChoiceField(
                label="Only after an answer to",
                choices=[("", "No question"), *limits.questions.items()],
                required=False,
            ),
            "depends_options": LinesField(label="With one of these options", help_text="One a line.", required=False),
            "depends_minimum": forms.FloatField(label="Or a number of at least", required=False),
            "depends_maximum": forms.FloatField(label="And at most", required=False),
        }
        stored = (self.answer_key, options, bounds.get("minimum"), bounds.get("maximum"))
        self.initial.update(zip(_ANSWER, stored, strict=True))

    def values(self) -> dict[str, Any]:
        values, replaced = super().values(), {*self.keys.values(), self.answer_key}
        when = {key: match for key, match in self.before.get("when", {}).items() if key not in replaced}
        when |= {key: chosen for name, key in self.keys.items() if (chosen := values.pop(name))}
        key, options, minimum, maximum = (values.pop(name, None) for name in _ANSWER)
        if key:
            when[key] = options or {"minimum": minimum, "maximum": maximum}
        return values | {"when": when}
