"""The instruments that a team can choose from: the built-in ones and its own."""

from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from surveys.instruments import catalogue, schema
from surveys.models import Instrument, Team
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
    """Newest first. Names are matched as `find` matches them, whatever their case."""
    return Instrument.objects.filter(team=team, name__iexact=name).order_by("-version")


def find(team: Team, name: str) -> Instrument:
    """The newest version of the instrument with this name."""
    usable = Instrument.objects.filter(Q(team=team) | Q(team=None))
    if found := usable.filter(name__iexact=name).order_by("-version").first():
        return found
    known = ", ".join(sorted(set(usable.values_list("name", flat=True))))
    raise Refusal(f"There is no instrument '{name}'. Choose from {known}, or give its definition in place.")


def save(team: Team, definition: schema.Instrument) -> Instrument:
    """Store a team's instrument. A changed definition under a known name becomes its next version."""
    if definition.name.lower() in catalogue.names():
        if same := _same(None, definition):
            return same
        raise Refusal(f"'{definition.name}' is the name of a built-in instrument. Give yours another.")
    with transaction.atomic():
        Team.objects.select_for_update(no_key=True).get(pk=team.pk)
        return _add_version(team, definition)


def adopt(team: Team, definition: schema.Instrument) -> Instrument:
    """Like `save`, but content with any earlier version that says the same."""
    return holding(team, definition) or save(team, definition)


def holding(team: Team, definition: schema.Instrument) -> Instrument | None:
    """The stored version that a study's copy of an instrument came from."""
    return _same(team, definition) or _same(None, definition)


def edited(earlier: schema.Instrument, changes: dict[str, Any]) -> schema.Instrument:
    """With these keys replaced, `items` among them. What is reworded loses its translations, now out of date."""
    texts = {item["id"]: item["text"] for item in changes["items"]}
    data = earlier.restricted(texts) | changes
    unchanged = {item.id for item in earlier.items if texts.get(item.id) == item.text}
    for words in data.get("translations", {}).values():
        words["items"] = {item_id: text for item_id, text in words["items"].items() if item_id in unchanged}
        for part in changes.keys() & {"scale", "instructions"}:
            if changes[part] != getattr(earlier, part):
                words.pop(part, None)
    return schema.Instrument.parse(data)


def _same(team: Team | None, definition: schema.Instrument) -> Instrument | None:
    data = definition.to_data()
    return next((row for row in versions(team, definition.name) if row.data == data), None)


def _add_version(team: Team | None, definition: schema.Instrument) -> Instrument:
    last = versions(team, definition.name).first()
    if last and last.data == definition.to_data():
        return last
    version = last.version + 1 if last else 1
    return Instrument.objects.create(team=team, name=definition.name, version=version, data=definition.to_data())
