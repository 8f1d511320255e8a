"""What templates/admin/results/filter_bar.html draws."""

from collections.abc import Mapping
from typing import Any

from django.http import HttpRequest

from analysis.filters.facets import TESTS, Facet, facets
from analysis.filters.filter import Filter
from surveys.models import Study
from surveys.refusal import Refusal


def filter_bar(request: HttpRequest, study: Study) -> dict[str, Any]:
    """`filter` is None when the address holds one that does not fit. Show no figures then, only the bar's reason."""
    chosen, problem = None, ""
    try:
        chosen = Filter.read(study, request.GET.urlencode(), among_others=True)
    except Refusal as refusal:
        problem = str(refusal)
    values = {term.name: term.values for term in (chosen or Filter()).terms}
    useful = [each for each in facets(study).values() if each.kind != "options" or len(each.options) > 1]
    menus = [(each.title, [_inputs(each, values)]) for each in useful if not each.is_question]
    if questions := [_inputs(each, values) for each in useful if each.is_question]:
        menus.append(("Answers", questions))
    return {"filter": chosen, "filter_problem": problem, "filter_menus": menus}


def _inputs(facet: Facet, values: Mapping[str, tuple[str, ...]]) -> dict[str, Any]:
    return {"facet": facet} | {test: values.get(f"{test}.{facet.column}", ()) for test in TESTS[facet.kind]}
