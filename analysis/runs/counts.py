"""How many people each study has, as the home page and the Overview tab say it. It is the number in their results."""

from collections.abc import Mapping
from typing import NamedTuple

from django.db.models import Count

from analysis.models.publications import Publication
from analysis.models.results import Summary
from surveys.models import Kind, Questionnaire, Response, Role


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
    reviews = set(Questionnaire.objects.filter(study__in=unscored, review=True).values_list("study_id", flat=True))
    return {pk: Headcount(people, "results") for pk, people in scored.items()} | {
        pk: Headcount(counted.get(pk, 0), "expert_review" if pk in reviews and pk in counted else "") for pk in unscored
    }
