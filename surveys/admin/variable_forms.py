"""The form for what a study varies."""

from typing import Any

from django import forms

from surveys.admin.editing import EntryForm, Rows
from surveys.admin.settings_form import LinesField
from surveys.definitions.design import MAX_VARIABLES, Variable
from surveys.definitions.recrossing import set_variables
from surveys.refusal import Refusal
from surveys.studies.lifecycle import Edit


class VariableForm(EntryForm):
    record = Variable

    name = forms.CharField(max_length=100, help_text="Such as explanation. It is a column in the data.")
    levels = LinesField(
        help_text="One a line, such as none and why. Participants never see them.", widget=forms.Textarea({"rows": 3})
    )
    within = forms.BooleanField(
        label="Within-person: everyone meets every level",
        required=False,
        help_text="This adds a repeat to the steps. Otherwise each person is given one level.",
    )


class Variables(Rows):
    form, noun, key = VariableForm, "variable", "variables"
    max_num = MAX_VARIABLES

    def apply(self, edit: Edit) -> list[str]:
        if not (changes := super().apply(edit)):
            return []
        pairs: list[Any] = [
            (Variable.parse(form.before) if form.before else None, Variable.parse(form.entry())) for form in self.kept
        ]
        try:
            edit.renamed["conditions"] = set_variables(edit.data, pairs)
        except ValueError as error:
            raise Refusal(str(error)) from None
        return changes
