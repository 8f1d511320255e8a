"""A study's results as files."""

import json

from analysis.dataset.designs import has_results
from analysis.models.development import Development
from analysis.models.results import Snapshot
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
    return report_file(snapshot.document, extension).content
