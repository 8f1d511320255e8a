"""Every change to a study's state: create, revise, open, close, duplicate, delete."""

import uuid
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.text import slugify

from surveys import columns, jobs
from surveys.definitions import markdown, platforms, renaming
from surveys.definitions.renaming import Renamed
from surveys.definitions.study import StudyDefinition
from surveys.definitions.translation import carried_over
from surveys.models import (
    AuditEntry,
    DeletedStudy,
    Participant,
    PendingWork,
    Response,
    Simulation,
    Study,
    Team,
    short_transactions,
)
from surveys.models.bulk import delete_rows
from surveys.models.interaction import Collection
from surveys.models.participants import REPEATED
from surveys.models.short_transactions import short_transaction
from surveys.models.teams import DELETING
from surveys.refusal import Refusal
from surveys.signals import erased
from surveys.studies import case_tables, revisions, storage, uploads, withdrawn_keys


@transaction.atomic
def create(team: Team, definition: StudyDefinition, actor: Any, *, simulated: bool = False) -> Study:
    _check_slug(definition.slug, Study.objects.all())
    markdown.check(set(markdown.texts_in(definition.to_data())))
    study = Study.objects.create(team=team, slug=definition.slug, simulated=simulated)
    _store(study, definition, actor, "Created the study.", {}, True)
    return study


@dataclass
class Edit:
    """A change to a study, in the making. Change `data`, and say here what the data alone cannot tell."""

    data: dict[str, Any]
    """As `StudyDefinition.to_data` gives it."""
    renamed: dict[str, dict[str, str]] = field(default_factory=dict)
    """Under "groups" and "conditions": each new name by the old one."""
    confirmed: dict[str, list[str]] = field(default_factory=dict)
    """By language: the keys of outdated translations that have been checked."""
    same_meaning: bool | None = None
    """Whether what is reworded keeps its meaning. If that matters and is not said, `revise` asks."""


def begin_edit(study: Study) -> Edit:
    """Lock the study and read it. Call `revise` in the same transaction."""
    study.refresh_from_db(from_queryset=Study.objects.select_for_update(no_key=True))
    return Edit(storage.definition_of(study).to_data())


@transaction.atomic
def revise(study: Study, edit: Edit, actor: Any, what: str) -> None:
    """Store an edit. Raises `Refusal` if it contradicts itself or stored answers, or an open study could not run."""
    before, data = storage.definition_of(study), deepcopy(edit.data)
    renaming.follow(data, edit.renamed)
    definition = StudyDefinition.parse(data)
    definition = StudyDefinition.parse(definition.to_data() | carried_over(before, definition, edit.confirmed))
    if definition.slug != study.slug:
        if study.state != Study.State.DRAFT:
            raise Refusal("The name in the link is fixed once the study has opened.")
        _check_slug(definition.slug, Study.objects.exclude(pk=study.pk))
    markdown.check(set(markdown.texts_in(definition.to_data())) - set(markdown.texts_in(before.to_data())))
    shown_before = uploads.files_of(study.revisions.only("pk"))
    old_faults = obstacles(study.team, before) if study.state == Study.State.OPEN else []
    _store(study, definition, actor, what, edit.renamed, edit.same_meaning, old_faults)
    if replaced := shown_before - uploads.files_of(study.revisions.only("pk")):
        uploads.discard_unused(study.team, replaced)


@transaction.atomic
def change(study: Study, actor: Any, what: str, **keys: Any) -> None:
    """Replace some keys of the study's document."""
    revise(study, Edit(begin_edit(study).data | keys), actor, what)


def _check_slug(slug: str, others: QuerySet[Study]) -> None:
    if others.filter(slug__iexact=slug).exists():
        raise Refusal(f"The slug '{slug}' is taken. '{free_slug(slug)}' is free.")


def _store(
    study: Study,
    definition: StudyDefinition,
    actor: Any,
    what: str,
    renamed: Renamed,
    same_meaning: bool | None,
    old_faults: Sequence[str] = (),
) -> None:
    """An earlier version may have opened the study with `old_faults`. They block no edit."""
    definition = case_tables.with_counts(definition)
    if definition.retest.waves > 1 and study.responses.filter(REPEATED).exists():
        raise Refusal("People have rated again in this study, so it cannot have a retest. Duplicate it for that.")
    storage.write(study, definition, renamed)
    if study.state == Study.State.OPEN:
        _refuse([fault for fault in obstacles(study.team, definition) if fault not in old_faults])
    study.revision = revisions.freeze(study, definition, same_meaning)
    study.edition = uuid.uuid4()
    study.save()
    storage.prepare_tallies(study, definition.orders)
    jobs.ask_if_changed("rescreening", study, {"minutes": definition.minutes, **definition.rules.to_data()})
    jobs.ask_if_changed("rescheduling", study, definition.retest.to_data())
    PendingWork.objects.create(study=study)
    AuditEntry.record(study, actor, what)
    uploads.keep(definition.files)


def _refuse(faults: list[str]) -> None:
    if faults:
        raise Refusal(" ".join(faults))


