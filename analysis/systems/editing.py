"""Adding, changing and deleting systems and their versions."""

from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import ProtectedError

from analysis.systems.ratings import studies_of
from surveys.models import AuditEntry, System, SystemVersion
from surveys.models.systems import in_release_order, is_in_known_order
from surveys.refusal import Refusal


def save(record: System | SystemVersion, actor: Any) -> None:
    verb = "Changed" if record.pk else "Added"
    try:
        with transaction.atomic():
            _refuse_namesake(record)
            if isinstance(record, SystemVersion):
                stays = SystemVersion.objects.filter(pk=record.pk, released_on=record.released_on)
                record.place_in_day = stays.values_list("place_in_day", flat=True).first()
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


def days_to_order(system: System) -> list[list[SystemVersion]]:
    """The versions of each day whose order only the team can give, whether or not it has."""
    days = (list(own) for _, own in groupby(in_release_order(system.versions.all()), attrgetter("released_on")))
    return [own for own in days if own[1:] and (own[0].place_in_day or not is_in_known_order(own))]


@transaction.atomic
def put_in_order(system: System, ids: Sequence[str], actor: Any) -> None:
    """Store the order of one day's versions. `ids` has all of them, the earliest first."""
    System.objects.select_for_update(no_key=True).get(pk=system.pk)
    if len(set(ids)) < len(ids):
        raise Refusal("A version was chosen twice. Choose each one once.")
    days = ({str(version.pk): version for version in own} for own in days_to_order(system))
    if not (day := next((own for own in days if own.keys() == set(ids)), None)):
        raise Refusal("That day's versions have changed since you opened the page. Choose their order again.")
    for place, pk in enumerate(ids, 1):
        day[pk].place_in_day = place
        day[pk].save(update_fields=["place_in_day"])
    names = ", ".join(day[pk].name for pk in ids)
    AuditEntry.record(system.team, actor, f"Put versions of '{system}' in the order {names}.")


def delete(record: System | SystemVersion, actor: Any) -> None:
    try:
        with transaction.atomic():
            _log(record, actor, "Deleted")
            record.delete()
    except ProtectedError:
        study = studies_of(record.versions.all() if isinstance(record, System) else [record]).first()
        if not study:
            raise Refusal(f"A study that rated {record} is still being deleted. Try again in a few minutes.") from None
        raise Refusal(f"The study '{study}' rates {record}. Change that under its Design and History first.") from None


def _log(record: System | SystemVersion, actor: Any, verb: str) -> None:
    team = record.team if isinstance(record, System) else record.system.team
    AuditEntry.record(team, actor, f"{verb} the {_noun(record)} '{record}'.")


def _noun(record: System | SystemVersion) -> str:
    return "system" if isinstance(record, System) else "version"
