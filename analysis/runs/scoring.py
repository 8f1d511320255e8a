"""Keeping each response's stored scores in step with its answers.

Every step is one short transaction under the study's `ScoringState`, so steps can be repeated, interrupted or taken by
several processes.
"""

import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache
from hashlib import sha256
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from analysis.models.results import Score, ScoringState
from analysis.runs import changes
from surveys import jobs
from surveys.instruments.scoring import Formulas, formulas
from surveys.models import Kind, PendingWork, Response, Status, Study
from surveys.studies import revisions
from surveys.studies.setup import setup_at

BATCH = 1000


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


def _studies_behind() -> QuerySet[Study]:
    """A participant's request only inserts `PendingWork`, which contends with nobody. The scheduler makes it a job."""
    sweeping = ScoringState.objects.exclude(swept_to=None).values("study_id")
    return Study.objects.filter(Q(pk__in=PendingWork.objects.values("study_id")) | Q(pk__in=sweeping))


@jobs.kind(
    "scoring", Study, queue="quick", every=1, find=_studies_behind, attempts=None, time_limit=timedelta(minutes=5)
)
def _score(study: Study, _lease: jobs.Lease) -> datetime | None:
    """One step at a time, so that a large study lets others have their turn."""
    return timezone.now() if step(study.pk) else None


def score_study(study_id: int) -> None:
    """Leave nothing unscored that was stored before this call."""
    while step(study_id, wait=True):
        pass


@transaction.atomic
def step(study_id: int, *, wait: bool = False) -> bool:
    """Act on a batch of pending work, and go on with any pass over the whole study. Returns whether more is left."""
    state, _ = ScoringState.objects.select_for_update().get_or_create(study_id=study_id)
    study = Study.objects.only("edition", "team_id").get(pk=study_id)
    pending = dict(
        PendingWork.objects.filter(study_id=study_id).order_by("pk").values_list("pk", "response_id")[:BATCH]
    )
    marking = _marking(study_id, study.edition)
    busy = _write(study_id, marking, [pk for pk in set(pending.values()) if pk], wait)
    if finished := [pk for pk, response_id in pending.items() if response_id not in busy]:
        PendingWork.objects.filter(pk__in=finished).delete()
        changes.note(study, len(finished))
    if None in pending.values():
        state.swept_to = 0
    if state.swept_to is None:
        return len(finished) == BATCH
    # Waiting for more responses while holding some would take locks out of order, and could deadlock.
    holding = wait and any(pending.values())
    return _sweep(state, marking, wait and not holding) or holding or len(finished) == BATCH


def _sweep(state: ScoringState, marking: Marking, wait: bool) -> bool:
    """Score the next responses that have no score by the present formulas."""
    current = Score.objects.filter(response=OuterRef("pk"), formulas=marking.digest)
    behind = _scorable(Response.objects.filter(~Exists(current), study_id=state.study_id, pk__gt=state.swept_to))
    ids = list(behind.order_by("pk").values_list("pk", flat=True)[:BATCH])
    busy = _write(state.study_id, marking, ids, wait)
    PendingWork.objects.bulk_create(PendingWork(study_id=state.study_id, response_id=pk) for pk in busy)
    state.swept_to = ids[-1] if len(ids) == BATCH else None
    state.save(update_fields=["swept_to"])
    return state.swept_to is not None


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