def obstacles(team: Team, definition: StudyDefinition) -> list[str]:
    """Why the study cannot take participants yet."""
    faults = []
    if not definition.consent:
        faults.append("The study needs a consent text.")
    if not definition.asks_something:
        faults.append("The study needs a questionnaire, or decision trials.")
    if definition.time_limit_minutes and definition.time_limit_minutes < (definition.minutes or 0):
        faults.append("The time limit is shorter than the expected duration, so most people would run out of time.")
    faults += [
        f"A stimulus still says “{mark}” Upload the file to that step, and delete the line."
        for mark in map(uploads.TO_ADD.format, uploads.MAX_MEGABYTES)
        if any(mark in stimulus.text for stimulus in definition.stimuli)
    ]
    faults += case_tables.misfits(definition)
    limits = {condition.group for condition in definition.conditions if condition.offered}
    by_condition = {columns.CONDITION, *definition.between_levels(None)}
    if not limits and any(leaf.step.show and leaf.step.when.keys() & by_condition for leaf in definition.leaves):
        faults.append("No condition is offered, so people would rate a stimulus that they have not seen.")
    if limits and None not in limits:
        faults += [
            f"No condition is open to the group '{group.name}'."
            for group in definition.groups
            if group.offered and group.name not in limits
        ]
    repeated = {name for step in definition.steps if step.steps for name in step.repeat}
    faults += [
        f"Nothing is repeated under the levels of '{variable.name}'."
        for variable in definition.variables
        if variable.within and variable.name not in repeated
    ]
    if definition.recruitment.platform == "prolific" and any(page.recall for page in definition.asks.values()):
        faults.append("Prolific forbids a quiz that is a recall test. Give it two tries, with the stimulus to read.")
    known = Collection.names_for(team) if definition.collections else []
    faults += [
        f"There is no search collection '{name}'. Upload it first, or choose from {', '.join(known)}."
        for name in sorted(definition.collections - set(known))
    ]
    return faults + platforms.obstacles(definition.recruitment)


def open_study(study: Study, actor: Any) -> None:
    _move(study, Study.State.OPEN, actor, "Opened the study.")


def close_study(study: Study, actor: Any) -> None:
    """Admit nobody new. People who have started can finish, and retests go on."""
    _move(study, Study.State.CLOSED, actor, "Closed the study.")


@transaction.atomic
def _move(study: Study, state: str, actor: Any, what: str) -> None:
    if Study.objects.filter(pk=study.pk).exclude(state=state).update(state=state):
        edit = begin_edit(study)
        if state == Study.State.OPEN:
            if jobs.state_of("purge", study).due_at:
                raise Refusal("The study's ids are still being purged. Open it once that is done.")
            _refuse(obstacles(study.team, storage.definition_of(study)))
        revise(study, edit, actor, what)


def duplicate(study: Study, actor: Any) -> Study:
    """A draft with the same design and no responses. Codes belong to one study on the platform, so they stay behind."""
    original = storage.definition_of(study)
    changes = {
        "slug": free_slug(study.slug),
        "title": f"{study.title[:193]} (copy)",
        "internal_name": original.internal_name and f"{original.internal_name[:193]} (copy)",
        "recruitment": original.recruitment.model_copy(update={"codes": {}, "returns": {}}),
    }
    return create(study.team, original.model_copy(update=changes), actor)


@transaction.atomic
def delete_study(study: Study, actor: Any) -> bool:
    """Remove a study with all its answers and files. Only an owner may, after confirming. Returns whether it is done.

    Nobody can reach it from now on, and its slug is free. A job removes the rows of a large one.
    """
    withdrawn_keys.remember(study.responses.all())
    hidden = {"state": DELETING, "slug": f"deleting-{uuid.uuid4()}", "edition": uuid.uuid4()}
    if Study.objects.filter(pk=study.pk).update(**hidden):
        AuditEntry.record(
            study, actor, f"Deleted the study '{study.title}' and its {study.responses.count()} responses."
        )
        Simulation.objects.filter(Q(study=study) | Q(original=study)).update(original=None)
        if short_transactions.are_few(study.participants.all()):
            _remove(study)
        else:
            jobs.ask("deletion", DeletedStudy.objects.get(pk=study.pk))
    return not DeletedStudy.objects.filter(pk=study.pk).exists()


@jobs.kind("deletion", DeletedStudy, attempts=None)
def _remove_in_turns(study: Study, lease: jobs.Lease) -> None:
    for people in short_transactions.batches(study.participants.all(), partial(lease.report, "Deleting responses")):
        with short_transaction():
            _delete_people(people)
    _remove(study)


@transaction.atomic
def _remove(study: Study) -> None:
    erased.send(Study, study=study, response_ids=[])
    files = uploads.files_of(study.revisions.all())
    _delete_people(study.participants.all())
    study.delete()
    uploads.discard_unused(study.team, files)


def _delete_people(people: QuerySet[Participant]) -> None:
    # The lock keeps a worker from giving a response a score while it goes.
    delete_rows(short_transactions.locked(Response.objects.filter(participant__in=people)))
    delete_rows(people)


def free_slug(wish: str) -> str:
    stem = slugify(wish)[:70] or "study"
    taken = {slug.lower() for slug in Study.objects.filter(slug__istartswith=stem).values_list("slug", flat=True)}
    return next(slug for n in count(1) if (slug := stem if n == 1 else f"{stem}-{n}") not in taken)
