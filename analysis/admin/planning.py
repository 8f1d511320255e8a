"""How many people a study needs: a fragment that the Design tab shows beside the caps."""

import re
from math import prod
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render

from analysis.psychometrics import planning
from surveys.admin.pages import study_page
from surveys.instruments.scoring import formulas
from surveys.models import Study
from surveys.refusal import Refusal
from surveys.studies.setup import setup_of

DESIGNS = {
    "groups": "Separate groups",
    "paired": "The same people twice",
    "factorial": "Factorial, separate groups",
}


class PowerForm(forms.Form):
    design = forms.ChoiceField(choices=DESIGNS.items(), initial="groups")
    power = forms.FloatField(initial=0.8)
    alpha = forms.FloatField(label="Significance level", initial=0.05)


class GroupsForm(PowerForm):
    effect = forms.FloatField(label="Effect (Cohen's d)", initial=0.5, help_text="0.2 is small, 0.5 medium, 0.8 large.")
    field_order = ["design", "effect"]


class PairedForm(PowerForm):
    effect = forms.FloatField(
        label="Effect (d of the differences)", initial=0.5, help_text="The mean difference within people, over its SD."
    )
    field_order = ["design", "effect"]


class FactorialForm(PowerForm):
    levels = forms.RegexField(
        r"^\d{1,3}( *[x×*, ] *\d{1,3}){0,5}$",
        label="Levels of each variable",
        initial="2 × 2",
        error_messages={"invalid": "Give each variable's number of levels, as in 2 x 3."},
    )
    f = forms.FloatField(label="Effect (Cohen's f)", initial=0.25, help_text="0.1 is small, 0.25 medium, 0.4 large.")
    field_order = ["design", "levels", "f"]

    def clean_levels(self) -> list[int]:
        return [int(count) for count in re.findall(r"\d+", self.cleaned_data["levels"])]


class PrecisionForm(forms.Form):
    sd = forms.FloatField(label="Standard deviation", help_text="Your guess, in score points.")
    margin = forms.FloatField(label="Margin either side", help_text="Of the 95% interval.")


_FORMS = {"paired": PairedForm, "factorial": FactorialForm}


def _people_each(design: str, power: float, alpha: float, **size: Any) -> int:
    if design == "factorial":
        return planning.people_per_condition(size["f"], size["levels"], power, alpha)
    solve = planning.people_in_pairs if design == "paired" else planning.people_per_group
    return solve(size["effect"], power, alpha)


def _solved(form_class: type[forms.Form], solve: Any, asked: dict[str, Any]) -> tuple[forms.Form, int | None]:
    usual = {name: field.initial for name, field in form_class.base_fields.items()}
    form = form_class(usual | asked)
    for field in form.fields.values():
        # They stand inside the caps' form, but Enter must not save it.
        field.widget.attrs["form"] = "planning"
    try:
        return form, solve(**form.cleaned_data) if form.is_valid() else None
    except Refusal as refusal:
        form.add_error(None, str(refusal))
        return form, None


@study_page("planning", "planning/")
def plan(request: HttpRequest, study: Study) -> HttpResponseBase:
    flow = setup_of(study).flow
    score = next((formulas(instrument).system for instrument in flow.instruments.values()), None)
    span = score.high - score.low if score else 1
    asked = {"sd": f"{span * 0.2:.3g}", "margin": f"{span * 0.05:.3g}"} | request.GET.dict()
    power, each = _solved(_FORMS.get(asked.get("design", ""), GroupsForm), _people_each, asked)
    precision, people = _solved(PrecisionForm, planning.people_for_precision, asked)
    compared = prod(power.cleaned_data.get("levels", [max(len(flow.offered_conditions), 2)]))
    context = {"power": power, "each": each, "compared": compared, "in_all": each and each * compared}
    return render(request, "admin/design/planning.html", context | {"precision": precision, "people": people})
