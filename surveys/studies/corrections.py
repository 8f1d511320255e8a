"""Correcting what was recorded about stored responses. An edit to the study never does this, and each is logged."""

import uuid
from typing import Any

from django.db import transaction

from surveys.models import AuditEntry, Condition, PendingWork, Revision, Status, Study, SystemVersion
from surveys.models.short_transactions import locked
from surveys.sentences import counted


@transaction.atomic
def correct_version(
    study: Study, wrong: SystemVersion | None, right: SystemVersion | None, condition: Condition | None, actor: Any
) -> int:
    """Say that the responses recorded as rating `wrong`, in one condition or in all, really rated `right`."""
    responses = (
        study.responses.filter(system_version=wrong).exclude(status=Status.WITHDRAWN).exclude(system_version=right)
    )
    moved = locked(responses.filter(condition=condition) if condition else responses).update(system_version=right)
    if moved:
        where = f" in '{condition}'" if condition else ""
        change = f"from {wrong or 'none'} to {right or 'none'}"
        AuditEntry.record(
            study, actor, f"Corrected the system version of {counted(moved, 'response')}{where} {change}."
        )
        PendingWork.objects.create(study=study)
    return moved


@transaction.atomic
def correct_meaning(revision: Revision, same_meaning: bool, actor: Any) -> None:
    """Change the answer to whether what a revision reworded kept its meaning."""
    Study.objects.filter(pk=revision.study_id).update(edition=uuid.uuid4())
    if Revision.objects.filter(pk=revision.pk).exclude(same_meaning=same_meaning).update(same_meaning=same_meaning):
        verdict = "means the same as before" if same_meaning else "has a new meaning"
        AuditEntry.record(revision.study, actor, f"Said that what revision {revision.number} reworded {verdict}.")
        PendingWork.objects.create(study=revision.study)
