"""What a share link shows. The address is the only credential, so nothing here may pass it on or keep it."""

from csp.decorators import csp
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from analysis.models.publications import ShareLink
from analysis.reports.formats.html import to_fragment
from analysis.runs import runs
from analysis.views.charts import chart_response
from surveys.models import Role

_POLICY = {
    "default-src": ["'none'"],
    "style-src": ["'self'"],
    "img-src": ["data:"],
    "base-uri": ["'none'"],
    "form-action": ["'none'"],
    "frame-ancestors": ["'none'"],
}


@require_safe
@never_cache
@csp(_POLICY)  # type: ignore[arg-type]
def shared_report(request: HttpRequest, key: str, chart: str = "") -> HttpResponse:
    response = _response(request, key, chart)
    response["X-Robots-Tag"] = "noindex, nofollow, noarchive"
    response["Referrer-Policy"] = "no-referrer"
    return response


def _response(request: HttpRequest, key: str, chart: str) -> HttpResponse:
    if link := ShareLink.live().select_related("study").filter(key=key).first():
        view = runs.stored(link.study, Role.VIEWER, lazily=True)
        if not chart:
            report = view and to_fragment(runs.document_of(view), chart_url=f"{request.path}charts/", folded=True)
            return render(request, "shared/report.html", {"link": link, "view": view, "report": report})
        try:
            return chart_response(link.study, view, chart)
        except Http404:
            pass
    return render(request, "shared/gone.html", status=404)
