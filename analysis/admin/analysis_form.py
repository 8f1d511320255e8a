"""The form for a study's analysis settings, offering only what its design allows."""

from typing import Any

from django import forms

from analysis.psychometrics.model_syntax import check_model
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

    def clean(self) -> None:
        super().clean()
        if self.errors:
            return
        if any(not any(self.record.factor_weights.get(name, 1) for name in names) for names in self.dimensions):
            self.add_error(None, "Every dimension has a weight of 0. Give at least one a weight above 0.")
        try:
            for main in self.instruments[:1]:
                check_model(self.record.model, main)
        except Refusal as refusal:
            self.add_error("model", str(refusal))
