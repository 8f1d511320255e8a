"""Releases of the benchmark, and a system's category in one."""

from collections.abc import Mapping, Sequence
from statistics import fmean, quantiles
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import QuerySet

from analysis.models import BenchmarkEntry, BenchmarkRelease
from analysis.psychometrics.results.scores import ScoreSummary
from analysis.reports.document import Record
from analysis.reports.source import Benchmark
from surveys.instruments import catalogue
from surveys.instruments.schema import Instrument
from surveys.instruments.scoring import Formula, formulas
from surveys.refusal import Refusal

FEWEST_SYSTEMS = 10
SETTLED_FROM = 100
PERCENTILES = {"Excellent": 90, "Good": 75, "Above average": 50, "Below average": 25}
LOWEST = "Bad"

Cutoffs = dict[str, float]
"""By category, from the best: the score at which it begins."""


class Standard(Record):
    """One instrument's part of a release. With too few systems it has no cut-offs, which could give one away."""

    systems: int
    overall: Cutoffs = {}
    factors: dict[str, Cutoffs] = {}


def entries() -> QuerySet[BenchmarkEntry]:
    """What the next release will hold."""
    return BenchmarkEntry.objects.filter(overall__isnull=False)


def publish(actor: Any) -> BenchmarkRelease:
    by_instrument: dict[str, list[BenchmarkEntry]] = {}
    for entry in entries().filter(instrument__in=catalogue.names()):
        by_instrument.setdefault(entry.instrument, []).append(entry)
    standards = {name: _standard(catalogue.builtin(name), own).model_dump() for name, own in by_instrument.items()}
    latest = BenchmarkRelease.objects.first()
    if not latest and not standards:
        raise Refusal("The benchmark has no entries yet. Import some, or wait for teams to contribute.")
    if latest and latest.standards == standards:
        raise Refusal(f"A new release would be the same as release {latest.number}, so none was published.")
    number, who = latest.number + 1 if latest else 1, str(getattr(actor, "email", "") or actor)[:254]
    try:
        with transaction.atomic():
            return BenchmarkRelease.objects.create(number=number, standards=standards, published_by=who)
    except IntegrityError:
        raise Refusal(f"Someone else has just published release {number}.") from None


def _standard(instrument: Instrument, own: Sequence[BenchmarkEntry]) -> Standard:
    if len(own) < FEWEST_SYSTEMS:
        return Standard(systems=len(own))
    found = formulas(instrument)
    return Standard(
        systems=len(own),
        overall=_cutoffs([entry.overall or 0 for entry in own], found.system),
        factors={name: _cutoffs([entry.factors[name] for entry in own], each) for name, each in found.factors.items()},
    )


def _cutoffs(scores: Sequence[float], formula: Formula) -> Cutoffs:
    """Percentiles as R's `quantile` and Excel's PERCENTILE give them, counted from the bad end."""
    percentiles = quantiles(scores, n=100, method="inclusive")
    return {
        category: percentiles[(100 - rank if formula.lower_is_better else rank) - 1]
        for category, rank in PERCENTILES.items()
    }


def equal_weight_scores(instrument: Instrument, scores: ScoreSummary) -> tuple[float, dict[str, float]]:
    """The system score and the dimensions, whatever weights the team uses. Those weigh only the dimensions."""
    factors = {name: scores.factors[name].mean for name in instrument.factors}
    if instrument.scoring.method != "factor_mean":
        return scores.overall.mean, factors
    return fmean(factors.values(), [instrument.scoring.factor_weights.get(name, 1) for name in factors]), factors


def standing(instrument: Instrument, scores: ScoreSummary, version: str = "") -> Benchmark | None:
    return placed(instrument, *equal_weight_scores(instrument, scores), version)


def placed(instrument: Instrument, overall: float, factors: Mapping[str, float], version: str = "") -> Benchmark | None:
    """Where these scores fall in the newest release, if that covers the instrument."""
    release = BenchmarkRelease.objects.first()
    if not release or instrument.name not in release.standards:
        return None
    standard, found = Standard.model_validate(release.standards[instrument.name]), formulas(instrument)
    return Benchmark(
        version=version,
        release=str(release),
        systems=standard.systems,
        provisional=standard.systems < SETTLED_FROM,
        overall=_category(overall, standard.overall, found.system) if standard.overall else None,
        factors={
            name: _category(score, standard.factors[name], found.factors[name])
            for name, score in factors.items()
            if name in standard.factors
        },
    )


def _category(score: float, cutoffs: Mapping[str, float], formula: Formula) -> str:
    sign = -1 if formula.lower_is_better else 1
    # Rounded, so that a system which is itself the cut-off is not put below it by floating-point noise.
    return next((name for name in PERCENTILES if round(sign * (score - cutoffs[name]), 9) >= 0), LOWEST)


def contents(release: BenchmarkRelease) -> str:
    return ", ".join(size(name, each["systems"]) for name, each in sorted(release.standards.items())) or "no systems"


def size(instrument: str, systems: int) -> str:
    caveat = " (too few for categories)" if systems < FEWEST_SYSTEMS else " (provisional)" * (systems < SETTLED_FROM)
    return f"{systems:,} {'system' if systems == 1 else 'systems'} on {instrument}{caveat}"
