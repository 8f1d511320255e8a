"""Writing an import, all or nothing.

Rows go in as `staged`, which nothing shows or counts, in transactions short enough for participants to keep
submitting. One last transaction makes them real. Undoing runs the other way: stage them again, then delete.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import deepcopy
from datetime import datetime
from functools import lru_cache
from typing import Any, TypeVar
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from surveys import columns, jobs
from surveys.definitions.steps import all_steps
from surveys.definitions.when import GROUP
from surveys.fieldwork import careless
from surveys.importing.plan import AS_EXPORTED, Plan, Row
from surveys.models import AuditEntry, Block, Kind, Participant, PendingWork, Response, Status, Study, Trial
from surveys.models.bulk import delete_rows, prepare_insert
from surveys.models.imports import DIGEST_BYTES, ImportBatch
from surveys.models.participants import new_code
from surveys.models.short_transactions import short_transaction
from surveys.models.studies import flow_of
from surveys.models.teams import new_key
from surveys.refusal import Refusal
from surveys.sentences import counted
from surveys.signals import erased
from surveys.studies import lifecycle
from surveys.studies.revisions import fields_in
from surveys.studies.setup import Setup, setup_of
from surveys.tables.words import folded, quoted

TRANSACTION_ROWS = 2_000
Save = Callable[..., None]
"""Updates the batch's fields, or raises if another process has taken it over. Every transaction here calls it."""
T = TypeVar("T")


def _chunks(entries: Sequence[T]) -> Iterator[Sequence[T]]:
    return (entries[start : start + TRANSACTION_ROWS] for start in range(0, len(entries), TRANSACTION_ROWS))


@transaction.atomic
def extend_design(batch: ImportBatch, plan: Plan, save: Save) -> None:
    """Give the study the groups, conditions, variables and questions that the file brings."""
    if not (plan.new_groups or plan.new_conditions or plan.redesign or plan.new_questions):
        return
    study = batch.study
    edit = lifecycle.begin_edit(study)
    if any(edit.data.get(key) != value for key, value in plan.redesign.get("before", {}).items()):
        raise Refusal("The study's design changed during the import. Import the file again.")
    _replace_keys(edit.data, plan.redesign.get("after", {}))
    add_questions(edit.data, plan.new_questions, plan.questions_within)
    added: dict[str, dict[str, Any]] = {
        "groups": {name: {} for name in plan.new_groups},
        "conditions": plan.new_conditions,
    }
    for kind, entries in added.items():
        edit.data.setdefault(kind, []).extend(
            {"name": name, "offered": False, **about} for name, about in entries.items()
        )
    lifecycle.revise(study, edit, batch.who, f"Added to the design what {quoted(batch.name)} needs.")
    rows = {kind: getattr(study, kind).filter(name__in=entries) for kind, entries in added.items()}
    ids = {kind: [row.pk for row in own] for kind, own in rows.items()}
    save(added_to_design=ids | plan.redesign | {"questions": [question["id"] for question in plan.new_questions]})


def add_questions(data: dict[str, Any], questions: list[dict[str, Any]], within: set[str]) -> None:
    """Add questions on a last page that nobody is shown. Those in `within` go on one inside the first repeat."""
    repeat = next((step for step in data["steps"] if step.get("repeat")), data)
    for holder, inside in ((repeat, True), (data, False)):
        if own := [question for question in questions if (question["id"] in within) == inside]:
            holder["steps"].append({"ask": {"questions": own}})


def _replace_keys(data: dict[str, Any], keys: dict[str, Any]) -> None:
    for key, value in keys.items():
        data[key] = deepcopy(value)
        if value is None:
            del data[key]


