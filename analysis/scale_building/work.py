"""Every change to a review or derivation: asking for it, a worker's doing it, and publishing its instrument."""

from typing import Any

from django.db import transaction
from django.db.models import Count, F, Sum
from django.dispatch import receiver
from django.utils import timezone

from analysis.models.development import Development
from analysis.scale_building import review
from surveys import jobs
from surveys.instruments import schema
from surveys.models import AuditEntry, Instrument, Study
from surveys.records import Definition
from surveys.refusal import Refusal
from surveys.signals import erased
from surveys.studies import library


def basis(study: Study, first: int | None = None) -> str:
    """A digest of what a result rests on.

    Changes whenever the wording does, or the set of responses that count, or of the `first` so many.
    """
    rows = study.responses.filter(kind=study.main_kind, wave=1, included=True)
    counted = (rows if first is None else rows.order_by("pk")[:first]).aggregate(n=Count("pk"), ids=Sum("pk"))
    return f"{study.revision_id} {counted['n']} {counted['ids']}"


def _still_stands(development: Development) -> bool:
    """Whether the wording and every response that it rests on are as they were. More may have come since."""
    return development.basis == basis(development.study, first=int(development.basis.split()[1]))


@transaction.atomic
def request(study: Study, kind: str, pool: str, settings: Definition | None = None) -> Development:
    """Have a worker compute it next, with these settings or else the last ones."""
    development, _ = study.developments.get_or_create(kind=kind, pool=pool)
    changes = {"settings": settings.to_data()} if settings else {}
    study.developments.filter(pk=development.pk).update(asked=F("asked") + 1, **changes)
    jobs.ask("scale building", development)
    return study.developments.get(pk=development.pk)


def review_up_to_date(study: Study) -> Development:
    """The review of the study's first pool, computed in this process. For commands and workers."""
    pool = next(iter(review.pools(study)), None)
    if not pool:
        raise Refusal(f"The study '{study.slug}' has no expert review.")
    pk = request(study, Development.Kind.REVIEW, pool).pk
    while (development := study.developments.get(pk=pk)).pending:
        _compute(development)
    if development.failure:
        raise Refusal(development.failure)
    return development


def _store(development: Development, **outcome: str) -> None:
    """If more was asked meanwhile, or someone withdrew, the outcome is dropped and the work stays due."""
    unchanged = Development.objects.filter(pk=development.pk, asked=development.asked)
    unchanged.update(done=development.asked, finished_at=timezone.now(), **outcome)


def _fail(development: Development, why: str) -> None:
    _store(development, basis=basis(development.study), failure=why, source_data="", document_data="")


@jobs.kind("scale building", Development, on_failure=_fail)
def _compute(development: Development, _lease: jobs.Lease | None = None) -> None:
    from analysis.scale_building.computing import compute  # Web processes import this module too.

    if development.pending:
        before = basis(development.study)
        source, document = (each.model_dump_json() for each in compute(development))
        _store(development, basis=before, failure="", source_data=source, document_data=document)


@transaction.atomic
def publish(development: Development, definition: schema.Instrument, settings: Definition, actor: Any) -> Instrument:
    """Add the instrument to the team's library, as the next version of any with its name, and keep the `settings`."""
    if development.kind == Development.Kind.DERIVATION and not _still_stands(development):
        raise Refusal("The wording has changed, or responses that this scale rests on no longer count. Derive again.")
    Development.objects.filter(pk=development.pk, asked=development.asked).update(settings=settings.to_data())
    instrument = library.save(development.study.team, definition)
    if Development.objects.filter(pk=development.pk).exclude(published=instrument).update(published=instrument):
        what = f"Published '{instrument.name}', version {instrument.version}, from the {development.kind}."
        AuditEntry.record(development.study, actor, what)
    return instrument


@receiver(erased)
def _forget_ratings(study: Study, **_: Any) -> None:
    """A panel is so small that its figures can tell one expert's ratings."""
    reviews = study.developments.filter(kind=Development.Kind.REVIEW)
    reviews.update(source_data="", document_data="", asked=F("asked") + 1)
    for development in reviews.order_by("pk"):
        jobs.ask("scale building", development)
