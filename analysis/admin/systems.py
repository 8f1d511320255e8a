"""A team's systems: their versions, their scores over time, and their part in the benchmark."""

import io
from itertools import count, takewhile
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Count
from django.http import FileResponse, Http404, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.text import slugify

from analysis.models import BenchmarkRelease
from analysis.reports.formats.files import REPORT_FORMATS, File, chart_file, report_file
from analysis.reports.formats.html import to_fragment
from analysis.systems import benchmark, contributions, editing, trends
from analysis.systems.ratings import ratings, studies_of
from surveys.admin.pages import show_page, site_page, valid_values
from surveys.admin.teams import TeamChoice
from surveys.instruments import catalogue
from surveys.models import AuditEntry, Role, System, SystemVersion, Team
from surveys.models.systems import in_release_order, is_in_known_order
from surveys.refusal import Refusal


def _name_field(label: str) -> forms.Field:
    """A study file must be able to name it."""
    return forms.RegexField(r"\A[^\x00-\x1f]+\Z", label=label, max_length=100, strip=True)


class NewSystemForm(TeamChoice):
    name = _name_field("System name")


class SystemForm(forms.Form):
    name = _name_field("System name")


class VersionForm(forms.Form):
    name = _name_field("Version")
    released_on = forms.DateField(label="Released on", widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"))


@site_page(
    "systems",
    "systems/",
    sidebar=(30, "timeline", "Systems"),
    in_use=lambda user: System.within_reach(user, Role.VIEWER).exists(),
)
def systems(request: Any) -> HttpResponseBase:
    may_add = Team.within_reach(request.user, Role.RESEARCHER).exists()
    form = NewSystemForm(request.user, request.POST or None) if may_add or request.method == "POST" else None
    if form and form.is_valid():
        editing.save(system := System(**form.cleaned_data), request.user)
        return redirect("admin:system_versions", system.pk)
    listed = System.within_reach(request.user, Role.VIEWER).select_related("team").annotate(size=Count("versions"))
    return show_page(request, "admin/systems/list.html", title="Systems", systems=listed.order_by("name"), form=form)


@site_page("system", "systems/<int:system_id>/")
def trend(request: HttpRequest, system_id: int) -> HttpResponseBase:
    system, role = _reach(request, system_id, Role.VIEWER)
    evidence = trends.Evidence.of(system, role, request.GET.get("scale", ""))
    if not evidence.everything:
        return _show(request, system, role, "trend")
    asked = [request.GET.get(end, "") for end in ("earlier", "later")]
    if twice := [each for each in evidence.versions if evidence.versions[1:] and {str(each.pk)} == set(asked)]:
        return _show(request, system, role, "trend", evidence=evidence, pair=twice * 2, twice=True)
    pair = evidence.pair(*asked)
    drawing, place = trends.drawing(evidence, pair), list(evidence.instruments).index(evidence.instrument.name)
    view = [system.pk, place, pair[0].pk, pair[-1].pk]
    files = reverse("admin:system_file", args=[*view, "-"]).removesuffix("-")
    fragment = to_fragment(drawing.document, chart_url=files) if drawing.document else ""
    context = {"evidence": evidence, "pair": pair, "drawing": drawing, "files": files, "fragment": fragment}
    context["replaced"] = any(asked) and set(asked) != {str(each.pk) for each in pair}
    return _show(request, system, role, "trend", **context)


@site_page("system_file", "systems/<int:system_id>/files/<int:scale>/<int:earlier>/<int:later>/<str:name>")
def trend_file(request: HttpRequest, system_id: int, scale: int, earlier: int, later: int, name: str) -> FileResponse:
    """The trend as `trend.pdf`, `.html` or `.xlsx`, or one of its charts. The instrument goes by its place."""
    system, role = _reach(request, system_id, Role.VIEWER)
    evidence = trends.Evidence.of(system, role)
    if not (wanted := list(evidence.instruments)[scale : scale + 1]):
        raise Http404
    evidence = trends.Evidence(system, evidence.shared, evidence.everything, *wanted)
    document, extension = trends.drawing(evidence, evidence.pair(str(earlier), str(later))).document, name[5:]
    file: File | None = None
    if document:
        whole = name.startswith("trend") and extension in REPORT_FORMATS
        file = report_file(document, extension) if whole else chart_file(document, name)
    if not file:
        raise Http404
    AuditEntry.record(system.team, request.user, f"Downloaded {name} of the system '{system}'.")
    filename = f"{slugify(system.name) or 'system'}-{name}"
    return FileResponse(io.BytesIO(file.content), as_attachment=True, filename=filename, content_type=file.content_type)


@site_page("system_versions", "systems/<int:system_id>/versions/")
def versions(request: HttpRequest, system_id: int) -> HttpResponseBase:
    system, role = _reach(request, system_id, Role.RESEARCHER)
    if request.method == "POST":
        return _edit(request, system)
    rows = [
        (version, VersionForm(initial=vars(version), auto_id=f"version_{version.pk}_%s"), studies_of([version]))
        for version in in_release_order(system.versions.all())
    ]
    days = [(own, is_in_known_order(own)) for own in editing.days_to_order(system)]
    adding = VersionForm(initial={"released_on": SystemVersion().released_on})
    naming = SystemForm(initial={"name": system.name}, auto_id="system_%s")
    return _show(request, system, role, "versions", rows=rows, days=days, adding=adding, naming=naming)


def _edit(request: HttpRequest, system: System) -> HttpResponseBase:
    if request.POST.get("subject") == "order":
        places = takewhile(request.POST.__contains__, map("place-{}".format, count(1)))
        editing.put_in_order(system, [request.POST.get(name, "") for name in places], request.user)
        messages.success(request, "Saved the order.")
        return redirect(request.path)
    of_system = request.POST.get("subject") == "system"
    record = system if of_system else _posted_version(request, system) or SystemVersion(system=system)
    if request.POST.get("action") == "delete" and record.pk:
        editing.delete(record, request.user)
        messages.success(request, f"Deleted {record}.")
        return redirect("admin:systems") if of_system else redirect(request.path)
    form = (SystemForm if of_system else VersionForm)(request.POST)
    vars(record).update(valid_values(form))
    editing.save(record, request.user)
    messages.success(request, f"Saved {record}.")
    return redirect(request.path)


@site_page("system_benchmark", "systems/<int:system_id>/benchmark/")
def contribution(request: HttpRequest, system_id: int) -> HttpResponseBase:
    system, role = _reach(request, system_id, Role.RESEARCHER)
    if request.method == "POST":
        instrument = next((name for name in catalogue.names() if name == request.POST.get("instrument")), "")
        if version := _posted_version(request, system):
            contributions.contribute(version, instrument, request.user)
            messages.success(request, f"{version} will be in the benchmark's next release.")
        else:
            contributions.withdraw(system, instrument, request.user)
            messages.success(request, f"{system} will be in no later release.")
        return redirect(request.path)
    offered = contributions.offers(ratings(system, role))
    offers = [
        {"version": version, "instrument": own[0].instrument, "people": sum(rating.people for rating in own)}
        | {"category": contributions.category(own)}
        for (version, _), own in offered.items()
    ]
    entries = [(entry, contributions.is_current(entry, offered)) for entry in benchmark.entries().filter(system=system)]
    context = {"offers": offers[::-1], "entries": entries}
    return _show(request, system, role, "contribution", release=BenchmarkRelease.objects.first(), **context)


def _posted_version(request: HttpRequest, system: System) -> SystemVersion | None:
    if not (wanted := request.POST.get("version")):
        return None
    if not (version := next((each for each in system.versions.all() if str(each.pk) == wanted), None)):
        raise Refusal("That version has just been deleted by someone else.")
    return version


def _reach(request: Any, system_id: int, least: Role) -> tuple[System, Role]:
    system = get_object_or_404(System.within_reach(request.user, least), pk=system_id)
    return system, Role(request.user.memberships.get(team_id=system.team_id).role)


def _show(request: HttpRequest, system: System, role: Role, page: str, **context: Any) -> HttpResponseBase:
    names = {"system": "Trend", "system_versions": "Versions", "system_benchmark": "Benchmark"}
    tabs = [{"title": title, "link": reverse(f"admin:{name}", args=[system.pk])} for name, title in names.items()]
    around = {"title": system.name, "system": system, "system_tabs": tabs if role >= Role.RESEARCHER else []}
    return show_page(request, f"admin/systems/{page}.html", **around, **context)
