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
"""With more responses than this, a summary would hold up scoring, so it goes to the heavy queue."""


@transaction.atomic
def note(study: Study, count: int = 1) -> None:
    if ScoringState.objects.filter(study=study).update(changes=F("changes") + count):
        recent = Summary.objects.filter(study=study, created_at__gt=timezone.now() - SUMMARY_INTERVAL)
        _ask_for_summary(study, urgent=not recent.exists())
        jobs.ask(VALIDATION, study)


@transaction.atomic
def request(study: Study) -> None:
    """Have a worker do the summary and the validation next, without waiting for changes to stop."""
    _ask_for_summary(study, urgent=True)
    jobs.ask(VALIDATION, study, urgent=True)


def _ask_for_summary(study: Study, *, urgent: bool) -> None:
    jobs.ask(SUMMARY, study, urgent=urgent, queue="heavy" if study.responses.all()[LARGE:].exists() else "quick")
