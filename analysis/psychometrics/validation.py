"""The validation sections, in the order they run. Importing this loads pingouin, semopy and statsmodels."""

from collections.abc import Callable, Sequence
from functools import cache, partial

import pandas as pd

from analysis.psychometrics import invariance, short_form
from analysis.psychometrics.answering import order_effects, pair_rates
from analysis.psychometrics.association import pearson
from analysis.psychometrics.cfa.candidates import cfa
from analysis.psychometrics.comparison import comparison
from analysis.psychometrics.efa import efa
from analysis.psychometrics.model_syntax import Model, parse
from analysis.psychometrics.polychorics import Polychorics, polychorics
from analysis.psychometrics.reliability import reliability
from analysis.psychometrics.results.base import Correlation, Skipped
from analysis.psychometrics.results.structure import Cfa, SkippedCfa
from analysis.psychometrics.retest import retest
from analysis.psychometrics.sample import Sample, select
from surveys.instruments import catalogue
from surveys.instruments.schema import Instrument
from surveys.refusal import Refusal


def steps(
    sample: Sample, positions: pd.DataFrame | None, companions: Sequence[Instrument]
) -> list[tuple[str, str, Callable[[], object]]]:
    """Each section's key in the results, its name for a progress display, and its computation."""
    plan = sample.plan
    ordered = cache(lambda: polychorics(sample.moments))
    checked = cache(lambda: invariance.checks(sample))

    def ordered_if(wanted: bool) -> Polychorics | Skipped | None:
        return ordered() if wanted else None

    def confirm() -> Cfa | SkippedCfa:
        own, keys = _custom_model(sample), catalogue.other_keys(sample.instrument)
        return cfa(sample.moments, sample.factors, own, polychorics=ordered_if(plan.ordinal), other_keys=keys)

    work: list[tuple[str, str, Callable[[], object]]] = [
        (
            "reliability",
            "Internal consistency",
            lambda: reliability(sample.moments, sample.factors, ordered_if(plan.ordinal)),
        ),
        ("efa", "Exploratory factor analysis", lambda: efa(sample.moments, plan, ordered_if(plan.polychoric_efa))),
        ("cfa", "Confirmatory factor analysis", confirm),
        ("invariance", "Measurement invariance", lambda: checked()[0]),
        ("other_invariance", "Measurement invariance", lambda: tuple(checked()[1:])),
        ("comparison", "Group comparison", lambda: comparison(sample)),
        ("retest", "Test-retest", lambda: retest(sample)),
        ("order_effects", "Order effects", lambda: order_effects(sample, positions)),
        ("pairs", "Item pairs", lambda: pair_rates(sample)),
        ("companions", "Companion scales", lambda: {each.name: companion(sample, each) for each in companions}),
    ]
    skipped = short_form.SKIPPED if sample.instrument.sample else {}
    return [(key, name, partial(skipped.get, key) if key in skipped else compute) for key, name, compute in work]


def companion(sample: Sample, instrument: Instrument) -> Correlation | Skipped:
    """Pearson's r between people's own scores on the two instruments, among those complete on both."""
    if sample.instrument.sample or instrument.sample:
        return short_form.NO_PERSONAL_SCORE
    if not set(instrument.item_ids) <= set(sample.frame.columns):
        return Skipped(reason=f"There are no answers to {instrument.display_name}.")
    other = select(sample.frame, instrument, sample.plan.model_copy(update={"factor_weights": {}}))
    return pearson(sample.own_scores[other.chosen[sample.chosen]], other.own_scores[sample.chosen[other.chosen]])


def _custom_model(sample: Sample) -> Model | Skipped | None:
    try:
        return parse(sample.plan.model, sample.instrument) if sample.plan.model else None
    except Refusal as refusal:
        return Skipped(reason=str(refusal))