def stage(batch: ImportBatch, plan: Plan, save: Save) -> None:
    study, now = batch.study, timezone.now()
    setup = setup_of(study)
    groups = {folded(group.name): pk for pk, group in setup.groups.items()}
    conditions = {folded(condition.name): pk for pk, condition in setup.conditions.items()}
    person = Participant(study=study, kind=Kind.STAGED)
    response = Response(
        study=study, kind=Kind.STAGED, source=Response.Source.IMPORT, batch=batch, revision_id=study.revision_id
    )
    people: dict[str, int] = {}
    for done, rows in enumerate(_chunks(plan.rows)):
        for row in rows:
            row.label = row.label or new_code()
            row.fields["group_id"] = groups[folded(row.group)] if row.group else None
            row.fields["condition_id"] = conditions[folded(row.condition)] if row.condition else None
            rated = row.fields.get("system_version_id") or setup.version_rated_in(row.fields["condition_id"])
            row.fields["system_version_id"] = rated
        newcomers = {row.label: row for row in rows if not row.participant_id and row.label not in people}
        insert = prepare_insert(person, [_participant(row) for row in newcomers.values()])
        with transaction.atomic():
            save()
            insert()
        people.update(study.participants.filter(label__in=newcomers).values_list("label", "pk"))
        values = [_judged(response, setup, row, row.participant_id or people[row.label], now) for row in rows]
        insert = prepare_insert(response, values)
        with transaction.atomic():
            save(stored=done * TRANSACTION_ROWS + len(rows))
            insert()
        if any(row.blocks or row.trials for row in rows):
            _stage_parts(batch, rows, [own["participant_id"] for own in values], save)


def _stage_parts(batch: ImportBatch, rows: Sequence[Row], people: list[int], save: Save) -> None:
    staged = batch.responses.filter(participant__in=people).values_list("participant_id", "wave", "pk")
    ids = {(person, wave): {"response_id": pk} for person, wave, pk in staged}
    owned = [(ids[person, row.fields["wave"]], row) for row, person in zip(rows, people, strict=True)]
    blocks = [owner | block for owner, row in owned for block in _blocks(row)]
    trials = [owner | trial for owner, row in owned for trial in row.trials]
    for template, parts in ((Block(), blocks), (Trial(), trials)):
        for chunk in _chunks(parts):
            insert = prepare_insert(template, chunk)
            with transaction.atomic():
                save()
                insert()


def _blocks(row: Row, after: int = 0) -> list[dict[str, Any]]:
    numbered = enumerate(row.blocks.items(), after + 1)
    return [{"position": at, "levels": dict(levels), "answers": answers} for at, (levels, answers) in numbered]


def _participant(row: Row) -> dict[str, Any]:
    identity = {"label": row.label, "platform_id": row.platform_id, "group_id": row.fields["group_id"]}
    return identity | {"key": new_key(), "secret": new_key()}


def _judged(response: Response, setup: Setup, row: Row, participant_id: int, now: datetime) -> dict[str, Any]:
    """The row's values with its verdict. One response stands in for every row, as making a model each is slow."""
    values = row.fields | {"participant_id": participant_id}
    values["finished_at"] = None if values["status"] == Status.STARTED else values.get("finished_at") or now
    values["started_at"] = values.get("started_at") or values["finished_at"] or now
    vars(response).update(values, loaded_blocks={own["position"]: Block(**own) for own in _blocks(row)})
    careless.judge(response, setup)
    if row.included not in (None, response.included) and response.status == Status.COMPLETE:
        # This study's rules differ from those of the study that was exported, whose verdict stands.
        decision = Response.Override.INCLUDE if row.included else Response.Override.EXCLUDE
        values |= {"override": decision.value, "override_note": AS_EXPORTED}
        response.override = decision
        careless.judge(response, setup)
    return values | {name: getattr(response, name) for name in careless.VERDICT_FIELDS}


