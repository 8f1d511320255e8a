"""Adding, changing and deleting systems and their versions."""

from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import ProtectedError

from analysis.systems.ratings import studies_of
from surveys.models import AuditEntry, System, SystemVersion
from surveys.refusal import Refusal


def save(record: System | SystemVersion, actor: Any) -> None:
    verb = "Changed" if record.pk else "Added"
    try:
        with transaction.atomic():
            _refuse_namesake(record)
            record.save()
            _log(record, actor, verb)
    except IntegrityError:
        raise Refusal(f"There is already a {_noun(record)} '{record.name}'. Choose another name.") from None


def _refuse_namesake(record: System | SystemVersion) -> None:
    """Names that differ only in case are one name. Two that were stored so can still be edited."""
    siblings: Any = record.team.systems if isinstance(record, System) else record.system.versions
    names = dict(siblings.values_list("pk", "name"))
    if names.pop(record.pk, None) != record.name:
        for name in names.values():
            if name.casefold() == record.name.casefold():
                raise Refusal(f"There is already a {_noun(record)} '{name}'. Choose another name.")


def delete(record: System | SystemVersion, actor: Any) -> None:
    try:
        with transaction.atomic():
            _log(record, actor, "Deleted")
            record.delete()
    except ProtectedError:
        study = studies_of(record.versions.all() if isinstance(record, System) else [record]).first()
        raise Refusal(f"The study '{study}' rates {record}. Change that under its Design and History first.") from None


def _log(record: System | SystemVersion, actor: Any, verb: str) -> None:
    team = record.team if isinstance(record, System) else record.system.team
    AuditEntry.record(team, actor, f"{verb} the {_noun(record)} '{record}'.")


def _noun(record: System | SystemVersion) -> str:
    return "system" if isinstance(record, System) else "version"
