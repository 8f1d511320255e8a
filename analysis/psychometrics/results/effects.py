"""What an experiment's variables did to an outcome."""

from typing import Literal

from analysis.psychometrics.results.base import Interval, Record, Section, Skipped, Summary, TTest

MAX_VARIABLES = 6
MAX_COVARIATES = 20
MAX_CELLS = 100
"""Combinations of levels, between people and within."""


class Design(Record):
    """The columns that hold an experiment's variables and covariates."""

    between: tuple[str, ...] = ()
    within: tuple[str, ...] = ()
    covariates: tuple[str, ...] = ()

    @property
    def variables(self) -> tuple[str, ...]:
        return self.between + self.within


class Term(Record):
    """A main effect, an interaction or a covariate. The degrees of freedom are before any correction."""

    variables: tuple[str, ...]
    f: float
    df1: int
    df2: int
    p: float
    partial_eta2: float
    epsilon: float
    """Greenhouse and Geisser's. It is 1 where there is nothing to correct."""
    p_corrected: float
    clear: bool
    """A finding: `p_corrected` < 0.05."""


class Mean(Record):
    """An estimated marginal mean: cells weigh equally, and covariates are held at their means."""

    mean: float
    ci: Interval | None
    n: int


class Pair(Record):
    """A − B of two marginal means. Where the difference has no spread, the figures of its test are None."""

    a: str
    b: str
    difference: float
    se: float
    df: int
    ci: Interval | None
    p: float | None
    p_holm: float | None
    cohen_d: float | None
    """Between people, over the residual SD. Within people, over the residual SD of the differences: d_z."""
    clear: bool
    """A finding: `p_holm` < 0.05, and the variable's own term is a finding too."""


class Interaction(Record):
    variables: tuple[str, str]
    means: dict[str, dict[str, Mean]]
    """By the level of the first variable, then of the second."""


class CellSummary(Summary):
    """What was observed under one level of every variable."""

    levels: tuple[str, ...]
    """In the order of the design's variables."""


class RankTest(Record):
    test: Literal["signed_rank", "mann_whitney", "friedman", "kruskal_wallis"]
    statistic: float
    """V or U of the first level, or χ²."""
    df: int | None
    p: float


class OrderTest(TTest):
    slope: float
    """The change from one block to the next, with the person and the levels allowed for."""


class Effects(Section):
    design: Design
    """As tested: without a variable that has one level only."""
    people: int
    left_out: int
    """People who lack a block, the outcome, a level or a covariate."""
    terms: dict[str, Term | Skipped]
    """By the names of the variables, joined by colons."""
    means: dict[str, dict[str, Mean]]
    """By variable, then level."""
    pairs: dict[str, tuple[Pair, ...]]
    interactions: tuple[Interaction, ...]
    """One for each two variables."""
    cells: tuple[CellSummary, ...]
    ranks: dict[str, RankTest | Skipped]
    """By variable, on each person's mean over the other variables."""
    order: OrderTest | Skipped | None
    """None without a within-person variable."""
    controls: dict[str, Mean] = {}
    """Conditions outside the crossing. Their people count here and in `against_controls` only."""
    against_controls: tuple[Pair, ...] | Skipped = ()
    """Each condition (A) against each control (B)."""


class Measure(Record):
    """An outcome other than a scale, from each person's mean over their blocks."""

    overall: Summary
    groups: dict[str, Summary]
    """By level. A level whose name two variables share is called `variable=level`."""
