"""The form that says which groups a study's results compare, and which way round."""

from typing import Any

from django import forms

from analysis.dataset import plans
from surveys import columns
from surveys.definitions.settings import Analysis
from surveys.models import Study
from surveys.refusal import Refusal
from surveys.studies.setup import setup_of


class ComparisonForm(forms.Form):
    """It has no fields if the study has no groups. Once it is valid, `record` holds the new settings."""

    def __init__(self, study: Study, data: Any = None) -> None:
        super().__init__(data, label_suffix="")
        self.record, self.divisions = setup_of(study).analysis, plans.divisions(study)
        self.current, self.chosen = plans.compared(study, self.record)
        if self.divisions:
            self._add_fields(self.current, self.chosen)

    @property
    def in_words(self) -> str:
        if not self.current:
            return "nothing"
        groups = " minus ".join(self.chosen) if len(self.chosen) == 2 else ", ".join(self.chosen)
        return groups or self.current.title

    def _add_fields(self, current: plans.Division | None, chosen: tuple[str, ...]) -> None:
        options = [(column, division.title) for column, division in self.divisions.items()]
        self.fields["compare"] = forms.ChoiceField(
            label="Compare by",
            choices=options if current else [("", "Nothing"), *options],
            initial=current.column if current else "",
            required=False,
        )
        for place, division in enumerate(self.divisions.values()):
            self.fields[f"groups-{place}"] = forms.MultipleChoiceField(
                label=f"Groups to compare: {division.title}",
                choices=[(name, name) for name in division.groups],
                initial=list(chosen if chosen and division == current else division.groups),
                widget=forms.CheckboxSelectMultiple(attrs={"data-division": division.column}),
                required=False,
            )
        self.fields["turned"] = forms.BooleanField(
            label="Subtract the other way round",
            help_text="A difference between two groups is the upper one minus the lower one, unless you tick this.",
            initial=bool(current and _is_turned(current, chosen)),
            required=False,
        )

    def clean(self) -> None:
        if self.errors or not self.has_changed():
            return
        column = self.cleaned_data["compare"]
        contrast: list[str] = []
        if column:
            field, groups = f"groups-{list(self.divisions).index(column)}", self.divisions[column].groups
            ticked = [name for name in groups if name in self.cleaned_data[field]]
            if len(ticked) < 2:
                raise forms.ValidationError({field: "Tick at least two groups to compare."})
            if len(ticked) == 2 or len(ticked) < len(groups):
                contrast = ticked[::-1] if self.cleaned_data["turned"] else ticked
        chosen = {"compare": column or columns.POLARITY, "contrast": contrast}
        try:
            self.record = Analysis.parse(self.record.to_data() | chosen)
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None


def _is_turned(division: plans.Division, chosen: tuple[str, ...]) -> bool:
    """Whether the first group of the difference is listed second. Left to itself, the analysis sorts them."""
    pair = chosen or (
        division.groups if division.column == columns.POLARITY else sorted(division.groups, key=str.lower)
    )
    return len(pair) == 2 and division.groups.index(pair[0]) > division.groups.index(pair[1])
