"""Where everyone who started has got to: the participant-flow table, and drop-out per condition."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import timedelta

from django.core.cache import cache
from django.db.models import Count, Q
from django.utils import timezone

from surveys.fieldwork.careless import REASONS
from surveys.fieldwork.repeats import one_each
from surveys.models import Response, Status, Study
from surveys.studies.setup import setup_of

STAGES = {
    "started": "Started",
    "in_progress": "Still answering",
    "screened_out": "Screened out",
    "study_full": "Found the study full",
    "failed_quiz": "Failed the quiz",
    "timed_out": "Ran out of time",
    "dropped_out": "Dropped out",
    "withdrawn": "Withdrew",
    "analysed": "Analysed",
}
COUNTED_LIVE = 2000
"""A page counts a study of up to this many starters itself. For a larger one it shows the workers' last count."""


@dataclass
class Progress:
    """People, by their first wave. Each is counted in `started` and in exactly one other field."""

    started: int = 0
    in_progress: int = 0
    screened_out: int = 0
    study_full: int = 0
    failed_quiz: int = 0
    timed_out: int = 0
    dropped_out: int = 0
    withdrawn: int = 0
    excluded: Counter[str] = field(default_factory=Counter)
    """By reason, in words."""
    analysed: int = 0

    def add(self, status: str, exclusion: str, active: bool, count: int) -> None:
        self.started += count
        if exclusion:
            self.excluded[REASONS[exclusion]] += count
            return
        names: dict[str, str] = {
            Status.COMPLETE: "analysed",
            Status.STARTED: "in_progress" if active else "dropped_out",
        }
        name = names.get(status, status)
        setattr(self, name, getattr(self, name) + count)


def recently_active(study: Study) -> Q:
    """A filter for people who are still answering, as against those who have dropped out."""
    return Q(page_started_at__gte=timezone.now() - timedelta(minutes=setup_of(study).allocation.reservation_minutes))


def progress(study: Study) -> tuple[Progress, dict[str, Progress]]:
    """Count how far people got, for the whole study and for each condition, in one pass over the responses."""
    names = dict(study.conditions.values_list("pk", "name"))
    total, by_condition = Progress(), {name: Progress() for name in names.values()}
    rows = (
        one_each(Response.objects.filter(study=study, kind=study.main_kind, wave=1), study)
        .values_list("condition_id", "status", "exclusion")
        .annotate(everyone=Count("pk"), active=Count("pk", filter=recently_active(study)))
    )
    for condition_id, status, exclusion, everyone, active in rows:
        for counts in [total, by_condition[names[condition_id]]] if condition_id else [total]:
            counts.add(status, exclusion, True, active)
            counts.add(status, exclusion, False, everyone - active)
    if total.started > COUNTED_LIVE:
        cache.set(f"progress-{study.pk}", (total, by_condition), 3600)
    elif cache.has_key(f"progress-{study.pk}"):
        cache.delete(f"progress-{study.pk}")
    return total, by_condition


def recent_progress(study: Study) -> tuple[Progress, dict[str, Progress]]:
    return cache.get(f"progress-{study.pk}") or progress(study)
