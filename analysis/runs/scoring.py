"""Keeping each response's stored scores and comments in step with its answers.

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

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from analysis.comments import collecting
from analysis.models.results import Score, ScoringState
from analysis.runs import changes
from surveys import jobs
from surveys.instruments.scoring import Formulas, formulas
from surveys.models import Block, Kind, PendingWork, Response, Status, Study, planner_statistics, prepared
from surveys.models.short_transactions import short_transaction
from surveys.studies.history import History, scale_versions
from surveys.studies.setup import setup_at

BATCH = 1000


@dataclass(frozen=True)
class StudyFormulas:
    study: Study
    by_revision: dict[uuid.UUID, dict[str, Formulas]]
    """For each revision, the formulas of each instrument in the version that it asked."""
    digest: str

    def scores(self, study_id: int, response_id: int, revision_id: uuid.UUID, answers: list[Any]) -> Iterator[Score]:
        """One response's scores. `answers` holds those given once, and those of each block."""
        for name, each in self.by_revision[revision_id].items():
            if (own := each.person.mean_over(answers)) is not None:
                yield Score(
                    study_id=study_id,
                    response_id=response_id,
                    instrument=name,
                    person=own,
                    system=each.system.mean_over(answers) or 0,
                    factors={factor: formula.mean_over(answers) for factor, formula in each.factors.items()},
                    formulas=self.digest,
                )


@lru_cache(maxsize=256)
def _formulas(study_id: int, edition: uuid.UUID) -> StudyFormulas:
    setup = setup_at(study_id, edition)
    past = History(setup.study).past
    versions = [(each, formulas(each.instrument, setup.analysis.factor_weights)) for each in scale_versions(past)]
    by_revision = {
        revision.pk: {version.instrument.name: own for version, own in versions if revision.pk in version.revisions}
        for revision in past
    }
    settings = repr([own for _, own in versions]) + collecting.settings_of(setup.study)
    return StudyFormulas(setup.study, by_revision, sha256(settings.encode()).hexdigest()[:16])


def _studies_behind() -> QuerySet[Study]:
    """A participant's request only inserts `PendingWork`, which contends with nobody. The scheduler makes it a job."""
    sweeping = ScoringState.objects.exclude(swept_to=None).values("study_id")
    return Study.objects.filter(Q(pk__in=PendingWork.objects.values("study_id")) | Q(pk__in=sweeping))


_ANY_BEHIND = prepared.Query(lambda: _studies_behind().values_list("pk")[:1])


def _to_score() -> QuerySet[Study]:
    """The scheduler asks every second, and mostly there is nothing."""
    return _studies_behind() if _ANY_BEHIND.rows() else Study.objects.none()


@jobs.kind("scoring", Study, queue="quick", every=1, find=_to_score, attempts=None, time_limit=timedelta(minutes=5))
def _score(study: Study, _lease: jobs.Lease) -> datetime | None:
    """One step at a time, so that a large study lets others have their turn."""
    planner_statistics.renew()
    return timezone.now() if step(study.pk) else None


def score_study(study_id: int) -> None:
    """Score every response that was stored before this call."""
    while step(study_id, wait=True):
        pass


@short_transaction()
def step(study_id: int, *, wait: bool = False) -> bool:
    """Act on a batch of pending work, and go on with any pass over the whole study. Returns whether more is left."""
    state, _ = ScoringState.objects.select_for_update().get_or_create(study_id=study_id)
    study = Study.objects.only("edition", "team_id").get(pk=study_id)
    pending = dict(
        PendingWork.objects.filter(study_id=study_id).order_by("pk").values_list("pk", "response_id")[:BATCH]
    )
    scoring = _formulas(study_id, study.edition)
    busy = _write(study_id, scoring, [pk for pk in set(pending.values()) if pk], wait)
    if finished := [pk for pk, response_id in pending.items() if response_id not in busy]:
        PendingWork.objects.filter(pk__in=finished).delete()
        changes.note(study, len(finished))
    if None in pending.values():
        state.swept_to = 0
    if state.swept_to is None:
        return len(finished) == BATCH
    # Waiting for more responses while holding some would take locks out of order, and could deadlock.
    holding = wait and any(pending.values())
    return _sweep(state, scoring, wait and not holding) or holding or len(finished) == BATCH


def _sweep(state: ScoringState, scoring: StudyFormulas, wait: bool) -> bool:
    """Score the next responses that have no score by the present formulas."""
    current = Score.objects.filter(response=OuterRef("pk"), formulas=scoring.digest)
    behind = _scorable(Response.objects.filter(~Exists(current), study_id=state.study_id, pk__gt=state.swept_to))
    ids = list(behind.order_by("pk").values_list("pk", flat=True)[:BATCH])
    busy = _write(state.study_id, scoring, ids, wait)
    PendingWork.objects.bulk_create(PendingWork(study_id=state.study_id, response_id=pk) for pk in busy)
    state.swept_to = ids[-1] if len(ids) == BATCH else None
    state.save(update_fields=["swept_to"])
    return state.swept_to is not None


def _write(study_id: int, scoring: StudyFormulas, ids: Sequence[int], wait: bool) -> set[int]:
    """Renew the responses' scores and comments. Returns those that another transaction holds, to be tried again."""
    if not ids:
        return set()
    # The lock keeps a withdrawal from slipping between reading the answers and writing their score.
    responses = _scorable(Response.objects.filter(pk__in=ids))
    locked = responses.order_by("pk").select_for_update(no_key=True, skip_locked=not wait)
    answers = {pk: (revision, [given]) for pk, revision, given in locked.values_list("pk", "revision_id", "answers")}
    # A response to a revision made since the formulas were read waits for the next step.
    answers = {pk: each for pk, each in answers.items() if each[0] in scoring.by_revision}
    for pk, given in Block.objects.filter(response__in=answers).values_list("response_id", "answers"):
        answers[pk][1].append(given)
    missing = set(ids) - set(answers)
    busy = set(_scorable(Response.objects.filter(pk__in=missing)).values_list("pk", flat=True))
    Score.objects.filter(response_id__in=set(ids) - busy).delete()
    Score.objects.bulk_create(score for pk, each in answers.items() for score in scoring.scores(study_id, pk, *each))
    collecting.collect(scoring.study, list(answers))
    return busy


def _scorable(responses: QuerySet[Response]) -> QuerySet[Response]:
    return responses.exclude(kind=Kind.STAGED).exclude(status=Status.WITHDRAWN)


def forget(study: Study, response_ids: Sequence[int], **_: Any) -> None:
    """Delete erased responses' scores, on the signal `erased`. A deleted response takes its scores with it."""
    for start in range(0, len(response_ids), BATCH):
        Score.objects.filter(response_id__in=response_ids[start : start + BATCH]).delete()
    PendingWork.objects.create(study=study, response_id=next(iter(response_ids), None))
