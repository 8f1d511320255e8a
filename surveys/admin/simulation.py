"""Trying a study out on simulated people, before paying real ones."""

from collections import Counter
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from surveys import jobs
from surveys.admin.design import show_design
from surveys.admin.pages import study_page
from surveys.admin.step_preview import arm_label
from surveys.definitions.route import Arm
from surveys.fieldwork import simulation
from surveys.models import Simulation, Status, Study
from surveys.studies.setup import setup_of


class SimulationForm(forms.Form):
    people = forms.IntegerField(
        label="People who start",
        min_value=1,
        max_value=simulation.MAX_PEOPLE,
        initial=120,
        help_text="It stops early if your caps fill.",
    )
    abandoning = forms.IntegerField(
        label="Abandoning (%)", min_value=0, max_value=100, initial=10, help_text="They stop at some page."
    )
    careless = forms.IntegerField(
        label="Careless (%)", min_value=0, max_value=100, initial=5, help_text="They hurry, and repeat one answer."
    )


@study_page("simulate", "design/simulate/")
def simulate(request: HttpRequest, study: Study) -> HttpResponseBase:
    if own := Simulation.objects.filter(study=study).exclude(original=None).first():
        return redirect("admin:simulate", own.original_id)
    form = SimulationForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        simulation.start(study, request.user, **form.cleaned_data)
        return redirect(request.path)
    last = Simulation.objects.filter(original=study).select_related("study").first()
    context = _outcome(last) if last else {}
    return show_design(request, study, "simulate", "admin/design/simulate.html", form=form, last=last, **context)


def _outcome(last: Simulation) -> dict[str, Any]:
    copy, flow = last.study, setup_of(last.study).flow
    rows = list(copy.responses.values_list("condition_id", "order", "status", "included"))
    usable = Counter(Arm(condition, order) for condition, order, _, included in rows if included)
    arms = [Arm(pk, order) for pk in flow.condition_by_id or [None] for order in range(flow.orders)]
    return {
        "is_running": bool(jobs.state_of("simulation", last).due_at),
        "usable": usable.total(),
        "abandoned": sum(status == Status.STARTED for _, _, status, _ in rows),
        "excluded": sum(status == Status.COMPLETE and not included for _, _, status, included in rows),
        "arms": [(arm_label(flow, arm), usable[arm]) for arm in arms if arm.condition_id in flow.offered_conditions],
    }
