"""A study's results as files."""

import json

from analysis.dataset.designs import has_results
from analysis.models.development import Development
from analysis.models.results import Run, Snapshot
from analysis.reports.formats.files import report_file
from analysis.runs import runs
from analysis.scale_building import review
from analysis.scale_building.work import review_up_to_date
from surveys.models import Study


def up_to_date(study: Study) -> Snapshot | Development:
    """A study that only has experts review its items reports that review."""
    if not has_results(study) and review.pools(study):
        return review_up_to_date(study)
    return runs.up_to_date(study)


def drawn(snapshot: Snapshot | Development, extension: str) -> bytes:
    if extension == ".json":
        return f"{json.dumps(snapshot.results, indent=2, allow_nan=False)}\n".encode()
    document = snapshot.document if isinstance(snapshot, Development) else runs.document_of(snapshot)
    return report_file(document, extension).content


def drawn_for_a_paper(run: Run, extension: str) -> bytes:
    """Without anything that people typed: no comments, and no summaries of the study's own questions."""
    if extension == ".json":
        return drawn(run, extension)
    sections = tuple(each for each in run.document.sections if each.key != "questions")
    return report_file(run.document.model_copy(update={"sections": sections}), extension).content
