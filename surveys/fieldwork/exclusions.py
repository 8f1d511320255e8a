"""Changes to who is analysed, after the fact: new rules, and a researcher's override. Neither deletes anything."""

import gc
from collections import namedtuple
from dataclasses import make_dataclass
from itertools import groupby, starmap
from operator import attrgetter
from typing import Any

from django.db import transaction

from surveys import jobs
from surveys.fieldwork import allocation, careless
from surveys.models import AuditEntry, Block, PendingWork, Response, Status, Study, bulk, short_transactions
from surveys.models.short_transactions import short_transaction
from surveys.models.studies import flow_of
from surveys.refusal import Refusal
from surveys.studies.setup import setup_of

_CHANGING = (*careless.VERDICT_FIELDS, "holds_place")
_JUDGED_BY = ("status", "answers", "shown", "seconds", "override", "source", "kind", "revision_id")
_PLACED_BY = ("study_id", "wave", "rating", "group_id", "condition_id", "order", "reserved_until")
_READ = ("id", *_CHANGING, *_JUDGED_BY, *_PLACED_BY)
_StoredBlock = namedtuple("_StoredBlock", ["response_id", "position", "levels", "answers", "shown"])
_verdict = attrgetter(*_CHANGING, "id")


class _Stored(make_dataclass("_Values", _READ)):  # type: ignore[misc]
    """Stands in for a `Response` in `careless.judge` and `allocation.settle`. A model is slow to build."""

    blocks: tuple[_StoredBlock, ...] = ()
    is_first = Response.is_first

    def all_blocks(self) -> tuple[_StoredBlock, ...]:
        return self.blocks


def rescreen(study: Study) -> None:
    """Return once every stored response is judged by the study's current rules. Call it before reading verdicts."""
    while jobs.catch_up("rescreening", study):
        pass
    study.refresh_from_db()


@jobs.kind("rescreening", Study, attempts=None)
def _rescreen(study: Study, _lease: jobs.Lease) -> None:
    last = 0
    gc.disable()  # The rows hold no cycles, and searching them for some took a seventh of the time.
    try:
        while last := _rescreen_after(study, last):
            pass
    finally:
        gc.enable()
    PendingWork.objects.create(study=study)


@short_transaction()
def _rescreen_after(study: Study, last: int) -> int:
    batch = _locked_batch(study, last)
    setup = setup_of(Study.objects.only("edition").get(pk=study.pk))
    before = list(map(_verdict, batch))
    for response in batch:
        careless.judge(response, setup)
    allocation.settle(batch, is_capped=setup.is_capped)
    changed = [now for now, earlier in zip(map(_verdict, batch), before, strict=True) if now != earlier]
    bulk.update_values(Response, _CHANGING, changed)
    return batch[-1].id if batch else 0


def _locked_batch(study: Study, last: int) -> list[Any]:
    """Unfinished responses are locked too, so one that is finishing under the old rules is waited for."""
    rows = Response.objects.filter(study=study, pk__gt=last).order_by("pk").select_for_update()
    batch = list(starmap(_Stored, bulk.read_values(rows[: 2 * short_transactions.ROWS], _READ)))
    with_blocks = {}
    for revision_id, responses in groupby(batch, attrgetter("revision_id")):
        flow = flow_of(revision_id)
        for response in responses:
            response.flow = flow
            if flow.has_blocks:
                with_blocks[response.id] = response
    if with_blocks:
        blocks = Block.objects.filter(response__in=with_blocks).exclude(levels={}).order_by("position")
        for block in map(_StoredBlock._make, bulk.read_values(blocks, _StoredBlock._fields)):
            with_blocks[block.response_id].blocks += (block,)
    return batch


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
