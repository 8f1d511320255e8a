"""A document as HTML: a fragment for the dashboard, or one file that needs nothing else."""

from base64 import b64encode
from collections.abc import Collection
from hashlib import sha256
from pathlib import Path

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe

from analysis.reports.document import ALL_PARTS, Document, Part

STYLESHEET = "reports/report.css"


def to_fragment(
    document: Document,
    parts: Collection[Part] = ALL_PARTS,
    chart_url: str = "",
    *,
    folded: bool = False,
    comments_url: str = "",
) -> SafeString:
    """The sections, under `<h2>` headings, for a page that links `STYLESHEET`. It has no inline script or style.

    With `chart_url`, each chart links to `{chart_url}{key}.svg` and `.png`: serve those with `files.chart_file`.
    With `folded`, each section after the summary takes one line, and opens on request.
    With `comments_url`, which has a query, each thing to fix links to its comments.
    The dark theme applies inside any element of class `dark`.
    """
    context = {"document": document.only(parts), "chart_url": chart_url, "folded": folded, "comments_url": comments_url}
    return mark_safe(render_to_string("reports/fragment.html", context))


def to_html(document: Document) -> bytes:
    css = Path(str(finders.find(STYLESHEET))).read_text(encoding="utf-8")
    context = {"document": document, "css": css, "css_hash": b64encode(sha256(css.encode()).digest()).decode()}
    return render_to_string("reports/standalone.html", context | {"standalone": True}).encode()
