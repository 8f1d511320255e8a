"""Every change to a study's state: create, revise, open, close, duplicate, delete."""

import uuid
from itertools import count
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils.text import slugify

from surveys import jobs
from surveys.definitions.study import StudyDefinition
from surveys.fieldwork import allocation, recruitment
from surveys.models import AuditEntry, Participant, PendingWork, Response, Study, Team, short_transactions
from surveys.models.bulk import delete_rows
from surveys.models.short_transactions import short_transaction
from surveys.refusal import Refusal
from surveys.signals import erased
from surveys.stimuli import collections
from surveys.studies import revisions, storage, uploads


@transaction.atomic
def create(team: Team, definition: StudyDefinition, actor: Any, *, simulated: bool = False) -> Study:
    if Study.objects.filter(slug__iexact=definition.slug).exists():
        raise Refusal(f"The slug '{definition.slug}' is taken. '{free_slug(definition.slug)}' is free.")
    study = storage.store(team, definition, simulated=simulated)
    revise(study, actor, "Created the study.")
    return study


@transaction.atomic
def revise(study: Study, actor: Any, what: str) -> None:
    """Bring everything into line with the study's rows, as saved. Call it in the transaction that edits them.

    Raises `Refusal` if the edit leaves the study inconsistent, or unfit to stay open.
    """
    study.refresh_from_db(from_queryset=Study.objects.select_for_update(no_key=True))
    definition = storage.definition_of(study)
    if study.state == Study.State.OPEN and (faults := obstacles(study.team, definition)):
        raise Refusal(" ".join(faults))
    study.revision = revisions.freeze(study, definition)
    study.edition = uuid.uuid4()
    study.save(update_fields=["revision", "edition"])
    allocation.prepare_tallies(study)
    jobs.ask_if_changed("rescreening", study, {"minutes": definition.minutes, **definition.rules.to_data()})
    jobs.ask_if_changed("rescheduling", study, study.retest)
    PendingWork.objects.create(study=study)
    AuditEntry.record(study, actor, what)


def obstacles(team: Team, definition: StudyDefinition) -> list[str]:
    """Why the study cannot take participants yet."""
    faults = []
    if not definition.consent:
        faults.append("The study needs a consent text.")
    if not definition.questionnaires:
        faults.append("The study needs a questionnaire.")
    limits = {condition.group for condition in definition.conditions if condition.offered}
    if not limits and not all(condition.stimulus.is_empty for condition in definition.conditions):
        faults.append("No condition is offered, so people would rate a stimulus that they have not seen.")
    if limits and None not in limits:
        faults += [
            f"No condition is open to the group '{group.name}'."
            for group in definition.groups
            if group.offered and group.name not in limits
        ]
    return faults + recruitment.obstacles(definition) + collections.obstacles(team, definition)


def open_study(study: Study, actor: Any) -> None:
    _move(study, Study.State.OPEN, actor, "Opened the study.")


def close_study(study: Study, actor: Any) -> None:
    """Nobody new can enter. People who have started can finish, and retests go on."""
    _move(study, Study.State.CLOSED, actor, "Closed the study.")


@transaction.atomic
def _move(study: Study, state: str, actor: Any, what: str) -> None:
    if Study.objects.filter(pk=study.pk).exclude(state=state).update(state=state):
        revise(study, actor, what)


def duplicate(study: Study, actor: Any) -> Study:
    """A draft with the same design and no responses. Codes belong to one study on the platform, so they stay behind."""
    original = storage.definition_of(study)
    changes = {
        "slug": free_slug(study.slug),
        "title": f"{study.title[:193]} (copy)",
        "recruitment": original.recruitment.model_copy(update={"codes": {}, "returns": {}}),
    }
    return create(study.team, original.model_copy(update=changes), actor)


def delete_study(study: Study, actor: Any) -> None:
    """Remove a study with all its answers and files. Only an owner may, after confirming.

    A large one goes in turns. If that is cut short, it is left closed, and can be deleted again.
    """
    what = f"the study '{study.title}' and its {study.responses.count()} responses."
    if study.participants.all()[short_transactions.ROWS :].exists():
        _delete_people_in_turns(study, actor, f"Began to delete {what}")
    with transaction.atomic():
        erased.send(Study, study=study, response_ids=[])
        AuditEntry.record(study, actor, f"Deleted {what}")
        files = uploads.files_of(study.revisions.all())
        _delete_people(study.participants.all())
        study.delete()
        uploads.discard_unused(study.team, files)


def _delete_people_in_turns(study: Study, actor: Any, what: str) -> None:
    with transaction.atomic():
        close_study(study, actor)
        AuditEntry.record(study, actor, what)
    for people in short_transactions.batches(study.participants.all()):
        with short_transaction():
            _delete_people(people)


def _delete_people(people: QuerySet[Participant]) -> None:
    # The lock keeps a worker from giving a response a score while it goes.
    delete_rows(short_transactions.locked(Response.objects.filter(participant__in=people)))
    delete_rows(people)


def free_slug(wish: str) -> str:
    stem = slugify(wish)[:70] or "study"
    taken = {slug.lower() for slug in Study.objects.filter(slug__istartswith=stem).values_list("slug", flat=True)}
    return next(slug for n in count(1) if (slug := stem if n == 1 else f"{stem}-{n}") not in taken)
