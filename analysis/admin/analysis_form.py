"""The form for a study's analysis settings, offering only what its design allows."""

from typing import Any

from django import forms

from analysis.dataset import plans
from analysis.psychometrics.model_syntax import check_model
from surveys import columns
from surveys.admin.settings_form import SettingsForm
from surveys.definitions.outcomes import possible_covariates
from surveys.definitions.settings import Analysis
from surveys.models import Study
from surveys.refusal import Refusal
from surveys.studies import history
from surveys.studies.setup import Setup, setup_of


class AnalysisForm(SettingsForm[Analysis]):
    def __init__(self, study: Study, data: Any = None) -> None:
        self.instruments = list(history.instruments(study).values())
        weighted = [each for each in setup_of(study).flow.instruments.values() if each.scoring.method == "factor_mean"]
        self.dimensions = [list(each.factors) for each in weighted]
        own_weights = {name: size for each in weighted for name, size in each.scoring.factor_weights.items()}
        choices = {"factor_weights": {name: name for names in self.dimensions for name in names}}
        super().__init__(setup_of(study).analysis, data, choices=choices, without=("compare", "contrast", "comments"))
        self._offer_covariates(setup_of(study))
        for key, place in self.places.items():
            if place[0] == "factor_weights":
                self.fields[key].widget.attrs["placeholder"] = f"{own_weights.get(place[1], 1):g}"
        self.divisions = plans.divisions(study)
        self.choosing = self._choosing(*plans.compared(study, self.current)) if self.divisions else {}
        self.fields = self.choosing | self.fields

    def _offer_covariates(self, setup: Setup) -> None:
        flow, typed = setup.flow, self.fields["covariates"]
        titles = {each.id: each.text for each in flow.questions}
        titles |= {name: each.display_name for name, each in flow.instruments.items()}
        leading = (setup.primary or next(iter(flow.instruments), "")).casefold()
        names = [name for name in possible_covariates(flow) if name.casefold() != leading or name in typed.initial]
        self.fields["covariates"] = forms.MultipleChoiceField(
            label=typed.label,
            help_text=typed.help_text,
            choices=[(name, titles[name]) for name in names],
            initial=typed.initial,
            widget=forms.CheckboxSelectMultiple,
            required=False,
        )
        if not names:
            del self.fields["covariates"], self.places["covariates"]

    def _choosing(self, current: plans.Division | None, chosen: tuple[str, ...]) -> dict[str, forms.Field]:
        options = [(column, division.title) for column, division in self.divisions.items()]
        fields: dict[str, forms.Field] = {
            "compare": forms.ChoiceField(
                label="Compare by",
                choices=options if current else [("", "Nothing"), *options],
                initial=current.column if current else "",
                required=False,
            )
        }
        for place, division in enumerate(self.divisions.values()):
            fields[f"groups-{place}"] = forms.MultipleChoiceField(
                label=f"Groups to compare: {division.title}",
                choices=[(name, name) for name in division.groups],
                initial=list(chosen if chosen and division == current else division.groups),
                widget=forms.CheckboxSelectMultiple(attrs={"data-division": division.column}),
                required=False,
            )
        fields["turned"] = forms.BooleanField(
            label="Subtract the other way round",
            help_text="A difference between two groups is the upper one minus the lower one, unless you tick this.",
            initial=bool(current and _is_turned(current, chosen)),
            required=False,
        )
        return fields

    def clean(self) -> None:
        super().clean()
        if self.errors:
            return
        if self.choosing.keys() & set(self.changed_data):
            self._choose_groups()
        if any(not any(self.record.factor_weights.get(name, 1) for name in names) for names in self.dimensions):
            self.add_error(None, "Every dimension has a weight of 0. Give at least one a weight above 0.")
        try:
            for main in self.instruments[:1]:
                check_model(self.record.model, main)
        except Refusal as refusal:
            self.add_error("model", str(refusal))

    def _choose_groups(self) -> None:
        column = self.cleaned_data["compare"]
        contrast: list[str] = []
        if column:
            field, groups = f"groups-{list(self.divisions).index(column)}", self.divisions[column].groups
            ticked = [name for name in groups if name in self.cleaned_data[field]]
            if len(ticked) < 2:
                return self.add_error(field, "Tick at least two groups to compare.")
            if len(ticked) == 2 or len(ticked) < len(groups):
                contrast = ticked[::-1] if self.cleaned_data["turned"] else ticked
        try:
            self.record = Analysis.parse(
                self.record.to_data() | {"compare": column or columns.POLARITY, "contrast": contrast}
            )
        except Refusal as refusal:
            self.add_error(None, str(refusal))
        return None


def _is_turned(division: plans.Division, chosen: tuple[str, ...]) -> bool:
    """Whether the first group of the difference is listed second. Left to itself, the analysis sorts them."""
    pair = chosen or (
        division.groups if division.column == columns.POLARITY else sorted(division.groups, key=str.lower)
    )
    return len(pair) == 2 and division.groups.index(pair[0]) > division.groups.index(pair[1])
