"""Counting a study's changes, and asking for the summary and the validation that each one outdates."""

from datetime import timedelta

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from analysis.models.results import ScoringState, Summary
from surveys import jobs
from surveys.models import Study

SUMMARY, VALIDATION = "summary", "validation"
SUMMARY_INTERVAL = timedelta(seconds=30)
"""While changes keep coming, a summary is made this often. After this long without one, it is made at once."""
LARGE = 5000
"""With more responses than this, a summary would hold up scoring, so it goes to the heavy queue. It is
also never made at once, as it would take seconds of CPU from a rush that has just begun."""


@transaction.atomic
def note(study: Study, count: int = 1) -> None:
    if ScoringState.objects.filter(study=study).update(changes=F("changes") + count):
        recent = Summary.objects.filter(study=study, created_at__gt=timezone.now() - SUMMARY_INTERVAL)
        is_lone, queue = not (jobs.state_of(SUMMARY, study).due_at or recent.exists()), _queue(study)
        jobs.ask(SUMMARY, study, urgent=is_lone and queue == "quick", queue=queue)
        jobs.ask(VALIDATION, study)


@transaction.atomic
def request(study: Study) -> None:
    """Have a worker do the summary and the validation next, without waiting for changes to stop."""
    jobs.ask(SUMMARY, study, urgent=True, queue=_queue(study))
    jobs.ask(VALIDATION, study, urgent=True)


def _queue(study: Study) -> str:
    return "heavy" if study.responses.all()[LARGE:].exists() else "quick"
