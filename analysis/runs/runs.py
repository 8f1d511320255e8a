"""The way to a study's results. Only `up_to_date` and `summary_up_to_date` compute anything."""

from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from analysis.comments import finding, joining
from analysis.dataset.designs import has_results
from analysis.models.comments import Comment
from analysis.models.publications import Publication
from analysis.models.results import Run, ScoringState, Snapshot, Summary
from analysis.reports.document import Document, Notice
from analysis.runs import changes, work
from surveys.definitions.settings import Analysis
from surveys.models import AuditEntry, PendingWork, Response, Role, Study
from surveys.refusal import Refusal
from surveys.studies import lifecycle

CHANGED = "The data have changed since this run. It keeps the figures that it had."
BULKY = ("source_data", "document_data", "versions_data")


def up_to_date(study: Study) -> Run:
    """Rescreen, score and analyse in this process, as far as is needed. For commands and workers.

    The summary is brought up to date too.
    """
    _check_scored(study)
    work.catch_up(study, changes.SUMMARY, changes.VALIDATION)
    return Run.objects.filter(study=study)[0]


def summary_up_to_date(study: Study) -> Summary:
    """Like `up_to_date`, without validation."""
    _check_scored(study)
    work.catch_up(study, changes.SUMMARY)
    return Summary.objects.get(study=study)


def _check_scored(study: Study) -> None:
    if not has_results(study):
        raise Refusal(f"The study '{study.slug}' asks no scale that is scored, so it has no results.")


def stored(study: Study, role: Role, *, validated: bool = False, lazily: bool = False) -> Snapshot | None:
    """The latest results that `role` may see, or None if there are none yet.

    A researcher gets the `Summary` or, with `validated`, the latest `Run`. A viewer gets the current `Publication`,
    which from then on counts as opened. `lazily` fetches the source, document and versions on first use.
    """
    deferred = BULKY if lazily else ()
    if role >= Role.RESEARCHER:
        return (Run if validated else Summary).objects.filter(study=study).defer(*deferred).first()
    return Publication.open_current(study, deferred)


def is_current(snapshot: Snapshot) -> bool:
    """Whether every change to the study has been taken in."""
    later = ScoringState.objects.filter(study_id=snapshot.study_id, changes__gt=snapshot.changes)
    return not later.exists() and not PendingWork.objects.filter(study_id=snapshot.study_id).exists()


def is_being_scored(study: Study) -> bool:
    """Whether some scores or comments may still be missing."""
    sweeping = ScoringState.objects.filter(study=study).exclude(swept_to=None)
    return PendingWork.objects.filter(study=study).exists() or sweeping.exists()


def data_changed(run: Run) -> bool:
    """Whether the responses, or who counts, differ from those of the run."""
    later = Summary.objects.filter(study_id=run.study_id, changes__gt=run.changes)
    return later.exclude(fingerprint=run.fingerprint).exists()


def document_of(snapshot: Snapshot) -> Document:
    """The report to show, with the comments that its readers may see. A run is marked if the data have changed."""
    if isinstance(snapshot, Publication):
        return joining.with_quotes(snapshot)
    if not isinstance(snapshot, Run):
        return joining.with_fix_quotes(snapshot.document, snapshot.study, finding.comments_of(snapshot.study))
    document = joining.with_comments(snapshot.document, snapshot.study, comments_in(snapshot))
    if not data_changed(snapshot):
        return document
    first, *rest = document.sections
    marked = first.model_copy(update={"blocks": (Notice(text=CHANGED, tone="caution"), *first.blocks)})
    return document.model_copy(update={"sections": (marked, *rest)})


def comments_in(run: Run) -> QuerySet[Comment]:
    """Those of people who had finished by then, and who still count. Imports and the API can give any date."""
    comments = finding.comments_of(run.study)
    if is_current(run):
        return comments
    later = Q(response__finished_at__gt=run.created_at)
    if run.last_response is not None:
        later = Q(response__gt=run.last_response) | (later & Q(response__source=Response.Source.PAGE))
    return comments.exclude(later)


def listed(study: Study) -> list[Run]:
    """The study's runs, newest first, without their contents."""
    return list(Run.objects.filter(study=study).defer(*BULKY))


def request_run(study: Study) -> None:
    """Have a worker analyse the study next."""
    changes.request(study)


@transaction.atomic
def change_settings(study: Study, settings: Analysis, changed: list[str], actor: Any) -> None:
    lifecycle.change(study, actor, f"Changed the analysis settings: {', '.join(changed)}.", analysis=settings.to_data())
    request_run(study)


@transaction.atomic
def pin(run: Run, pinned: bool, actor: Any) -> None:
    """Pin or unpin a run. A pinned run is never deleted to make room."""
    if Run.objects.filter(pk=run.pk, pinned=not pinned).update(pinned=pinned):
        AuditEntry.record(run.study, actor, f"{'Pinned' if pinned else 'Unpinned'} run {run.number}.")
    run.pinned = pinned
