"""The kinds of form that the Design tab is made of. Each has `apply`, which writes it into an edit of
the study's document and names what changed.
"""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, ClassVar

from django import forms
from django.utils.text import capfirst
from pydantic import ValidationError

from surveys.admin.settings_form import Labels, SettingsForm, first_fault
from surveys.models import Study
from surveys.records import Definition
from surveys.refusal import Refusal
from surveys.studies import storage
from surveys.studies.lifecycle import Edit
from surveys.studies.setup import setup_of

Folds = Mapping[str, Iterable[str]]
FAULTS = "Nothing was saved. Correct what is marked below."
_MARKS = ("DELETE", "position", "row")


def not_saved(refusal: Refusal) -> str:
    return f"Nothing was saved. {capfirst(str(refusal).rstrip('.'))}."


class Folding(forms.BaseForm):
    """A form whose rarely used fields are folded under headings, which open if they hold a value or a fault."""

    folds: Folds = {}

    def is_set(self, field: forms.BoundField) -> bool:
        return bool(field.value()) and str(field.value()) != str(field.field.initial)

    @property
    def unfolded(self) -> list[forms.BoundField]:
        folded = {name for names in self.folds.values() for name in names}
        return [field for field in self if field.name not in folded and field.name != "DELETE"]

    @property
    def folded(self) -> list[tuple[str, list[forms.BoundField], bool]]:
        groups = [(title, [self[name] for name in names if name in self.fields]) for title, names in self.folds.items()]
        return [
            (title, fields, any(field.errors or self.is_set(field) for field in fields))
            for title, fields in groups
            if fields
        ]

    def check(self, record: type[Definition], data: dict[str, Any]) -> Any:
        """The study file's own checks, with any fault shown in this form."""
        try:
            return None if self.errors else record.model_validate(data)
        except ValidationError as error:
            name = next((str(part) for part in reversed(error.errors()[0]["loc"]) if part in self.fields), None)
            self.add_error(name, first_fault(error))


def without_empty(values: dict[str, Any]) -> dict[str, Any]:
    """The values that are not empty, since an empty input means the default."""
    return {name: value for name, value in values.items() if value not in (None, "", [], {})}


class EntryForm(Folding, forms.Form):
    """Edits one record of the document, which was `before`. Keys that have no input stay as they are."""

    record: ClassVar[type[Definition]]

    def __init__(self, data: Any = None, files: Any = None, *, before: Any = None, **kwargs: Any) -> None:
        self.before: dict[str, Any] = before or {}
        super().__init__(data, files, initial=kwargs.pop("initial", {}) | self.before, **kwargs)

    def values(self) -> dict[str, Any]:
        """Once valid: what the inputs say, by the record's keys."""
        return {name: value for name, value in self.cleaned_data.items() if name not in _MARKS}

    def entry(self, now: dict[str, Any] | None = None) -> dict[str, Any]:
        """The record's data, given what is stored `now`."""
        return without_empty((self.before if now is None else now) | self.values())

    def clean(self) -> None:
        if not self.errors:
            self.check(self.record, self.entry())

    @property
    def edited(self) -> list[str]:
        return [str(self[name].label).lower() for name in self.changed_data if name not in _MARKS]


class StudyForm(EntryForm):
    """Edits some of the study document's top-level keys."""

    def __init__(self, study: Study, data: Any = None, files: Any = None) -> None:
        self.study, stored = study, storage.definition_of(study).to_data()
        super().__init__(data, files, before={name: stored[name] for name in self.base_fields if name in stored})

    def clean(self) -> None:
        """The whole document is checked when it is saved."""

    def apply(self, edit: Edit) -> list[str]:
        edit.data = self.entry(edit.data)
        return self.edited


class StudySettings(Folding, SettingsForm[Any]):
    """One of the study's settings records, by its key in the document."""

    name: ClassVar[str]
    choices: ClassVar[Mapping[str, Labels]] = {}

    def __init__(self, study: Study, data: Any = None, files: Any = None) -> None:
        current = getattr(setup_of(study), self.name)
        SettingsForm.__init__(self, current, data, choices=self.choices, prefix=self.name)
        self.study = study

    def is_set(self, field: forms.BoundField) -> bool:
        return bool(field.value()) and self.places[field.name][0] in self.current.to_data()

    def apply(self, edit: Edit) -> list[str]:
        edit.data[self.name] = self.record.to_data()
        return [title.lower() for title in self.changes]


