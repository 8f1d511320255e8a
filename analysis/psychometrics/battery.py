"""The library's entry points.

`frame` has one row per participant and wave: a float column of raw answers per item id, with NaN for missing, and
optionally the columns of `surveys.columns` and any others to group by. A plan that names a group or domain column
which the frame lacks raises `Refusal`; awkward data never raises.
"""

from collections.abc import Callable, Sequence

import pandas as pd

from analysis.psychometrics import short_form
from analysis.psychometrics.findings import findings
from analysis.psychometrics.plan import Plan
from analysis.psychometrics.results import Results
from analysis.psychometrics.results.invariance import FEWEST_IN_A_GROUP
from analysis.psychometrics.sample import Sample, select
from analysis.psychometrics.scores import scores
from analysis.psychometrics.threads import one_thread
from surveys import columns
from surveys.instruments.schema import Instrument

Progress = Callable[[str, int, int], None]
"""Called before each step with its name, the steps done and the steps in all."""


def score(frame: pd.DataFrame, instrument: Instrument, plan: Plan | None = None) -> Results:
    """Scores, breakdowns and findings. Quick, and loads none of the validation libraries."""
    with one_thread():
        return _scored(select(frame, instrument, plan or Plan()))


def with_invariance(results: Results, frame: pd.DataFrame, instrument: Instrument) -> Results:
    """Add the invariance checks to what `score` gave, so that a gap between groups comes with any doubt about it."""
    if instrument.sample:
        return results.model_copy(update={"invariance": short_form.SKIPPED["invariance"]})
    usual = (frame[column] for column in (columns.LANGUAGE, columns.GROUP) if column in frame)
    if not results.plan.invariance and all((cells.value_counts() >= FEWEST_IN_A_GROUP).sum() < 2 for cells in usual):
        return results
    from analysis.psychometrics.invariance import checks  # Slow to import, and most studies do without it.

    with one_thread():
        first, *rest = checks(select(frame, instrument, results.plan))
    return results.model_copy(update={"invariance": first, "other_invariance": tuple(rest)})


def analyse(
    frame: pd.DataFrame,
    instrument: Instrument,
    plan: Plan | None = None,
    *,
    positions: pd.DataFrame | None = None,
    companions: Sequence[Instrument] = (),
    progress: Progress | None = None,
) -> Results:
    """Everything in `score`, and all validation.

    `positions` has the frame's index and, per item id, the position at which the item was shown.
    `companions` are other instruments whose items are columns of the same frame.
    """
    # Imported here, so that `score` stays light.
    from analysis.psychometrics.validation import steps

    sample = select(frame, instrument, plan or Plan())
    work = steps(sample, positions, companions)
    sections: dict[str, object] = {"validated": True}
    with one_thread():
        for done, (key, name, compute) in enumerate(work):
            if progress:
                progress(name, done, len(work))
            sections[key] = compute()
        return _scored(sample).model_copy(update=sections)


def _scored(sample: Sample) -> Results:
    scored = scores(sample)
    return Results(
        instrument=sample.instrument.name,
        plan=sample.plan,
        n=sample.counts,
        scores=scored,
        findings=findings(sample, scored),
    )
