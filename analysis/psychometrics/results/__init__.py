"""The results of an analysis: aggregates only, as immutable records that round-trip through JSON.

A section is either its record or `Skipped`, so test with `isinstance(section, Skipped)`.
"""

from analysis.psychometrics.plan import Plan
from analysis.psychometrics.results.base import Correlation, Record, Skipped
from analysis.psychometrics.results.comparison import Comparison
from analysis.psychometrics.results.consistency import OrderEffects, PairRate, Reliability, Retest
from analysis.psychometrics.results.development import ContentValidity, Derivation
from analysis.psychometrics.results.effects import Effects
from analysis.psychometrics.results.experiment import Repeated
from analysis.psychometrics.results.invariance import Invariance, NotChecked
from analysis.psychometrics.results.scores import Findings, Scores
from analysis.psychometrics.results.structure import Cfa, Efa, SkippedCfa

NOT_RUN = Skipped(reason="Validation has not been run.")


class Counts(Record):
    """rows = later_waves + excluded + incomplete + complete, each row counted under the first that fits."""

    rows: int
    complete: int
    """The rows analysed."""
    later_waves: int = 0
    excluded: int = 0
    incomplete: int = 0


class Results(Record):
    instrument: str
    plan: Plan = Plan()
    validated: bool = False
    """False when only scores and findings were asked for."""
    n: Counts
    scores: Scores | Skipped
    findings: Findings | Skipped
    effects: dict[str, Effects | Skipped] = {}
    """In an experiment, those on the system score, under "score"."""
    factor_effects: dict[str, Effects | Skipped] = {}
    """Likewise, by dimension."""
    repeated: Repeated | None = None
    """Where each person answered in several blocks. Scores and `n` are then of people, by their mean answers."""
    reliability: Reliability | Skipped = NOT_RUN
    efa: Efa | Skipped = NOT_RUN
    cfa: Cfa | SkippedCfa = SkippedCfa.because(NOT_RUN.reason)
    invariance: Invariance | NotChecked = NotChecked(reason=NOT_RUN.reason)
    """Across the plan's column, or else language or stakeholder group."""
    other_invariance: tuple[Invariance | NotChecked, ...] = ()
    """Across the rest of those three."""
    comparison: Comparison | Skipped = NOT_RUN
    retest: Retest | Skipped = NOT_RUN
    order_effects: OrderEffects | Skipped = NOT_RUN
    pairs: tuple[PairRate, ...] = ()
    """Declared pairs, the most often inconsistent first."""
    companions: dict[str, Correlation | Skipped] = {}
    """By instrument name: the correlation of people's scores on it with their scores on this one."""
    content_validity: ContentValidity | Skipped = Skipped(reason="These answers are not experts' relevance ratings.")
    derivation: Derivation | Skipped | None = None

    @property
    def invariance_by_column(self) -> dict[str, Invariance | NotChecked]:
        return {each.column: each for each in (self.invariance, *self.other_invariance) if each.column}
