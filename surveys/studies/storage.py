"""A study's document in the database, and the rows that follow from it."""

from collections.abc import Mapping
from typing import Any

from django.db.models import RestrictedError

from surveys.definitions import design
from surveys.definitions.renaming import Renamed
from surveys.definitions.study import StudyDefinition
from surveys.models import Kind, Study, SystemVersion, Tally, Team
from surveys.refusal import Refusal
from surveys.studies import library

_COLUMNS = ("slug", "title", "system", "excludes")


def definition_of(study: Study) -> StudyDefinition:
    """The document, with the present names of the systems and studies that it points at."""
    versions = {row.name: row.system_version for row in study.conditions.select_related("system_version__system")}
    conditions = [each | {"system": named(versions.get(each["name"]))} for each in study.document.get("conditions", ())]
    excludes = sorted(study.excludes.values_list("slug", flat=True))
    columns = {"slug": study.slug, "title": study.title, "system": named(study.system_version), "excludes": excludes}
    return StudyDefinition.parse(study.document | columns | {"conditions": conditions})


def named(version: SystemVersion | None) -> dict[str, str] | None:
    return {"name": version.system.name, "version": version.name} if version else None


def write(study: Study, definition: StudyDefinition, renamed: Renamed) -> None:
    """Bring the study's rows into line with `definition`. The caller saves the study itself."""
    team, data = study.team, definition.to_data()
    for condition in data.get("conditions", ()):
        condition.pop("system", None)
    study.document = {key: value for key, value in data.items() if key not in _COLUMNS}
    study.slug, study.title = definition.slug, definition.title
    study.system_version = _system_version(team, definition.system)
    excluded = list(team.studies.filter(slug__in=definition.excludes).exclude(pk=study.pk))
    if missing := set(definition.excludes) - {other.slug for other in excluded}:
        raise Refusal(f"excludes: this team has no other study '{min(missing)}'.")
    study.excludes.set(excluded)
    _write_rows(study.groups, "group", {group.name: {} for group in definition.groups}, renamed.get("groups", {}))
    conditions = {each.name: {"system_version": _system_version(team, each.system)} for each in definition.conditions}
    _write_rows(study.conditions, "condition", conditions, renamed.get("conditions", {}))
    for page in definition.questionnaires:
        if page.instrument:
            library.adopt(team, page.instrument)


def name_after(name: str, renamed: Mapping[str, str]) -> str | None:
    """What a group or condition is called after an edit. None if another has taken its name."""
    return renamed.get(name, None if name in renamed.values() else name)


def _write_rows(rows: Any, noun: str, wanted: Mapping[str, dict[str, Any]], renamed: Mapping[str, str]) -> None:
    kept = {}
    for row in rows.all():
        if (name := name_after(row.name, renamed)) in wanted:
            kept[name] = row
            continue
        try:
            row.delete()
        except RestrictedError:
            raise Refusal(
                f"The {noun} '{row.name}' has responses or invited people, so it cannot be removed. "
                "Stop offering it to new participants instead. If all are pilots, remove it under Design. "
                "In a study file, 'was: OLD NAME' renames it."
            ) from None
    for name, fields in wanted.items():
        if name in kept:
            rows.filter(pk=kept[name].pk).update(name=name, **fields)
        else:
            rows.create(name=name, **fields)


def _system_version(team: Team, version: design.SystemVersion | None) -> SystemVersion | None:
    if version is None:
        return None
    system = _called(team.systems, version.name)
    return _called(system.versions, version.version)


def _called(rows: Any, name: str) -> Any:
    """The row with this name, in this case or else in another. It is made if there is none."""
    alike = [row for row in rows.all() if row.name.casefold() == name.casefold()]
    return min(alike, key=lambda row: row.name != name) if alike else rows.get_or_create(name=name)[0]


def prepare_tallies(study: Study, orders: int) -> None:
    """Make a tally for every group and arm, so that allocation always has rows to lock.

    Those without a group or condition serve a study that has none, or had none when a participant began.
    """
    known = set(study.tallies.values_list("kind", "group_id", "condition_id", "order"))
    groups = [None, *study.groups.values_list("pk", flat=True)]
    conditions = [None, *study.conditions.values_list("pk", flat=True)]
    Tally.objects.bulk_create(
        Tally(study=study, kind=kind, group_id=group, condition_id=condition, order=order)
        for kind in (study.main_kind, Kind.PILOT)
        for group in groups
        for condition in conditions
        for order in range(orders)
        if (kind, group, condition, order) not in known
    )