@transaction.atomic
def publish(batch: ImportBatch, plan: Plan, save: Save) -> None:
    study = Study.objects.select_for_update(no_key=True).get(pk=batch.study_id)
    if study.edition != batch.study.edition:  # The staged rows may have been judged by earlier rules.
        jobs.ask("rescreening", study)
    extended = {
        str(response.pk): _extend(response, plan.extensions[response.pk], setup_of(study))
        for response in Response.objects.filter(pk__in=plan.extensions).order_by("pk").select_for_update()
    }
    digests = b"".join(row.digest.to_bytes(DIGEST_BYTES) for row in plan.rows if row.digest)
    save(state=ImportBatch.State.DONE, stored=plan.size, extended=extended, row_digests=digests)
    batch.responses.update(kind=study.main_kind)
    staged = study.participants.filter(kind=Kind.STAGED)
    entered = study.participants.filter(kind=study.main_kind, platform_id=OuterRef("platform_id"))
    if clash := staged.exclude(platform_id="").filter(Exists(entered.exclude(platform_id=""))).first():
        raise Refusal(f"{quoted(clash.platform_id)} took part during the import. Import the file again.")
    staged.update(kind=study.main_kind)
    _outdate(study, extended)
    AuditEntry.record(study, batch.who, f"Imported {counted(plan.size, 'response')} from {quoted(batch.name)}.")


def _extend(response: Response, row: Row, setup: Setup) -> dict[str, Any]:
    """Add the row's further answers, and return what undoing that needs."""
    if response.status == Status.WITHDRAWN:
        raise Refusal(f"Participant {quoted(row.label)} withdrew during the import. Import the file again.")
    before: dict[str, Any] = {
        "answered": sorted(row.fields["answers"].keys() - response.answers.keys()),
        "status": response.status,
    }
    response.answers = row.fields["answers"] | response.answers
    # The new answers were read by the current revision, which a later edit must not take from under them.
    current = setup.study.revision_id
    if current and current != response.revision_id and _asked(response.revision_id) <= _asked(current):
        before["revision"], response.revision_id = {str(current): str(response.revision_id)}, current
    _check_all_is_asked(response, row)
    if row.blocks:
        before["last_block"] = max(response.blocks.values_list("position", flat=True), default=0)
        Block.objects.bulk_create(Block(response=response, **own) for own in _blocks(row, before["last_block"]))
    if row.trials:
        before["without_trials"] = True
        Trial.objects.bulk_create(Trial(response=response, **own) for own in row.trials)
    if response.status == Status.STARTED and row.fields["status"] == Status.COMPLETE:
        response.status, response.finished_at = Status.COMPLETE, timezone.now()
        before["seconds"], response.seconds = response.seconds, row.fields["seconds"]
    careless.judge(response, setup)
    response.save()
    return before


def _check_all_is_asked(response: Response, row: Row) -> None:
    """Results and exports read a response through its one revision, so an answer outside that could be lost."""
    added = {*row.fields["answers"], *(key for answers in row.blocks.values() for key in answers)}
    if added - fields_in(response.revision_id).keys() or (row.trials and not response.flow.trials):
        raise Refusal(
            f"The file adds answers for participant {quoted(row.label)}, but the study's design has changed since "
            "their first were imported. Undo the earlier import, then import both files."
        )


@lru_cache(maxsize=64)
def _asked(revision_id: UUID) -> frozenset[str]:
    """All that gives a revision's answers and decisions their meaning."""
    flow = flow_of(revision_id)
    own = (part for page in flow.asks.values() for part in (page.instrument, *page.checks, *page.questions) if part)
    return frozenset(json.dumps(part.to_data(), sort_keys=True) for part in (*own, *flow.trials.values()))


