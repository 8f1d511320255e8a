"""The operator's side of the benchmark: entries in and out, and releases."""

import io

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import FileResponse, HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from analysis.exports.files import CONTENT_TYPES
from analysis.models import BenchmarkRelease, BenchmarkUpload
from analysis.systems import benchmark, contributions, exchange, uploads
from surveys.admin.pages import show_page, site_page
from surveys.refusal import Refusal

PAGE_SIZE = 100


@site_page("benchmark", "benchmark/", sidebar=(88, "leaderboard", "Benchmark"), superusers_only=True)
def overview(request: HttpRequest) -> HttpResponseBase:
    if request.method == "POST":
        _act(request)
        return redirect(request.path)
    sizes = benchmark.entries().values_list("instrument").annotate(Count("pk")).order_by("instrument")
    return show_page(
        request,
        "admin/systems/benchmark.html",
        title="Benchmark",
        sizes=", ".join(benchmark.size(name, systems) for name, systems in sizes),
        entries=Paginator(benchmark.entries(), PAGE_SIZE).get_page(request.GET.get("page")),
        releases=[(release, benchmark.contents(release)) for release in BenchmarkRelease.objects.all()],
        upload=BenchmarkUpload.objects.defer("content").order_by("pk").last(),
    )


def _act(request: HttpRequest) -> None:
    if "publish" in request.POST:
        release = benchmark.publish(request.user)
        messages.success(request, f"Published release {release.number}. Reports will now be brought up to date.")
    elif (pk := request.POST.get("remove", "")).isdecimal():
        contributions.remove(benchmark.entries().filter(pk=int(pk[:18])))
        messages.success(request, "Removed the entry.")
    elif file := request.FILES.get("file"):
        uploads.send(file)
    else:
        raise Refusal("Choose a file of entries to import.")


@site_page("benchmark_export", "benchmark/entries.csv", superusers_only=True)
def export(request: HttpRequest) -> FileResponse:
    content, name = io.BytesIO(exchange.export_entries()), "benchmark-entries.csv"
    return FileResponse(content, as_attachment=True, filename=name, content_type=CONTENT_TYPES[".csv"])
