"""Computing and storing a study's summary and its runs. Importing this loads the scientific stack."""

import json
from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.utils import timezone

from analysis.models.results import Run, ScoringState, Snapshot, Summary, VersionScores
from analysis.psychometrics.plan import DEFAULT_SEED
from analysis.reports.build import study_report
from analysis.reports.document import SCORE_PARTS, Document
from analysis.reports.source import Source
from analysis.runs.fieldwork import WITHDREW
from analysis.runs.sources import AnalysisInput, Report
from analysis.systems.context import in_context
from surveys.models import Study

RUNS_KEPT = 5
"""Besides those that are pinned."""


def summarise(study: Study, changes: int) -> None:
    analysed = AnalysisInput.of(study)
    source, versions = in_full(analysed)
    earlier = Summary.objects.filter(study=study).defer("document_data").first()
    # An erasure may have taken the charts of each person from the earlier one.
    shows_people = source.experiment and source.experiment.design.within
    if earlier and not shows_people and says_the_same(earlier, source, versions):
        Summary.objects.filter(pk=earlier.pk, changes__lt=changes).update(changes=changes)
        return
    document = study_report(source, SCORE_PARTS, by_person=analysed.by_person(source))
    values = contents(changes, source, document, versions)
    with transaction.atomic():
        lock(study)
        if not Summary.objects.filter(study=study, changes__gt=changes).exists():
            Summary.objects.update_or_create(study=study, defaults=values)


def validate(study: Study, changes: int, report: Report) -> None:
    """Store a new run, unless the latest one has the same figures."""
    report("Reading the responses", 2)
    analysed = AnalysisInput.of(study)
    source, versions = in_full(analysed, report)
    runs = Run.objects.filter(study=study).defer("document_data")
    latest = runs.first()
    if latest and says_the_same(latest, source, versions):
        runs.filter(pk=latest.pk, changes__lt=changes).update(changes=changes)
        return
    report("Drawing the charts", 70)
    number = latest.number + 1 if latest else 1
    source = source.model_copy(update={"run": source.run.model_copy(update={"name": f"{study.slug}, run {number}"})})
    values = contents(changes, source, study_report(source), versions)
    values |= {
        "settings": analysed.settings.to_data(),
        "seed": source.scales[0].results.plan.seed if source.scales else DEFAULT_SEED,
    }
    values["last_response"] = max(analysed.frame.index.tolist(), default=0)
    values["withdrawn"] = source.flow.stages.get(WITHDREW, 0)
    with transaction.atomic():
        lock(study)
        overtaken = runs.filter(number__gte=number).exists()
        if not overtaken:
            _prune(Run.objects.create(study=study, number=number, libraries=source.run.versions, **values))
    if overtaken and not runs.filter(changes__gte=changes).exists():
        validate(study, changes, report)


def _prune(latest: Run) -> None:
    """A run from before a withdrawal goes at once with its preview, since a later one could be subtracted from it."""
    unpinned = Run.objects.filter(study_id=latest.study_id, pinned=False)
    kept = unpinned.filter(withdrawn=latest.withdrawn).values_list("pk", flat=True)[:RUNS_KEPT]
    unpinned.exclude(pk__in=list(kept)).delete()
    previews = latest.study.publications.filter(published_at=None, run_number__isnull=False)
    previews.exclude(run_number__in=latest.study.runs.values("number")).delete()


def in_full(analysed: AnalysisInput, validating: Report | None = None) -> tuple[Source, list[VersionScores]]:
    source, versions = analysed.source(validating), sorted(analysed.version_scores(), key=lambda each: each.version_id)
    source = source.model_copy(update={"engagement": analysed.engagement(), "questions": analysed.questions()})
    return in_context(source, analysed.study, versions, alone=bool(analysed.chosen)), versions


def lock(study: Study) -> None:
    """Keep other workers from storing this study's results until the transaction ends."""
    ScoringState.objects.select_for_update().get(study=study)


def contents(changes: int, source: Source, document: Document, versions: Iterable[VersionScores]) -> dict[str, Any]:
    """The fields of a `Snapshot`."""
    return {
        "changes": changes,
        "fingerprint": source.run.fingerprint,
        "people": source.people,
        "figures": document.leading_figures,
        "source_data": source.model_dump_json(),
        "document_data": document.model_dump_json(),
        "versions_data": json.dumps([each.model_dump(mode="json") for each in versions]),
        "created_at": timezone.now(),
    }


def says_the_same(stored: Snapshot, source: Source, versions: list[VersionScores]) -> bool:
    """Whether only the date and the run's name would differ, so that the charts need not be drawn again."""
    incidental: Any = {"cover": {"date"}, "run": {"name"}}
    before, after = (each.model_dump_json(exclude=incidental) for each in (stored.source, source))
    return before == after and stored.versions == versions
