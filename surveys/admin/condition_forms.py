"""Forms for conditions and stakeholder groups."""

from functools import cached_property
from typing import Any

from django import forms

from surveys import columns
from surveys.admin.editing import EntryForm, Folds, Rows
from surveys.definitions import design
from surveys.models import Study, SystemVersion
from surveys.models.systems import in_release_order
from surveys.studies.lifecycle import Edit
from surveys.studies.storage import named

_RARE = ("offered", "group", "system")


class VersionField(forms.ChoiceField):
    """Its value is a system and version as the study file names them."""

    def offer(self, versions: list[SystemVersion], empty: str) -> None:
        self.names = {str(version.pk): named(version) for version in versions}
        self.choices = [("", empty), *((str(version.pk), str(version)) for version in versions)]

    def prepare_value(self, value: Any) -> Any:
        return next((pk for pk, names in self.names.items() if names == value), value)

    def clean(self, value: Any) -> Any:
        return self.names.get(super().clean(value))

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.prepare_value(initial), data)


def versions_of(study: Study) -> list[SystemVersion]:
    return in_release_order(SystemVersion.objects.filter(system__team_id=study.team_id).select_related("system"))


class BareConditionForm(EntryForm):
    record = design.Condition

    name = forms.CharField(max_length=100, help_text="Participants never see it.")
    polarity = forms.ChoiceField(
        choices=[("", "None"), ("positive", "Positive"), ("negative", "Negative")],
        required=False,
        help_text="Is this meant as the good or the poor experience?",
    )
    domain = forms.CharField(max_length=100, required=False, help_text="Such as Loans. Optional.")


class ConditionForm(BareConditionForm):
    offered = forms.BooleanField(label="Give this condition to new participants", initial=True, required=False)
    group = forms.ChoiceField(label="Only for the group", required=False)
    system = VersionField(label="System version", required=False, help_text="If it differs from the study's.")
    folds: Folds = {"Who gets it, and system version": _RARE}

    def __init__(
        self, groups: list[str], versions: list[SystemVersion], between: dict[str, list[str]], **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.variables = {f"level_{number}": name for number, name in enumerate(between)}
        for key, name in self.variables.items():
            choices = [("", "None: a control"), *((level, level) for level in between[name])]
            self.fields[key] = forms.ChoiceField(label=f"Level of {name}", choices=choices, required=False)
            self.initial[key] = self.before.get("levels", {}).get(name, "")
        if between:
            self.folds = {"Polarity, domain, who gets it, and system version": ("polarity", "domain", *_RARE)}
        fields: Any = self.fields
        fields["group"].choices = [("", "Everyone"), *((name, name) for name in groups)]
        fields["system"].offer(versions, "The study's")

    def values(self) -> dict[str, Any]:
        values = super().values()
        levels = {name: level for key, name in self.variables.items() if (level := values.pop(key))}
        return values | {"levels": levels}


class GroupForm(EntryForm):
    record = design.Group

    name = forms.CharField(max_length=100)
    description = forms.CharField(
        max_length=1000, required=False, help_text="Helps participants to recognise themselves. Optional."
    )
    offered = forms.BooleanField(label="Offer this group to new participants", initial=True, required=False)


class _Named(Rows):
    """Entries that responses point at, so that a rename must be told from a replacement."""

    max_num = design.MAX_CONDITIONS

    def apply(self, edit: Edit) -> list[str]:
        renamed = {form.before.get("name"): form.cleaned_data["name"] for form in self.kept}
        edit.renamed[self.key] = {old: new for old, new in renamed.items() if old and old != new}
        return super().apply(edit)


class Conditions(_Named):
    form, noun, key = ConditionForm, "condition", "conditions"

    @cached_property
    def shared(self) -> dict[str, Any]:
        return {
            "groups": [group["name"] for group in self.stored.get("groups", ())],
            "versions": versions_of(self.study),
            "between": {
                each["name"]: each["levels"] for each in self.stored.get("variables", ()) if not each.get("within")
            },
        }

    def apply(self, edit: Edit) -> list[str]:
        """A stimulus that is for one condition alone goes with it."""
        own = [{columns.CONDITION: [form.heading]} for form in self.deleted_forms]
        edit.data["steps"] = [
            step for step in edit.data.get("steps", ()) if "show" not in step or step.get("when") not in own
        ]
        return super().apply(edit)


class Groups(_Named):
    form, noun, key = GroupForm, "group", "groups"


class GroupShareForm(EntryForm):
    record = design.Group

    cap = forms.IntegerField(min_value=1, required=False, widget=forms.NumberInput({"placeholder": "No limit"}))


class ConditionShareForm(GroupShareForm):
    record = design.Condition  # type: ignore[assignment]

    weight = forms.IntegerField(min_value=1, initial=1)


class _Shares(Rows):
    """Entries that are added and removed elsewhere."""

    can_delete = False

    @property
    def kept(self) -> list[Any]:
        return [form for form in self.forms if form.before]


class ConditionShares(_Shares):
    form, noun, key = ConditionShareForm, "condition", "conditions"


class GroupShares(_Shares):
    form, noun, key = GroupShareForm, "group", "groups"
