"""A study's results as files."""

import json
from typing import Any

from analysis.dataset.designs import has_results
from analysis.filters.filter import Filter
from analysis.models.development import Development
from analysis.models.results import Run, Snapshot
from analysis.reports.formats.files import report_file
from analysis.runs import runs
from analysis.scale_building import review
from analysis.scale_building.work import review_up_to_date
from surveys.models import Study
from surveys.refusal import Refusal


def up_to_date(study: Study) -> Snapshot | Development:
    """The current results or, for a study that only has experts review its items, that review."""
    if not has_results(study) and review.pools(study):
        return review_up_to_date(study)
    return runs.up_to_date(study)


def drawn(snapshot: Snapshot | Development, extension: str) -> bytes:
    if extension == ".json":
        return _as_json(snapshot.results)
    document = snapshot.document if isinstance(snapshot, Development) else runs.document_of(snapshot)
    return report_file(document, extension).content


def drawn_filtered(study: Study, chosen: Filter, extension: str) -> bytes:
    from analysis.runs import filtered  # It loads the scientific stack.

    if not has_results(study):
        raise Refusal(f"The study '{study.slug}' asks no scale that is scored, so it has no results to filter.")
    found = filtered.for_a_file(study, chosen)
    if extension == ".json":
        return _as_json(found.results | {"filter": chosen.query})
    return report_file(found.document, extension).content


def _as_json(results: dict[str, Any]) -> bytes:
    return f"{json.dumps(results, indent=2, allow_nan=False)}\n".encode()


def drawn_for_a_paper(run: Run, extension: str) -> bytes:
    """Without anything that people typed: no comments, and no summaries of the study's own questions."""
    if extension == ".json":
        return drawn(run, extension)
    sections = tuple(each for each in run.document.sections if each.key != "questions")
    return report_file(run.document.model_copy(update={"sections": sections}), extension).content
