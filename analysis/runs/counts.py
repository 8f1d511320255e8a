"""Each study's score and number of people, for the home page and the Overview tab. Both are those of its results."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from django.db.models import Count

from analysis.models.publications import Publication
from analysis.models.results import Summary
from surveys.models import Kind, Response, Role, Study
from surveys.studies.setup import setup_of

_FIELDS = ("study_id", "people", "figures")


class Headcount(NamedTuple):
    people: int | None
    results: str
    """The name of the page that has the study's results, or empty if it has none yet."""
    shared: bool = False
    figures: Sequence[Mapping[str, str]] = ()
    """`Snapshot.figures`."""


def headcounts(roles: Mapping[int, int]) -> dict[int, Headcount]:
    """How many people each study has, by study id, as far as the reader's role in it lets them know."""
    viewed = {pk for pk, role in roles.items() if role < Role.RESEARCHER}
    return _for_viewers(viewed) | _for_researchers(set(roles) - viewed)


def _for_viewers(ids: set[int]) -> dict[int, Headcount]:
    """A live count would tell them whether the colleague who has just answered was excluded."""
    shown = Publication.objects.filter(study__in=ids, current=True)
    # A score that a viewer has seen could be subtracted from a later one, so its report now counts as opened.
    if (unopened := shown.filter(opened=False)).exists():
        unopened.update(opened=True)
    seen = shown.filter(opened=True).values_list(*_FIELDS)
    found = {pk: Headcount(people, "results", True, figures) for pk, people, figures in seen}
    return {pk: found.get(pk, Headcount(None, "", True)) for pk in ids}


def _for_researchers(ids: set[int]) -> dict[int, Headcount]:
    summaries = Summary.objects.filter(study__in=ids, people__gt=0).values_list(*_FIELDS)
    scored = {pk: Headcount(people, "results", figures=figures) for pk, people, figures in summaries}
    # A study with no scores is new or an expert review, so it has few responses to count.
    unscored = ids - set(scored)
    usable = Response.objects.filter(study__in=unscored, wave=1, included=True, kind__in=[Kind.REAL, Kind.SIMULATED])
    counted = dict(usable.values_list("study_id").annotate(Count("participant", distinct=True)))
    flows = {study.pk: setup_of(study).flow for study in Study.objects.filter(pk__in=counted).only("edition")}
    reviews = {pk for pk, flow in flows.items() if any(page.review for page in flow.questionnaires)}
    return scored | {pk: Headcount(counted.get(pk, 0), "expert_review" if pk in reviews else "") for pk in unscored}