class _Mark(forms.CharField):
    """Travels with a row, and is no edit in itself."""

    widget = forms.HiddenInput

    def has_changed(self, initial: Any, data: Any) -> bool:
        return False


class Entries(forms.BaseFormSet):
    """A list of forms that can grow, shrink and, if `ordered`, be rearranged."""

    form: Any
    noun: ClassVar[str]
    ordered = False
    can_delete = can_delete_extra = validate_max = True
    can_order = validate_min = False
    extra = min_num = 0
    max_num = absolute_max = 200
    renderer = None

    def add_fields(self, form: Any, index: int | None) -> None:
        super().add_fields(form, index)
        form.fields["position"] = _Mark(initial=index, required=False)

    @property
    def in_order(self) -> list[Any]:
        def position(form: Any) -> int:
            sent = str(form["position"].value())
            return int(sent[:6]) if sent.isdecimal() else 0

        return sorted(self.forms, key=position) if self.ordered else self.forms

    @property
    def kept(self) -> list[Any]:
        """Once valid: the forms that are neither removed, nor added and left blank."""
        blank = [form for form in self.extra_forms if not form.has_changed()]
        dropped = {*blank, *self.deleted_forms}
        return [form for form in self.in_order if form not in dropped]


class Rows(Entries):
    """One list in the study's document. Each form names the entry that it was opened on, and reaches no other."""

    key: ClassVar[str]
    identity = heading = "name"
    """The key that tells entries apart, and the one that people know them by."""

    def __init__(self, study: Study, data: Any = None, files: Any = None) -> None:
        super().__init__(data, files, prefix=self.noun.replace(" ", "_"))
        self.study, self.stored = study, storage.definition_of(study).to_data()
        self.rows: list[dict[str, Any]] = self.opened_on().get(self.key, [])

    def opened_on(self) -> dict[str, Any]:
        return self.stored

    def holder(self, data: dict[str, Any]) -> dict[str, Any]:
        """The part of an edit's data that has the list."""
        return data

    @cached_property
    def shared(self) -> dict[str, Any]:
        """Further arguments for every row's form."""
        return {}

    def initial_form_count(self) -> int:
        return super().initial_form_count() if self.is_bound else len(self.rows)

    def get_form_kwargs(self, index: int | None) -> dict[str, Any]:
        if self.is_bound:
            posted = self.data.get(f"{self.prefix}-{index}-row")
            row = next((row for row in self.rows if row[self.identity] == posted), None)
        else:
            row = None if index is None else self.rows[index]
        return {"before": row, **self.shared}

    def add_fields(self, form: Any, index: int | None) -> None:
        super().add_fields(form, index)
        form.fields["row"] = _Mark(initial=form.before.get(self.identity), required=False)
        form.heading = form.before.get(self.heading, "")

    def apply(self, edit: Edit) -> list[str]:
        """Entries that someone else has added meanwhile are kept."""
        holder = self.holder(edit.data)
        now = {row[self.identity]: row for row in holder.get(self.key, ())}
        changes, entries, order = [], [], list(now)
        for form in self.deleted_forms:
            if now.pop(form.before.get(self.identity), None):
                changes.append(f"removed the {self.noun} '{form.heading}'")
        kept = [form.before[self.identity] for form in self.kept if form.before]
        for form in self.kept:
            entries.append(form.entry(now.pop(form.before.get(self.identity), form.before)))
            if not form.before:
                changes.append(f"added the {self.noun} '{entries[-1][self.heading]}'")
            elif form.edited:
                changes.append(f"{', '.join(form.edited)} of the {self.noun} '{entries[-1][self.heading]}'")
        holder[self.key] = [*entries, *now.values()]
        moved = kept != [name for name in order if name in kept]
        return changes + [f"the order of the {self.noun}s"] * moved
