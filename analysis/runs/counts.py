"""How many people each study has, as the home page and the Overview tab say it. It is the number in their results."""

from collections.abc import Mapping
from typing import NamedTuple

from django.db.models import Count

from analysis.models.publications import Publication
from analysis.models.results import Summary
from surveys.models import Kind, Response, Role, Study
from surveys.studies.setup import setup_of


class Headcount(NamedTuple):
    people: int | None
    results: str
    """The name of the page that has the study's results, or empty if it has none yet."""
    shared: bool = False


def headcounts(roles: Mapping[int, int]) -> dict[int, Headcount]:
    """By study id, given the reader's role in each."""
    viewed = {pk for pk, role in roles.items() if role < Role.RESEARCHER}
    return _for_viewers(viewed) | _for_researchers(set(roles) - viewed)


def _for_viewers(ids: set[int]) -> dict[int, Headcount]:
    """A live count would tell them whether the colleague who has just answered was excluded."""
    shown = dict(Publication.objects.filter(study__in=ids, current=True).values_list("study_id", "people"))
    return {pk: Headcount(shown.get(pk), "results" if pk in shown else "", shared=True) for pk in ids}


def _for_researchers(ids: set[int]) -> dict[int, Headcount]:
    scored = dict(Summary.objects.filter(study__in=ids, people__gt=0).values_list("study_id", "people"))
    # A study with no scores is new or an expert review, so it has few responses to count.
    unscored = ids - set(scored)
    usable = Response.objects.filter(study__in=unscored, wave=1, included=True, kind__in=[Kind.REAL, Kind.SIMULATED])
    counted = dict(usable.values_list("study_id").annotate(Count("pk")))
    flows = {study.pk: setup_of(study).flow for study in Study.objects.filter(pk__in=counted).only("edition")}
    reviews = {pk for pk, flow in flows.items() if any(page.review for page in flow.questionnaires)}
    return {pk: Headcount(people, "results") for pk, people in scored.items()} | {
        pk: Headcount(counted.get(pk, 0), "expert_review" if pk in reviews else "") for pk in unscored
    }
