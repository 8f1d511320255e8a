"""Results for the responses that a filter keeps. They pass through the same analysis as everyone's, and are not stored.

Importing this loads pandas, though not the libraries for charts and validation.
"""

from analysis.comments import finding, joining
from analysis.dataset.designs import StudyDesign
from analysis.filters.filter import Filter
from analysis.models.results import Summary
from analysis.reports.build import study_report
from analysis.reports.document import SCORE_PARTS, Document
from analysis.runs import snapshots
from analysis.runs.scoring import score_study
from analysis.runs.sources import AnalysisInput
from surveys.fieldwork.exclusions import rescreen
from surveys.models import Study
from surveys.refusal import Refusal
from surveys.studies.history import History

LARGEST_EXPERIMENT = 5000
"""In responses. Beyond this, its models take too long for a page."""


def for_a_page(study: Study, chosen: Filter) -> Document:
    """The scores, with tables in place of drawn charts."""
    kept = chosen.narrow(study.responses.filter(kind=study.main_kind, included=True))
    if not kept.exists():
        raise Refusal("No response matches this filter, among those that count.")
    if StudyDesign(History(study)).is_experiment and kept[LARGEST_EXPERIMENT:].exists():
        raise Refusal(
            f"A page can analyse up to {LARGEST_EXPERIMENT:,} responses of an experiment. Narrow the filter, or "
            "download the filtered report."
        )
    source, _ = snapshots.in_full(AnalysisInput.of(study, chosen, in_a_hurry=True))
    document = study_report(source, SCORE_PARTS, charts=False)
    return joining.with_fix_quotes(document, study, finding.comments_of(study, chosen))


def for_a_file(study: Study, chosen: Filter) -> Summary:
    """The whole report, with validation and comments. The `Summary` only carries it, and must never be saved."""
    rescreen(study)
    score_study(study.pk)  # This also collects the comments.
    source, versions = snapshots.in_full(AnalysisInput.of(study, chosen), lambda *_: None)
    source = source.model_copy(update={"cover": source.cover.with_notice(chosen.notice)})
    document = joining.with_comments(study_report(source), study, finding.comments_of(study, chosen))
    return Summary(study=study, **snapshots.contents(0, source, document, versions))
