"""Carrying an import through its states, in a worker or in a command."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

from django.core.files.storage import default_storage
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from surveys import jobs
from surveys.importing import batches, storing
from surveys.importing.batches import IMPORT, REMOVAL
from surveys.importing.options import Options
from surveys.importing.plan import Plan
from surveys.models import Study
from surveys.models.imports import ImportBatch
from surveys.refusal import Refusal

State = ImportBatch.State
Progress = Callable[[int, int], None]

KEEP_UNCONFIRMED = timedelta(hours=6)


def plan_for(study: Study, source: Path | bytes, options: Options) -> Plan:
    from surveys.importing.planning import plan_import  # Loads pandas, which a worker with nothing to import is spared.

    return plan_import(study, source, options)


def import_now(study: Study, path: Path, options: Options, actor: Any, progress: Progress | None = None) -> Plan:
    """Import a file in this process, or refuse it and leave the study as it was."""
    for left_behind in study.imports.filter(state__in=[State.STORING, State.UNDOING]):
        jobs.do_if_ready(IMPORT, left_behind)
        jobs.do_if_ready(REMOVAL, left_behind)
    batch = batches.new_batch(study, path.name, actor, options)
    batch.state = State.STORING
    try:
        with transaction.atomic():
            batch.save()
            lease = jobs.take(IMPORT, batch)  # If this process dies, a worker removes what it has staged.
    except IntegrityError:
        raise Refusal(batches.BUSY) from None

    def save(**changes: Any) -> None:
        _save(batch, lease, **changes)
        if progress and "stored" in changes:
            progress(batch.stored, batch.total)

    try:
        with lease.kept(limited=False):
            plan = plan_for(study, path, options)
            if plan.summary.problems:
                raise Refusal(str(plan.summary.problems[0]))
            if plan.size:
                _store(batch, plan, save)
    except jobs.LeaseLost:
        raise Refusal("The import stood still for so long that it was given up. Run it again.") from None
    finally:
        _abandon(batch, "The command was stopped.")
        jobs.finish(lease)
        jobs.do_if_ready(REMOVAL, batch)
        ImportBatch.objects.filter(pk=batch.pk, state=State.FAILED).delete()
    return plan


@transaction.atomic
def _abandon(batch: ImportBatch, why: str) -> None:
    """Go by the database: a transaction that failed may have left the batch in memory ahead of it."""
    if not (stored := ImportBatch.objects.select_for_update().filter(pk=batch.pk).first()):
        return
    if stored.state in (State.READING, State.QUEUED):
        _save(stored, None, state=State.FAILED, error=why)
    elif stored.state == State.STORING:
        _save(stored, None, state=State.UNDOING, error=why)
        jobs.ask(REMOVAL, stored)


@jobs.kind(IMPORT, ImportBatch, lease=timedelta(minutes=2), on_failure=_abandon)
def _read_or_store(batch: ImportBatch, lease: jobs.Lease) -> datetime | None:
    save = partial(_save, batch, lease)
    if batch.state not in (State.READING, State.QUEUED, State.STORING):
        return None
    if not batch.file:
        raise Refusal("The import was interrupted, so nothing was stored. Try again.")
    if batch.state != State.READING:
        try:
            save(state=State.STORING)
        except IntegrityError:  # The constraint refuses a second import into one study. It waits for its turn.
            return timezone.now() + timedelta(seconds=2)
        storing.purge(batch, save)  # What an earlier attempt had staged.
    with batch.file.open("rb") as file:
        plan = plan_for(batch.study, file.read(), Options.parse(batch.options))
    if batch.state == State.READING or plan.summary.problems:
        save(state=State.READY, summary=plan.summary.model_dump(), total=plan.size)
    else:
        _store(batch, plan, save)
    return None


@jobs.kind(REMOVAL, ImportBatch, attempts=None)
def _remove(batch: ImportBatch, lease: jobs.Lease) -> None:
    if batch.state == State.UNDOING:
        storing.purge(batch, partial(_save, batch, lease))
        _save(batch, lease, state=State.FAILED if batch.error else State.UNDONE, extended={}, row_digests=b"")


def _unconfirmed() -> QuerySet[ImportBatch]:
    return ImportBatch.objects.filter(state=State.READY, changed_at__lt=timezone.now() - KEEP_UNCONFIRMED)


@jobs.kind("unconfirmed uploads", every=60, find=_unconfirmed)
def _discard_unconfirmed() -> None:
    for batch in _unconfirmed():
        with suppress(Refusal):
            batches.discard(batch)


def _store(batch: ImportBatch, plan: Plan, save: storing.Save) -> None:
    save(summary=plan.summary.model_dump(), fingerprint=plan.fingerprint, total=plan.size, stored=0)
    storing.extend_design(batch, plan, save)
    storing.stage(batch, plan, save)
    storing.publish(batch, plan, save)


@transaction.atomic
def _save(batch: ImportBatch, lease: jobs.Lease | None, **changes: Any) -> None:
    """Raises `LeaseLost` if the batch was discarded or abandoned, or if another process has taken it over."""
    changes["changed_at"] = timezone.now()
    if changes.get("state") in (State.DONE, State.FAILED, State.UNDOING) and batch.file.name:
        changes["file"] = ""
        transaction.on_commit(partial(default_storage.delete, batch.file.name))
    if not ImportBatch.objects.filter(pk=batch.pk, state=batch.state).update(**changes):
        raise jobs.LeaseLost
    if lease:
        lease.renew()
    vars(batch).update(changes)
