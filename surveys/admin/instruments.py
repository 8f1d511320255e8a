"""The instruments that a user's teams can use, and making or editing their own."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect

from surveys.admin.editing import FAULTS, not_saved
from surveys.admin.instrument_forms import AboutForm, Items, NewItemsForm, YamlForm, assemble
from surveys.admin.pages import show_page, site_page, yaml_download
from surveys.admin.teams import ask_for_team, working_team
from surveys.instruments import catalogue, schema
from surveys.models import AuditEntry, Instrument, Role, Team
from surveys.refusal import Refusal
from surveys.studies import library

EXAMPLE = """name: My scale
scale: {1: Never, 2: Rarely, 3: Sometimes, 4: Often}
items:
  - {id: a1, text: I knew what to do next., factor: Clarity}
  - {id: a2, text: I felt lost., factor: Clarity, reverse: true}
"""
OVERTAKEN = (
    "Nothing was saved, because someone has saved version {} since you opened this page. "
    "Save again to make your changes on top of theirs. Where you both changed the same thing, yours is taken."
)
SCORING = {
    "mean": "The mean of the answers",
    "factor_mean": "The mean of the answers; for a system, the weighted mean of its factors",
    "sum": "A sum of the answers, counted from the lowest point",
    "min_max": "A weighted sum of the answers, scaled from 0 to 1",
}


def credit(instrument: Instrument) -> str:
    """What a researcher should read wherever they choose an instrument."""
    own = instrument.definition
    parts = [f"{len(own.items)} items", catalogue.commercial_use(own), own.citation]
    parts += [own.licence and f"Licence: {own.licence}", own.note]
    return " ".join(part.rstrip(".") + "." for part in parts if part)


@site_page("instruments", "instruments/", sidebar=(10, "checklist", "Instruments"))
def instruments(request: HttpRequest) -> HttpResponseBase:
    shelves: dict[Team | None, list[tuple[Instrument, str]]] = {}
    for row in library.newest_of(Instrument.usable_by(request.user, Role.VIEWER).select_related("team")):
        shelves.setdefault(row.team, []).append((row, credit(row)))
    may_add = Team.within_reach(request.user, Role.RESEARCHER).exists()
    context = {"shelves": shelves, "may_add": may_add, "advice": catalogue.choosing_advice()}
    return show_page(request, "admin/instruments/list.html", title="Instruments", **context)


def _readable(request: HttpRequest, instrument_id: int) -> Instrument:
    return get_object_or_404(Instrument.usable_by(request.user, Role.VIEWER), pk=instrument_id)


@site_page("instrument", "instruments/<int:instrument_id>/")
def instrument(request: HttpRequest, instrument_id: int) -> HttpResponseBase:
    row = _readable(request, instrument_id)
    return show_page(
        request,
        "admin/instruments/instrument.html",
        title=str(row),
        row=row,
        instrument=row.definition,
        commercial_use=catalogue.commercial_use(row.definition),
        scale=sorted(row.definition.scale.items()),
        scoring=SCORING[row.definition.scoring.method],
        versions=list(library.versions(row.team, row.name).only("version")),
        may_edit=Instrument.within_reach(request.user, Role.RESEARCHER).filter(pk=row.pk).exists(),
    )


@site_page("instrument_file", "instruments/<int:instrument_id>/file/")
def instrument_file(request: HttpRequest, instrument_id: int) -> HttpResponseBase:
    row = _readable(request, instrument_id)
    return yaml_download(row.definition.to_yaml(), row.name)


@site_page("new_instrument", "instruments/new/")
def new_instrument(request: HttpRequest) -> HttpResponseBase:
    team = working_team(request)
    return _write(request, team, None) if team else ask_for_team(request, "New instrument")


@site_page("edit_instrument", "instruments/<int:instrument_id>/edit/")
def edit_instrument(request: HttpRequest, instrument_id: int) -> HttpResponseBase:
    row: Any = get_object_or_404(Instrument.within_reach(request.user, Role.RESEARCHER), pk=instrument_id)
    return _write(request, row.team, row)


@site_page("delete_instrument", "instruments/<int:instrument_id>/delete/")
def delete_instrument(request: HttpRequest, instrument_id: int) -> HttpResponseBase:
    row: Any = get_object_or_404(Instrument.within_reach(request.user, Role.RESEARCHER), pk=instrument_id)
    versions = library.versions(row.team, row.name).count()
    if request.method == "POST":
        if request.POST.get("versions") != str(versions):
            raise Refusal("Nothing was deleted, because someone has saved a new version since you opened the page.")
        library.delete(row.team, row.name, request.user)
        messages.success(request, f"“{row.name}” is deleted.")
        return redirect("admin:instruments")
    context = {"row": row, "versions": versions, "studies": library.studies_asking(row.team, row.name)}
    return show_page(request, "admin/instruments/delete.html", title=f"Delete “{row.name}”", **context)


def _write(request: HttpRequest, team: Team, earlier: Instrument | None) -> HttpResponseBase:
    forms, definition = (_as_yaml if "yaml" in request.GET else _by_form)(request, team, earlier)
    problem = FAULTS if request.method == "POST" else ""
    # The newest version when the page was opened, and the newest that its user has been told of.
    newest = str(library.versions(team, earlier.name)[0].version) if earlier else ""
    opened, seen = request.POST.get("opened", newest), request.POST.get("seen", newest)
    if all([form.is_valid() for form in forms.values()]):  # noqa: C419 (every form must show its faults)
        try:
            return _save(request, team, definition(), None if "copy" in request.POST else earlier, opened, seen)
        except _Overtaken as overtaken:
            seen, problem = overtaken.version, OVERTAKEN.format(overtaken.version)
        except Refusal as refusal:
            problem = not_saved(refusal)
    context = {"team": team, "earlier": earlier, "problem": problem, "opened": opened, "seen": seen}
    title = f"Edit {earlier}" if earlier else "New instrument"
    return show_page(request, "admin/instruments/edit.html", title=title, **context, **forms)


Editor = tuple[dict[str, Any], Callable[[], schema.Instrument]]


def _as_yaml(request: HttpRequest, team: Team, earlier: Instrument | None) -> Editor:
    text = earlier.definition.to_yaml() if earlier else EXAMPLE
    form = YamlForm(request.POST or None, request.FILES or None, initial={"text": text})
    return {"yaml": form}, form.definition


def _by_form(request: HttpRequest, team: Team, earlier: Instrument | None) -> Editor:
    current, data = earlier.data if earlier else {}, request.POST or None
    about, items, more = AboutForm(current, data), Items(data, initial=current.get("items")), NewItemsForm(data)
    forms = {"about": about, "items": items, "more": more}

    def definition() -> schema.Instrument:
        used = {item["id"] for row in [*team.instruments.all(), *library.newest(team)] for item in row.data["items"]}
        return assemble(current, about, items, more.cleaned_data["statements"], used)

    return forms, definition


@dataclass
class _Overtaken(Exception):
    version: str


@transaction.atomic
def _save(
    request: HttpRequest, team: Team, definition: schema.Instrument, earlier: Instrument | None, opened: str, seen: str
) -> HttpResponseBase:
    library.lock(team)
    last = None
    if earlier:
        name = get_object_or_404(team.instruments, pk=earlier.pk).name
        known = {str(row.version): row for row in library.versions(team, name)}
        last = next(iter(known.values()))
        if seen != str(last.version):
            raise _Overtaken(str(last.version))
        if opened != seen and opened in known:
            definition = library.merged(known[opened].definition, definition, last.definition)
    if (namesake := library.versions(team, definition.name).first()) and namesake != last:
        raise Refusal(f"The team has an instrument called '{namesake.name}'. Edit that one, or choose another name.")
    if last and last.name != definition.name:
        library.rename(team, last.name, definition.name, request.user)
    row = library.save(team, definition)
    if row == last or row.team_id is None:
        messages.success(request, "There was nothing new to save.")
    else:
        AuditEntry.record(team, request.user, f"Saved version {row.version} of the instrument '{row.name}'.")
        advice = " Studies keep the version that they have until you choose this one under Design." if last else ""
        messages.success(request, f"Saved as version {row.version}.{advice}")
    return redirect("admin:instrument", row.pk)
