"""From a study's responses to the results and report of a review or derivation. This loads the scientific stack."""

import pandas as pd

from analysis.dataset import frames
from analysis.models.development import Development
from analysis.psychometrics import battery
from analysis.psychometrics.content import content_validity
from analysis.psychometrics.experiment import fullest_level
from analysis.psychometrics.plan import Plan
from analysis.psychometrics.results import Counts, Results
from analysis.psychometrics.results.base import Skipped
from analysis.reports import build
from analysis.reports.document import Document
from analysis.reports.source import Run, Scale, Source, library_versions
from analysis.runs import fieldwork, sources
from analysis.scale_building import deriving, review
from surveys.instruments.schema import Instrument
from surveys.models import Study
from surveys.refusal import Refusal

_NOT_ANSWERS = Skipped(reason="Experts rated these items; nobody answered them.")


def compute(development: Development) -> tuple[Source, Document]:
    study, reviewing = development.study, development.kind == Development.Kind.REVIEW
    pool = (review.pools if reviewing else deriving.pools)(study).get(development.pool)
    if not pool:
        raise Refusal(f"The study no longer asks '{development.pool}'.")
    if reviewing:
        source = _reviewed(study, pool, review.ReviewSettings.parse(development.settings))
        return source, build.content_validity_report(source)
    source = _derived(study, pool, deriving.DerivationSettings.parse(development.settings))
    return source, build.derivation_report(source)


def _reviewed(study: Study, pool: Instrument, settings: review.ReviewSettings) -> Source:
    relevance, clarity = (
        pd.DataFrame(list(review.judgements(study, pool, part)), columns=list(pool.item_ids), dtype=float)
        for part in ("relevance", "clarity")
    )
    complete = int(relevance.notna().all(axis=1).sum())
    results = Results(
        instrument=pool.name,
        n=Counts(rows=len(relevance), complete=complete, incomplete=len(relevance) - complete),
        scores=_NOT_ANSWERS,
        findings=_NOT_ANSWERS,
        content_validity=content_validity(relevance, clarity, settings.cutoff),
    )
    return _source(study, pool, results)


def _derived(study: Study, pool: Instrument, settings: deriving.DerivationSettings) -> Source:
    from analysis.psychometrics.derivation import derive  # Slow to import, and a review does without it.

    responses, plan = sources.AnalysisInput.of(study), Plan(seed=settings.seed, factors=settings.factors)
    observed = responses.observed
    frame = fullest_level(observed.blocks_of(pool), pool) if observed else responses.rows_of(pool)
    derived = {"derivation": derive(frame, pool, plan, settings.choices)}
    results = battery.score(frame, pool, plan).model_copy(update=derived)
    return _source(study, pool, results, frames.fingerprint(frame, pool.item_ids))


def _source(study: Study, pool: Instrument, results: Results, fingerprint: str = "") -> Source:
    run = Run(versions=library_versions(), fingerprint=fingerprint)
    return Source(cover=fieldwork.cover(study), scales=(Scale(instrument=pool, results=results),), run=run)
