"""The instruments that a team can choose from: the built-in ones and its own."""

from collections.abc import Collection, Iterable
from typing import Any

from django.db import transaction
from django.db.models import F, Q, QuerySet

from surveys.instruments import catalogue, schema
from surveys.models import AuditEntry, Instrument, Study, Team
from surveys.models.studies import flow_of
from surveys.records import first_repeat
from surveys.refusal import Refusal


def install_built_in() -> None:
    for name in catalogue.names():
        _add_version(None, catalogue.builtin(name))


def newest(team: Team) -> list[Instrument]:
    """The newest version of each instrument: the team's own, then the built-in ones."""
    return newest_of(Instrument.objects.filter(Q(team=team) | Q(team=None)))


def newest_of(rows: QuerySet[Instrument]) -> list[Instrument]:
    latest = {(row.team_id is None, row.team_id, row.name.lower()): row for row in rows.order_by("version")}
    return [latest[key] for key in sorted(latest)]


def versions(team: Team | None, name: str) -> QuerySet[Instrument]:
    """An instrument's versions, newest first. The name is matched whatever its case."""
    return Instrument.objects.filter(team=team, name__iexact=name).order_by("-version")


def find(team: Team, name: str) -> Instrument:
    """The newest version of the instrument with this name. The team's own comes before one that was built in later."""
    usable = Instrument.objects.filter(Q(team=team) | Q(team=None))
    newest_first = usable.order_by(F("team").asc(nulls_last=True), "-version")
    # A study file may still give the name that an instrument had before it was renamed.
    if found := newest_first.filter(name__iexact=name).first() or newest_first.filter(data__name__iexact=name).first():
        return found
    known = ", ".join(sorted(set(usable.values_list("name", flat=True))))
    raise Refusal(f"There is no instrument '{name}'. Choose from {known}, or give its definition in place.")


def save(team: Team, definition: schema.Instrument, taken: Collection[str] = ()) -> Instrument:
    """Store a team's instrument. A changed definition under a known name becomes its next version."""
    if definition.name.lower() in (taken or catalogue.names()) and not versions(team, definition.name).exists():
        if same := _same(None, definition):
            return same
        raise Refusal(f"'{definition.name}' is the name of a built-in instrument. Give yours another.")
    if repeated := first_repeat(list(definition.factors)):
        raise Refusal(f"The factor '{repeated}' of '{definition.name}' is also written in another case. Choose one.")
    with transaction.atomic():
        lock(team)
        return _add_version(team, definition)


def lock(team: Team) -> None:
    """Lock the team's instruments until the transaction ends."""
    Team.objects.select_for_update(no_key=True).get(pk=team.pk)


def rename(team: Team, old: str, new: str, actor: Any) -> None:
    """File every version under the new name. Their definitions keep the old one, as the studies that ask them do."""
    if new.lower() in catalogue.names():
        raise Refusal(f"'{new}' is the name of a built-in instrument. Give yours another.")
    versions(team, old).update(name=new)
    AuditEntry.record(team, actor, f"Renamed the instrument '{old}' to '{new}'.")


def studies_asking(team: Team, name: str) -> list[Study]:
    own = [row.data for row in versions(team, name)]
    return [
        study
        for study in team.studies.defer("document")
        if any(
            page.instrument and page.instrument.to_data() in own for page in flow_of(study.revision_id).questionnaires
        )
    ]


@transaction.atomic
def delete(team: Team, name: str, actor: Any) -> None:
    """Remove every version. Stored answers need none of them, since a study's revisions hold their own copies."""
    lock(team)
    if studies := studies_asking(team, name):
        raise Refusal(f"The study '{studies[0]}' asks this instrument, so it cannot be deleted.")
    versions(team, name).delete()
    AuditEntry.record(team, actor, f"Deleted the instrument '{name}'.")


def adopt(team: Team, definition: schema.Instrument) -> Instrument:
    """Like `save`, but reuse any earlier version with the same definition."""
    return holding(team, definition) or save(team, definition, catalogue.RESERVED)


def holding(team: Team, definition: schema.Instrument) -> Instrument | None:
    """The stored version that a study's copy of an instrument came from."""
    return _same(team, definition) or _same(None, definition)


def edited(earlier: schema.Instrument, changes: dict[str, Any]) -> schema.Instrument:
    """A copy of the instrument with these keys replaced. Reworded items lose their translations, now out of date."""
    texts = {item["id"]: item["text"] for item in changes["items"]}
    data = earlier.restricted(texts) | changes
    unchanged = {item.id for item in earlier.items if texts.get(item.id) == item.text}
    for words in data.get("translations", {}).values():
        words["items"] = {item_id: text for item_id, text in words["items"].items() if item_id in unchanged}
        for part in changes.keys() & {"scale", "instructions"}:
            if changes[part] != getattr(earlier, part):
                words.pop(part, None)
    return schema.Instrument.parse(data)


def spelled_alike(items: list[dict[str, Any]], weighted: Iterable[str] = ()) -> list[dict[str, Any]]:
    """Give factors that differ only in case one spelling.

    Typed item by item, "Trust" and "trust" are one factor. A `weighted` spelling wins, or else the first.
    """
    names = [*weighted, *(item["factor"] for item in items if item.get("factor"))]
    spelling = {name.casefold(): name for name in reversed(names)}
    return [item | {"factor": spelling.get((item.get("factor") or "").casefold())} for item in items]


def merged(base: schema.Instrument, mine: schema.Instrument, theirs: schema.Instrument) -> schema.Instrument:
    """Combine two edits of `base`. Where both changed the same thing, `mine` wins."""
    sides = [
        each.to_data() | {"items": {item.id: item.to_data() for item in each.items}} for each in (base, mine, theirs)
    ]
    data = _merged(*sides)
    return schema.Instrument.parse(data | {"items": list(data["items"].values())})


def _merged(base: Any, mine: Any, theirs: Any) -> Any:
    if not (isinstance(mine, dict) and isinstance(theirs, dict)):
        return theirs if mine == base else mine
    base = base or {}
    keys = theirs | mine if list(mine) == list(base) else mine | theirs
    both = {key: _merged(base.get(key), mine.get(key), theirs.get(key)) for key in keys}
    return {key: value for key, value in both.items() if value is not None}


def _same(team: Team | None, definition: schema.Instrument) -> Instrument | None:
    data = definition.to_data()
    named = Instrument.objects.filter(team=team, data__name__iexact=definition.name).order_by("-version")
    return next((row for row in named if row.data == data), None)


def _add_version(team: Team | None, definition: schema.Instrument) -> Instrument:
    last = versions(team, definition.name).first()
    if last and last.data == definition.to_data():
        return last
    version = last.version + 1 if last else 1
    return Instrument.objects.create(team=team, name=definition.name, version=version, data=definition.to_data())