def withdraw(batch: ImportBatch) -> None:
    """Hide a published batch, in the caller's transaction."""
    study = Study.objects.select_for_update(no_key=True).get(pk=batch.study_id)
    extended = Response.objects.filter(pk__in=batch.extended).exclude(status=Status.WITHDRAWN)
    for response in extended.order_by("pk").select_for_update():
        before = batch.extended[str(response.pk)]
        response.answers = {key: answer for key, answer in response.answers.items() if key not in before["answered"]}
        # Unless a later import has moved it on, or a draft has dropped the revision that it came from.
        if earlier := before.get("revision", {}).get(str(response.revision_id)):
            response.revision = study.revisions.filter(pk=earlier).first() or response.revision
        if "last_block" in before:
            response.blocks.filter(position__gt=before["last_block"]).delete()
        if "without_trials" in before:
            response.trials.all().delete()
        if before["status"] == Status.STARTED:
            response.status, response.finished_at = Status.STARTED, None
            response.seconds = before.get("seconds", response.seconds)
        careless.judge(response, setup_of(study))
        response.save()
    batch.responses.update(kind=Kind.STAGED)
    others = Response.objects.filter(participant=OuterRef("pk")).exclude(kind=Kind.STAGED)
    Participant.objects.filter(~Exists(others), pk__in=batch.responses.values("participant")).update(kind=Kind.STAGED)
    erased.send(Study, study=study, response_ids=[])
    _outdate(study, batch.extended)


def _outdate(study: Study, extended: Iterable[str]) -> None:
    """A pass over the whole study skips the responses that have a score, so those whose answers changed are named."""
    PendingWork.objects.bulk_create(PendingWork(study=study, response_id=pk) for pk in [None, *map(int, extended)])


def purge(batch: ImportBatch, save: Save) -> None:
    """Delete what the batch has staged. Only one batch of a study stages at a time."""
    staged: list[QuerySet[Any]] = [batch.responses.all(), batch.study.participants.filter(kind=Kind.STAGED)]
    for rows in staged:
        for chunk in _chunks(list(rows.order_by("pk").values_list("pk", flat=True))):
            with short_transaction():
                save()
                delete_rows(rows.filter(pk__range=(chunk[0], chunk[-1])))
    if batch.added_to_design:
        _restore_design(batch, save)


@transaction.atomic
def _restore_design(batch: ImportBatch, save: Save) -> None:
    """Remove what the batch added to the design, unless something has come to depend on them."""
    study, added = batch.study, batch.added_to_design
    save(added_to_design={})
    edit, setup = lifecycle.begin_edit(study), setup_of(study)
    flow, what = setup.flow, f"Removed from the design what {quoted(batch.name)} had added."
    _remove_unanswered(study, edit.data, added.get("questions", []))
    unchanged = all(edit.data.get(key) == value for key, value in added.get("after", {}).items())
    if unchanged and not study.responses.exclude(kind=Kind.PILOT).exists():
        _replace_keys(edit.data, added.get("before", {}))
    whens = [leaf.step.when for leaf in flow.leaves] + [step.when for step in flow.steps]
    whens += [question.when for question in flow.questions]
    kinds: list[tuple[str, dict[str, int], list[Any]]] = [
        (columns.CONDITION, flow.condition_ids, [study.responses]),
        (GROUP, flow.group_ids, [study.responses, study.participants]),
    ]
    for key, ids, users in kinds:
        used = {pk for user in users for pk in user.values_list(key, flat=True).order_by().distinct()}
        named = {name for when in whens if key in when for name in when[key].options}
        named |= {each.get(key) for each in edit.data.get("conditions", ())}
        unused = {name for name, pk in ids.items() if pk in set(added[f"{key}s"]) - used} - named
        edit.data[f"{key}s"] = [
            each for each in edit.data.get(f"{key}s", ()) if each["name"] not in unused or each.get("offered", True)
        ]
    lifecycle.revise(study, edit, batch.who, what)


def _remove_unanswered(study: Study, data: dict[str, Any], ids: list[str]) -> None:
    """A later import may have answered a question that this one added."""
    holders = (study.responses, Block.objects.filter(response__study=study))
    unused = {key for key in ids if not any(rows.filter(answers__has_key=key).exists() for rows in holders)}
    for step in all_steps(data.get("steps")) if unused else ():
        if questions := step.get("ask", {}).get("questions"):
            step["ask"]["questions"] = [
                each for each in questions if each["id"] not in unused or each.get("offered", True)
            ]
    for holder in (data, *all_steps(data.get("steps"))) if unused else ():
        if "steps" in holder:
            holder["steps"] = [step for step in holder["steps"] if step.get("ask") != {"questions": []}]
