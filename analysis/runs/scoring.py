"""Keeping each response's stored scores in step with its answers.

Every step is one short transaction under the study's scoring job, so steps can be repeated, interrupted or taken by
several workers.
"""

import logging
import time
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha256
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from analysis.models.results import Job, Score
from analysis.runs import jobs
from surveys.instruments.scoring import Formulas, formulas
from surveys.models import Kind, PendingWork, Response, Status, Study
from surveys.studies import revisions
from surveys.studies.setup import setup_at

BATCH = 1000
TURN_SECONDS = 1.0

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Marking:
    """A study's formulas, by instrument."""

    formulas: dict[str, Formulas]
    digest: str

    def scores(self, study_id: int, response_id: int, answers: dict[str, Any]) -> Iterator[Score]:
        for name, each in self.formulas.items():
            if None not in map(answers.get, each.person.coefficients):
                yield Score(
                    study_id=study_id,
                    response_id=response_id,
                    instrument=name,
                    person=each.person.apply(answers),
                    system=each.system.apply(answers),
                    factors={factor: formula.apply(answers) for factor, formula in each.factors.items()},
                    formulas=self.digest,
                )


@lru_cache(maxsize=256)
def _marking(study_id: int, edition: uuid.UUID) -> Marking:
    setup = setup_at(study_id, edition)
    weights = setup.analysis.factor_weights
    found = {name: formulas(instrument, weights) for name, instrument in revisions.instruments(setup.study).items()}
    return Marking(found, sha256(repr(found).encode()).hexdigest()[:16])


def score_due() -> None:
    """Give each study a step in turn, until none has work or the turn is over."""
    ends = time.monotonic() + TURN_SECONDS
    sweeping = Job.objects.filter(kind=Job.Kind.SCORING, due_since__isnull=False).values_list("study_id", flat=True)
    studies = sorted({*PendingWork.objects.values_list("study_id", flat=True).distinct(), *sweeping})
    while studies and time.monotonic() < ends:
        studies = [study_id for study_id in studies if _step_apart(study_id)]


def _step_apart(study_id: int) -> bool:
    try:
        return step(study_id)
    except Exception:
        log.exception("Scoring study %s failed", study_id)  # Its work stays due, and other studies go on.
        return False


def score_study(study_id: int) -> None:
    """Leave nothing unscored that was stored before this call."""
    while step(study_id, wait=True):
        pass


@transaction.atomic
def step(study_id: int, *, wait: bool = False) -> bool:
    """Act on a batch of pending work, and go on with any pass over the whole study. Returns whether more is left."""
    mine = Job.objects.filter(study_id=study_id, kind=Job.Kind.SCORING).select_for_update(skip_locked=not wait)
    if not (job := mine.first()):
        if Job.objects.filter(study_id=study_id, kind=Job.Kind.SCORING).exists():
            return False
        jobs.prepare(study_id)
        job = mine.get()
    pending = dict(
        PendingWork.objects.filter(study_id=study_id).order_by("pk").values_list("pk", "response_id")[:BATCH]
    )
    marking = _marking(study_id, Study.objects.values_list("edition", flat=True).get(pk=study_id))
    busy = _write(study_id, marking, [pk for pk in set(pending.values()) if pk], wait)
    if finished := [pk for pk, response_id in pending.items() if response_id not in busy]:
        PendingWork.objects.filter(pk__in=finished).delete()
        jobs.note_changes(study_id, len(finished))
    if None in pending.values():
        job.swept_to, job.due_since = 0, timezone.now()
    if not job.due_since:
        return len(finished) == BATCH
    # Waiting for more responses while holding some would take locks out of order, and could deadlock.
    holding = wait and any(pending.values())
    return _sweep(job, marking, wait and not holding) or holding or len(finished) == BATCH


def _sweep(job: Job, marking: Marking, wait: bool) -> bool:
    """Score the next responses that have no score by the present formulas."""
    current = Score.objects.filter(response=OuterRef("pk"), formulas=marking.digest)
    behind = _scorable(Response.objects.filter(~Exists(current), study_id=job.study_id, pk__gt=job.swept_to))
    ids = list(behind.order_by("pk").values_list("pk", flat=True)[:BATCH])
    busy = _write(job.study_id, marking, ids, wait)
    PendingWork.objects.bulk_create(PendingWork(study_id=job.study_id, response_id=pk) for pk in busy)
    job.swept_to, job.due_since = (ids[-1], job.due_since) if len(ids) == BATCH else (0, None)
    job.save(update_fields=["swept_to", "due_since"])
    return bool(job.due_since)


def _write(study_id: int, marking: Marking, ids: Sequence[int], wait: bool) -> set[int]:
    """Replace the responses' scores. Returns those that another transaction holds, which must be tried again."""
    if not ids:
        return set()
    # The lock keeps a withdrawal from slipping between reading the answers and writing their score.
    responses = _scorable(Response.objects.filter(pk__in=ids))
    locked = responses.order_by("pk").select_for_update(no_key=True, skip_locked=not wait)
    answers = dict(locked.values_list("pk", "answers"))
    missing = set(ids) - set(answers)
    busy = set(_scorable(Response.objects.filter(pk__in=missing)).values_list("pk", flat=True))
    Score.objects.filter(response_id__in=set(ids) - busy).delete()
    Score.objects.bulk_create(score for pk, each in answers.items() for score in marking.scores(study_id, pk, each))
    return busy


def _scorable(responses: QuerySet[Response]) -> QuerySet[Response]:
    return responses.exclude(kind=Kind.STAGED).exclude(status=Status.WITHDRAWN)


def forget(study: Study, response_ids: Sequence[int], **_: Any) -> None:
    """Receives `erased`. Responses that are deleted outright take their scores with them."""
    for start in range(0, len(response_ids), BATCH):
        Score.objects.filter(response_id__in=response_ids[start : start + BATCH]).delete()
    PendingWork.objects.create(study=study, response_id=next(iter(response_ids), None))
