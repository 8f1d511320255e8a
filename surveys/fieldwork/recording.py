"""Storing responses that were collected elsewhere: imported, sent to the API, or simulated."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone

from surveys.fieldwork import careless
from surveys.models import Block, Participant, PendingWork, Response, Status, Study, Trial
from surveys.models.participants import new_code
from surveys.studies.setup import setup_of


@dataclass(frozen=True)
class Entry:
    """One person's answers in one wave, already checked against the study's scales."""

    answers: dict[str, Any]
    participant: str = field(default_factory=new_code)
    wave: int = 1
    group_id: int | None = None
    condition_id: int | None = None
    domain: str = ""
    status: str = Status.COMPLETE
    seconds: float | None = None
    finished_at: datetime | None = None
    blocks: Sequence[Block] = ()
    trials: Sequence[Trial] = ()
    """These two are unsaved."""


@transaction.atomic
def record(study: Study, entries: Sequence[Entry], source: str, **fields: Any) -> list[Response]:
    """Screen and store the entries, with `fields` set on every response. They take no place in allocation."""
    setup, kind, now = setup_of(study), fields.pop("kind", study.main_kind), timezone.now()
    labels = {entry.participant: entry.group_id for entry in entries}
    people = {person.label: person for person in study.participants.filter(label__in=labels)}
    newcomers = [
        Participant(study=study, kind=kind, label=label, group_id=group_id)
        for label, group_id in labels.items()
        if label not in people
    ]
    people |= {person.label: person for person in Participant.objects.bulk_create(newcomers)}
    responses = []
    for entry in entries:
        when = entry.finished_at or now
        values = vars(entry) | {"participant": people[entry.participant], "started_at": when}
        values |= {"system_version_id": setup.version_rated_in(entry.condition_id)} | fields
        del values["blocks"], values["trials"]
        values["finished_at"] = None if entry.status == Status.STARTED else when
        response = Response(study=study, revision_id=study.revision_id, kind=kind, source=source, **values)
        response.loaded_blocks.update({block.position: block for block in entry.blocks})
        careless.judge(response, setup)
        responses.append(response)
    Response.objects.bulk_create(responses)
    for response, entry in zip(responses, entries, strict=True):
        parts: list[Block | Trial] = [*entry.blocks, *entry.trials]
        for part in parts:
            part.response_id = response.pk
    Trial.objects.bulk_create(trial for entry in entries for trial in entry.trials)
    Block.objects.bulk_create(block for response in responses for block in response.loaded_blocks.values())
    PendingWork.objects.create(study=study, response_id=responses[0].pk if len(responses) == 1 else None)
    return responses
