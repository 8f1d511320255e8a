"""Changes to who is analysed, after the fact: new rules, and a researcher's override. Neither deletes anything."""

from typing import Any

from django.db import transaction
from django.db.models import prefetch_related_objects

from surveys import jobs
from surveys.fieldwork import allocation, careless
from surveys.models import AuditEntry, PendingWork, Response, Status, Study, prepared, short_transactions
from surveys.models.short_transactions import short_transaction
from surveys.refusal import Refusal
from surveys.studies.setup import setup_of

_CHANGING = (*careless.VERDICT_FIELDS, "holds_place")


def rescreen(study: Study) -> None:
    """Return once every stored response is judged by the study's current rules. Call it before reading verdicts."""
    while jobs.catch_up("rescreening", study):
        pass
    study.refresh_from_db()


@jobs.kind("rescreening", Study, attempts=None)
def _rescreen(study: Study, _lease: jobs.Lease) -> None:
    last = 0
    while last := _rescreen_after(study, last):
        pass
    PendingWork.objects.create(study=study)


@short_transaction()
def _rescreen_after(study: Study, last: int) -> int:
    # Unfinished responses are locked too, so one that is finishing under the old rules is waited for.
    batch = list(
        Response.objects.filter(study=study, pk__gt=last).order_by("pk").select_for_update()[: short_transactions.ROWS]
    )
    setup = setup_of(Study.objects.only("edition").get(pk=study.pk))
    prefetch_related_objects([response for response in batch if response.flow.has_blocks], "blocks")
    before = [_verdict(response) for response in batch]
    for response in batch:
        careless.judge(response, setup)
    allocation.settle(batch, is_capped=setup.is_capped)
    for response, earlier in zip(batch, before, strict=True):
        if _verdict(response) != earlier:
            prepared.update(response, _CHANGING)
    return batch[-1].pk if batch else 0


def _verdict(response: Response) -> list[Any]:
    return [getattr(response, name) for name in _CHANGING]


@transaction.atomic
def override(response: Response, decision: str, note: str, actor: Any) -> None:
    """`include` or `exclude` a response whatever the rules say, or with "" hand it back to them."""
    response.refresh_from_db(from_queryset=Response.objects.select_for_update())
    if response.status != Status.COMPLETE:
        raise Refusal("Only a complete response can be included or excluded.")
    if decision and not note.strip():
        raise Refusal("Give your reason in a note, so that the decision can be defended later.")
    response.override, response.override_note = decision, note.strip() if decision else ""
    setup = setup_of(response.study)
    careless.judge(response, setup)
    allocation.settle([response], is_capped=setup.is_capped)
    response.save(update_fields=[*_CHANGING, "override", "override_note"])
    PendingWork.objects.create(study=response.study, response_id=response.pk)
    # The note may quote answers, so it stays on the response, where erasure reaches it.
    verb = {"include": "Included", "exclude": "Excluded", "": "Removed the override of"}[decision]
    AuditEntry.record(response.study, actor, f"{verb} {response}.")
