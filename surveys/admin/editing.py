"""The kinds of form that the Design tab is made of. Each has `store`, which saves it and names what changed."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, ClassVar

from django import forms
from django.db import models
from django.utils.text import capfirst
from pydantic import ValidationError

from surveys.admin.settings_form import Labels, ProseField, SettingsForm, first_fault
from surveys.models import Study
from surveys.records import Definition
from surveys.refusal import Refusal

Folds = Mapping[str, Iterable[str]]
FAULTS = "Nothing was saved. Correct what is marked below."


def not_saved(refusal: Refusal) -> str:
    return f"Nothing was saved. {capfirst(str(refusal).rstrip('.'))}."


class Folding(forms.BaseForm):
    """Rarely used fields wait under headings, which open if they hold a value or a fault."""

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


def _formfield(field: Any, **kwargs: Any) -> forms.Field:
    return field.formfield(**kwargs | ({"form_class": ProseField} if isinstance(field, models.TextField) else {}))


class RecordForm(Folding, forms.ModelForm):
    """Writes only the fields that were edited, so it cannot undo a change made elsewhere, such as a study's opening."""

    class Meta:
        formfield_callback = _formfield

    def __init__(self, study: Study, data: Any = None, files: Any = None, **kwargs: Any) -> None:
        super().__init__(data, files, **kwargs)
        self.study = study
        self.prepare()

    def prepare(self) -> None:
        """Limit the choices to this study and its team."""

    def offer(self, name: str, rows: models.QuerySet[Any], empty: str | None) -> None:
        field: Any = self.fields[name]
        field.queryset, field.empty_label = rows, empty
        # Forms in a list share `rows`, which is then read once.
        field.choices = ([("", empty)] if empty else []) + [(row.pk, str(row)) for row in rows]

    def edited(self) -> list[str]:
        return [name for name in self._meta.fields or () if name in self.changed_data]

    def store(self) -> list[str]:
        edited = self.edited()
        columns = [name for name in edited if not self.instance._meta.get_field(name).many_to_many]
        self.instance.save(update_fields=columns if self.instance.pk else None)
        for name in set(edited) - set(columns):
            getattr(self.instance, name).set(self.cleaned_data[name])
        return [str(self[name].label).lower() for name in edited]


class StudyForm(RecordForm):
    def __init__(self, study: Study, data: Any = None, files: Any = None) -> None:
        # Validation writes into the instance, and the page around the form must go on showing what is saved.
        super().__init__(study, data, files, instance=Study.objects.get(pk=study.pk))


class StudySettings(Folding, SettingsForm[Any]):
    """One of the study's settings records, by the name of its field."""

    name: ClassVar[str]
    record_class: ClassVar[type[Definition]]
    choices: ClassVar[Mapping[str, Labels]] = {}

    def __init__(self, study: Study, data: Any = None, files: Any = None) -> None:
        current = self.record_class.parse(getattr(study, self.name))
        SettingsForm.__init__(self, current, data, choices=self.choices, prefix=self.name)
        self.study = study

    def is_set(self, field: forms.BoundField) -> bool:
        return bool(field.value()) and self.places[field.name][0] in self.current.to_data()

    def store(self) -> list[str]:
        Study.objects.filter(pk=self.study.pk).update(**{self.name: self.record.to_data()})
        return [title.lower() for title in self.changes]


class _Mark(forms.IntegerField):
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
    """A study's rows of one kind. A posted number is looked up among them, so it can reach no other study."""

    related: ClassVar[str]
    fixed: ClassVar[dict[str, str]] = {}
    """What picks these rows out from the related ones."""

    def __init__(self, study: Study, data: Any = None, files: Any = None) -> None:
        super().__init__(data, files, prefix=self.noun.replace(" ", "_"))
        self.study, self.all = study, getattr(study, self.related)
        self.rows = list(self.all.filter(**self.fixed))

    @cached_property
    def shared(self) -> dict[str, Any]:
        """Further arguments for every row's form."""
        return {}

    def initial_form_count(self) -> int:
        return super().initial_form_count() if self.is_bound else len(self.rows)

    def get_form_kwargs(self, index: int | None) -> dict[str, Any]:
        if self.is_bound:
            row = next((row for row in self.rows if str(row.pk) == self.data.get(f"{self.prefix}-{index}-row")), None)
        else:
            row = None if index is None else self.rows[index]
        return {"study": self.study, "instance": row or self.all.model(study=self.study, **self.fixed), **self.shared}

    def add_fields(self, form: Any, index: int | None) -> None:
        super().add_fields(form, index)
        form.fields["row"] = _Mark(initial=form.instance.pk, required=False)
        form.heading = str(form.instance) if form.instance.pk else ""

    def store(self) -> list[str]:
        changes = [self.remove(form) for form in self.forms if form.instance.pk and form in self.deleted_forms]
        for form in self.kept:
            if not form.instance.pk:
                form.store()
                changes.append(f"added the {self.noun} '{form.instance}'")
            elif edited := form.store():
                changes.append(f"{', '.join(edited)} of the {self.noun} '{form.instance}'")
        return changes + (self._rearrange() if self.ordered else [])

    def remove(self, form: Any) -> str:
        try:
            form.instance.delete()
        except models.RestrictedError as error:
            user = next(iter(error.restricted_objects))
            raise Refusal(
                f"The {self.noun} '{form.heading}' cannot be removed while the {user._meta.verbose_name} '{user}' "
                "refers to it. Change or remove that first."
            ) from None
        return f"removed the {self.noun} '{form.heading}'"

    def _rearrange(self) -> list[str]:
        rows = [form.instance for form in self.kept]
        for position, row in enumerate(rows):
            row.position = position
        self.all.model.objects.bulk_update(rows, ["position"])
        before = [row for row in self.rows if row.pk and row in rows]
        return [] if before == [row for row in rows if row in before] else [f"the order of the {self.noun}s"]
