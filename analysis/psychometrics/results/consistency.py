"""Whether answers agree: between items, within declared pairs, across positions and over time."""

from typing import Literal

from analysis.psychometrics.results.base import (
    Correlation,
    Interval,
    Matrix,
    Record,
    Section,
    SignedRank,
    Skipped,
    Summary,
    TTest,
)

FEW_PAIRS = 30
"""Test-retest on fewer is provisional."""


class ItemReliability(Record):
    """A figure is None where it is undefined, as for an item that everyone answered alike."""

    item_total: float | None
    item_rest: float | None
    alpha_if_deleted: float | None


class OrdinalConsistency(Section):
    """Alpha and omega from polychoric correlations: of the opinions behind the answers, not of the score."""

    alpha: float
    omega: float | None
    omega_reason: str | None = None


class Consistency(Section):
    alpha: float
    alpha_ci: Interval
    omega: float | None
    """None where the one-factor model cannot be trusted; `omega_reason` says why."""
    omega_reason: str | None = None
    items: dict[str, ItemReliability]
    ordinal: OrdinalConsistency | Skipped | None = None
    """None unless the plan asks for it."""


class InterItem(Record):
    items: tuple[str, ...]
    """The rows and columns of `matrix`. Items that do not vary are left out."""
    matrix: Matrix
    min: float
    max: float
    mean: float


class Reliability(Consistency):
    n: int
    factors: dict[str, Consistency | Skipped]
    inter_item: InterItem


class PairRate(Record):
    items: tuple[str, str]
    kind: Literal["opposite", "similar"]
    inconsistent: int
    n: int
    rate: float
    widespread: bool = False
    """Inconsistent for a quarter of people or more, which points to the wording. Offer to remove the pair."""


class ItemOrderEffect(Correlation):
    p_holm: float
    clear: bool


class OrderEffects(Section):
    """Correlations of the position shown with the raw answer, each taken from its item's mean."""

    overall: Correlation | Skipped
    items: dict[str, ItemOrderEffect]


class Icc(Record):
    value: float
    ci: Interval
    p: float


class Stability(Section):
    n: int
    pearson: Correlation
    icc3: Icc
    """ICC(3,1): consistency of one measurement."""
    icc3k: Icc
    """ICC(3,k): consistency of the mean of both."""
    icc2: Icc
    """ICC(2,1): absolute agreement of one measurement."""


class Retest(Stability):
    """People's own scores at two waves. The inherited figures pool all conditions, as the XEQ paper does."""

    waves: tuple[str, str]
    test: Summary
    retest: Summary
    drift: float
    """Mean of test − retest."""
    paired_t: TTest | Skipped
    wilcoxon: SignedRank | Skipped
    within: Stability | Skipped
    """With the differences between conditions removed. The verdict uses this, unless it is skipped."""
    conditions: dict[str, Stability | Skipped]
    edges: tuple[float, ...]
    counts: tuple[tuple[int, ...], ...]
    """People by test bin (row) and retest bin (column), between `edges`."""
