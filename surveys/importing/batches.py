"""What a person does to an import: upload, correct, confirm, discard, undo. A worker does the rest.

Nothing here loads pandas, so web processes can call it.
"""

from pathlib import PurePath
from typing import Any

from django.core.files import File
from django.db import IntegrityError, transaction
from django.utils import timezone

from surveys import columns, jobs
from surveys.importing import storing
from surveys.importing.options import Options
from surveys.importing.summary import Summary
from surveys.instruments.schema import Instrument
from surveys.models import AuditEntry, Study, Team
from surveys.models.imports import ImportBatch, SavedMapping
from surveys.refusal import Refusal
from surveys.sentences import counted
from surveys.tables import limits
from surveys.tables.words import one_line, quoted

State = ImportBatch.State
IMPORT, REMOVAL = "import", "import removal"
MAX_WAITING = 10
BUSY = "Another import into this study is running or being undone. Try again when it has finished."


def instruments_of(study: Study) -> tuple[list[Instrument], bool]:
    """What a file for this study answers, and whether its cells are experts' ratings of those items."""
    flow = study.revision.flow if study.revision else None
    pages = list(flow.asks.values()) if flow else []
    if scored := list({page.scored.name: page.scored for page in pages if page.scored}.values()):
        return scored, False
    if reviewed := list({page.instrument.name: page.instrument for page in pages if page.instrument}.values()):
        return reviewed, True
    if flow and flow.trials:
        return [], False
    raise Refusal("This study has no instrument to match a file's columns to. Add a questionnaire first.")


def new_batch(study: Study, name: str, actor: Any, options: Options) -> ImportBatch:
    instruments_of(study)
    who = str(getattr(actor, "email", "") or actor)[:254]
    return ImportBatch(study=study, name=one_line(PurePath(name).name)[:255], who=who, options=options.to_data())


def upload(
    study: Study, file: File, actor: Any, options: Options | None = None, *, confirmed: bool = False
) -> ImportBatch:
    """Hand a file to the workers. Unless it is `confirmed`, they only read it and store a summary to confirm.

    A confirmed file that needs a decision stops in the same place: `ready`, with `summary["problems"]`.
    """
    limits.check_size(file.size)
    if study.imports.exclude(file="").count() >= MAX_WAITING:
        raise Refusal(f"{MAX_WAITING} files are already waiting in this study. Import or discard them first.")
    batch = new_batch(study, file.name or "Upload", actor, options or Options())
    batch.state = State.QUEUED if confirmed else State.READING
    batch.file.save("upload", file, save=False)
    with transaction.atomic():
        batch.save()
        jobs.ask(IMPORT, batch)
    return batch


def correct(batch: ImportBatch, options: Options) -> None:
    _leave_ready(batch, state=State.READING, options=options.to_data())


def confirm(batch: ImportBatch) -> None:
    if problems := Summary.model_validate(batch.summary).problems:
        raise Refusal(problems[0].cause)
    _leave_ready(batch, state=State.QUEUED)


@transaction.atomic
def _leave_ready(batch: ImportBatch, **changes: Any) -> None:
    """A second click, or a colleague's, finds the batch changed and does nothing."""
    unchanged = ImportBatch.objects.filter(pk=batch.pk, state=State.READY, changed_at=batch.changed_at)
    if unchanged.update(changed_at=timezone.now(), **changes):
        jobs.ask(IMPORT, batch)
    batch.refresh_from_db()


@transaction.atomic
def discard(batch: ImportBatch) -> None:
    """Forget a file from which nothing has been stored."""
    waiting = [State.READING, State.READY, State.QUEUED, State.FAILED]
    if not (locked := ImportBatch.objects.select_for_update().filter(pk=batch.pk, state__in=waiting).first()):
        raise Refusal("This file has been imported, or is being imported. Undo the import to remove its responses.")
    locked.delete()


@transaction.atomic
def undo(batch: ImportBatch, actor: Any) -> None:
    """Take the batch's responses out of the study at once. A worker then deletes them."""
    try:
        with transaction.atomic():
            done = ImportBatch.objects.filter(pk=batch.pk, state=State.DONE)
            started = done.update(state=State.UNDOING, changed_at=timezone.now())
    except IntegrityError:
        raise Refusal(BUSY) from None
    batch.refresh_from_db()
    if not started:
        return
    for later in batch.study.imports.filter(pk__gt=batch.pk, state=State.DONE).exclude(extended={}):
        if batch.responses.filter(pk__in=later.extended).exists() or later.extended.keys() & batch.extended.keys():
            raise Refusal(f"{quoted(later.name)} added answers to this import's responses. Undo that one first.")
    storing.withdraw(batch)
    jobs.ask(REMOVAL, batch)
    what = f"Undid the import of {quoted(batch.name)}: {counted(batch.total, 'response')}."
    AuditEntry.record(batch.study, actor, what)


def save_mapping(study: Study, name: str, options: Options, *, replace: bool = False) -> None:
    """Keep the options for the team's next file. The sheet and wave belong to one file, so they stay behind."""
    kept = options.model_copy(update={"sheet": None, "as_wave": None}).to_data()
    with transaction.atomic():
        Team.objects.select_for_update(no_key=True).get(pk=study.team_id)
        earlier = SavedMapping.objects.filter(team_id=study.team_id, name__iexact=name)
        if not replace and any(each.options != kept for each in earlier):
            raise Refusal(f"The team already has a mapping {quoted(name)}. Give this one another name, or replace it.")
        earlier.delete()
        SavedMapping.objects.create(team_id=study.team_id, name=name, options=kept)


def saved_options(study: Study, name: str) -> Options:
    """A saved mapping, less what it says of other studies' instruments."""
    mappings = SavedMapping.objects.filter(team_id=study.team_id)
    if not (mapping := mappings.filter(name=name).first()):
        known = ", ".join(quoted(each.name) for each in mappings) or "none"
        raise Refusal(f"This team has no saved mapping {quoted(name)}. It has {known}.")
    options = Options.parse(mapping.options)
    names = {name for each in instruments_of(study)[0] for name in (each.name, *each.item_ids)}
    if study.revision:
        names |= {*study.revision.flow.within_of, *study.revision.flow.levels, columns.LANGUAGE, columns.VERSION}
    tables = {kind: {k: v for k, v in getattr(options, kind).items() if k in names} for kind in ("items", "ranges")}
    lists = {kind: tuple(filter(names.__contains__, getattr(options, kind))) for kind in ("reverse", "as_is")}
    return options.model_copy(update=tables | lists)
