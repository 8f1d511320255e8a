"""Previewing a run, publishing it and taking it down. A worker draws the preview; publishing changes nothing in it."""

from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from analysis.models.publications import Publication
from analysis.models.results import Run, Summary
from analysis.runs import runs
from surveys import jobs
from surveys.models import AuditEntry, Study
from surveys.refusal import Refusal

PREVIEW = "preview"
REPLACED = "That report is gone: it was replaced or taken down, or its run is no longer kept. Make a new preview."


def readable(study: Study) -> QuerySet[Publication]:
    """The current report and the preview, for researchers. Reading these does not count as opening them."""
    return study.publications.filter(Q(current=True) | Q(published_at=None)).defer(*runs.BULKY)


def current(study: Study) -> Publication | None:
    return readable(study).filter(current=True).first()


def is_behind(study: Study) -> bool:
    """Whether the study has results, from other responses than its published report."""
    published = study.publications.filter(current=True, run_number__isnull=False).values("fingerprint")
    return Summary.objects.filter(study=study, people__gt=0).exclude(fingerprint__in=published).exists()


@transaction.atomic
def preview(study: Study, run: Run | None = None) -> Publication:
    """Have a worker draw the run as it would be published, or else the results as they are now."""
    study.publications.filter(published_at=None).delete()
    draft = study.publications.create(run_number=run.number if run else None)
    jobs.ask(PREVIEW, draft)
    return draft


def _refuse(draft: Publication, why: str) -> None:
    Publication.objects.filter(pk=draft.pk, fingerprint="").update(refusal=why)


@jobs.kind(PREVIEW, Publication, on_failure=_refuse)
def _draw(draft: Publication, lease: jobs.Lease) -> None:
    from analysis.publishing.drawing import draw  # It loads the scientific stack.

    draw(draft)


@transaction.atomic
def publish(draft: Publication, actor: Any) -> None:
    """Show the preview to viewers and links, in place of the current report."""
    study = draft.study
    rows = {each.pk: each for each in study.publications.defer(*runs.BULKY).order_by("pk").select_for_update()}
    if not (found := rows.get(draft.pk)) or (found.published_at and not found.current):
        raise Refusal(REPLACED)
    if found.current:
        return
    if not found.is_drawn:
        raise Refusal(found.refusal or "The preview is not ready yet.")
    if [pk for pk, each in rows.items() if each.opened] != found.checked_against:
        raise Refusal(
            "Someone opened the earlier report after this preview was made, and the two may not be safe side by side. "
            "Make a new preview."
        )
    _retire(study.publications.filter(current=True))
    study.publications.filter(pk=found.pk).update(current=True, published_at=timezone.now())
    AuditEntry.record(study, actor, f"Published run {found.run_number}.")


@transaction.atomic
def take_down(study: Study, report_id: int, actor: Any) -> None:
    """Stop showing the report. Viewers and links get none until another is published."""
    if not (found := readable(study).filter(current=True).select_for_update().first()):
        return
    if found.pk != report_id:
        raise Refusal("Viewers and links see another report than that one, so nothing was taken down.")
    _retire(study.publications.filter(pk=report_id))
    AuditEntry.record(study, actor, "Took down the published report.")


def _retire(reports: QuerySet[Publication]) -> None:
    """One that was opened is kept, since later ones are checked against it."""
    reports.filter(opened=False).delete()
    reports.update(current=False)
