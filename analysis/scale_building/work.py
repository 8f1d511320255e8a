"""Every change to a review or derivation: asking for it, a worker's doing it, and publishing its instrument."""

import logging
from datetime import timedelta
from typing import Any

from celery import shared_task
from django.db import DatabaseError, InterfaceError, transaction
from django.db.models import Count, F, Q, Sum
from django.dispatch import receiver
from django.utils import timezone

from analysis.models.development import Development
from analysis.scale_building import review
from surveys.instruments import schema
from surveys.models import AuditEntry, Instrument, Study
from surveys.records import Definition
from surveys.refusal import Refusal
from surveys.signals import erased
from surveys.studies import library

HOLD = timedelta(minutes=2)
MOST_ATTEMPTS = 3

log = logging.getLogger(__name__)


def basis(study: Study) -> str:
    """Changes whenever the wording does, or the set of responses that count."""
    counted = study.responses.filter(kind=study.main_kind, wave=1, included=True).aggregate(
        n=Count("pk"), ids=Sum("pk")
    )
    return f"{study.revision_id} {counted['n']} {counted['ids']}"


@transaction.atomic
def request(study: Study, kind: str, pool: str, settings: Definition | None = None) -> Development:
    """Have a worker compute it next, with these settings or else the last ones."""
    development, _ = study.developments.get_or_create(kind=kind, pool=pool)
    changes = {"settings": settings.to_data()} if settings else {}
    study.developments.filter(pk=development.pk).update(asked=F("asked") + 1, attempts=0, **changes)
    return study.developments.get(pk=development.pk)


@shared_task(every=2, queue="heavy")
def develop_scales() -> None:
    due = Development.objects.filter(Q(held_until=None) | Q(held_until__lt=timezone.now()), done__lt=F("asked"))
    for pk in list(due.values_list("pk", flat=True)):
        if due.filter(pk=pk).update(held_until=timezone.now() + HOLD, attempts=F("attempts") + 1):
            _perform(pk)


def review_up_to_date(study: Study) -> Development:
    """The review of the study's first pool, computed in this process. For commands and workers."""
    pool = next(iter(review.pools(study)), None)
    if not pool:
        raise Refusal(f"The study '{study.slug}' has no expert review.")
    pk = request(study, Development.Kind.REVIEW, pool).pk
    while (development := study.developments.get(pk=pk)).pending:
        _perform(pk)
    if development.failure:
        raise Refusal(development.failure)
    return development


def _perform(pk: int) -> None:
    from analysis.scale_building.computing import compute  # Web processes import this module too.

    row = Development.objects.filter(pk=pk)
    if not (development := row.select_related("study").first()):
        return
    outcome = {"basis": basis(development.study), "failure": "", "source_data": "", "document_data": ""}
    try:
        if development.attempts > MOST_ATTEMPTS:
            raise Refusal("The worker stopped each time it tried, perhaps for lack of memory.")
        source, document = compute(development)
        outcome |= {"source_data": source.model_dump_json(), "document_data": document.model_dump_json()}
    except (DatabaseError, InterfaceError):
        raise  # The hold lapses, and the work is taken up again.
    except Refusal as refusal:
        outcome["failure"] = str(refusal)
    except Exception:
        log.exception("%s failed", development)
        outcome["failure"] = "Something went wrong in the analysis. The worker's log has the details."
    # If more was asked meanwhile, or someone withdrew, these results are dropped and the work stays due.
    row.filter(asked=development.asked).update(done=development.asked, finished_at=timezone.now(), **outcome)
    row.update(held_until=None)


@transaction.atomic
def publish(development: Development, definition: schema.Instrument, actor: Any) -> Instrument:
    """Add the instrument to the team's library, as the next version of any with its name."""
    instrument = library.save(development.study.team, definition)
    if Development.objects.filter(pk=development.pk).exclude(published=instrument).update(published=instrument):
        what = f"Published '{instrument.name}', version {instrument.version}, from the {development.kind}."
        AuditEntry.record(development.study, actor, what)
    return instrument


@receiver(erased)
def _forget_ratings(study: Study, **_: Any) -> None:
    """A panel is so small that its figures can tell one expert's ratings."""
    reviews = study.developments.filter(kind=Development.Kind.REVIEW)
    reviews.update(source_data="", document_data="", asked=F("asked") + 1, attempts=0)
