"""Pilot responses, which need not keep a condition or a group in a study."""

from typing import Any

from django.db.models import Q, QuerySet

from surveys.models import AuditEntry, Kind, Participant, Response, Study
from surveys.models.bulk import delete_rows
from surveys.models.short_transactions import locked
from surveys.sentences import counted
from surveys.studies import storage
from surveys.studies.lifecycle import Edit


def in_the_way(study: Study, edit: Edit) -> QuerySet[Response]:
    """The responses in the conditions and groups that the edit removes, if all of them are pilots."""
    removed = Q(pk__in=[])
    for key, field in (("conditions", "condition"), ("groups", "group")):
        wanted, renamed = {entry["name"] for entry in edit.data.get(key, ())}, edit.renamed.get(key, {})
        rows = [row for row in getattr(study, key).all() if storage.name_after(row.name, renamed) not in wanted]
        removed |= Q(**{f"{field}__in": rows})
    responses = study.responses.filter(removed)
    return responses.none() if responses.exclude(kind=Kind.PILOT).exists() else responses


def discard(study: Study, responses: QuerySet[Response], actor: Any) -> None:
    """Delete these pilot responses and their participants, in the edit's transaction, which removes their tallies."""
    AuditEntry.record(study, actor, f"Deleted {counted(responses.count(), 'pilot response')}.")
    people = Participant.objects.filter(pk__in=list(responses.values_list("participant_id", flat=True)))
    delete_rows(locked(Response.objects.filter(participant__in=people)))
    delete_rows(people)
