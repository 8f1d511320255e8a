"""Exploratory and confirmatory factor analysis."""

from typing import Literal

from analysis.psychometrics.results.base import ChiSquare, Interval, Matrix, Record, Section, Skipped


class Efa(Section):
    """Principal axis factoring with promax rotation.

    Where the factors cannot be trusted, `extraction` says why, and the fields after it are empty.
    """

    n: int
    kmo: float
    kmo_items: dict[str, float]
    bartlett: ChiSquare
    eigenvalues: tuple[float, ...]
    parallel_line: tuple[float, ...]
    """The 95th percentile of each eigenvalue in random data."""
    parallel_factors: int
    kaiser_factors: int
    factors: int
    """How many were extracted."""
    polychoric: bool = False
    """Whether they were extracted from polychoric correlations. The fields above always use Pearson's."""
    extraction: Skipped | None = None
    communalities: dict[str, float] = {}
    loadings: dict[str, tuple[float, ...]] = {}
    """Pattern loadings of the keyed items, one per factor."""
    factor_correlations: Matrix = ()
    variance_explained: tuple[float, ...] = ()
    """Each rotated factor's share of the items' total variance."""


class Loading(Record):
    factor: str
    estimate: float
    se: float | None
    """0 for a loading that is fixed."""
    standardised: float | None
    """None only in an inadmissible model."""


class Path(Loading):
    """Any arrow of a path diagram: `factor` → `indicator`, which is an item or another factor."""

    indicator: str


class Covariance(Record):
    """Between two factors, or the residuals of two items."""

    between: tuple[str, str]
    estimate: float
    se: float | None
    standardised: float | None


class RobustFit(Record):
    """Satorra-Bentler scaled χ², with lavaan's `.robust` indices."""

    chi2: float
    p: float
    scaling: float
    cfi: float
    tli: float
    rmsea: float
    rmsea_ci: Interval


class Indices(Record):
    chi2: float
    df: int
    p: float | None
    """None when df is 0, as is `chi2_df`."""
    chi2_df: float | None
    cfi: float
    tli: float
    rmsea: float
    rmsea_ci: Interval
    """90%."""
    srmr: float


class Fit(Indices):
    aic: float
    bic: float


class Estimates(Record):
    status: Literal["ok", "inadmissible"]
    reason: str | None = None
    """Why the model is inadmissible. Show this in place of its figures."""
    cautions: tuple[str, ...] = ()
    parameters: int
    loadings: dict[str, Loading]
    """By item id. An item on several factors has its first here."""
    paths: tuple[Path, ...]
    covariances: tuple[Covariance, ...]
    """Their `standardised` values are the factor correlations."""


class NotConverged(Record):
    status: Literal["not_converged"] = "not_converged"
    reason: str


class OrdinalModel(Estimates, Indices):
    """WLSMV, with lavaan's `.scaled` χ² and indices."""


AnyOrdinal = OrdinalModel | NotConverged | Skipped


class BesideOrdinal(Record):
    ordinal: AnyOrdinal | None = None
    """The same model by WLSMV, which may succeed where maximum likelihood fails. None unless the plan asks for it."""


class CfaModel(BesideOrdinal, Estimates, Fit):
    robust: RobustFit | Skipped


class UnsettledModel(BesideOrdinal, NotConverged):
    pass


class SkippedModel(BesideOrdinal, Skipped):
    pass


AnyModel = CfaModel | UnsettledModel | SkippedModel


class OtherKey(Record):
    """The same items in the dimensions of another built-in instrument, as a correlated model."""

    title: str
    note: str
    factors: dict[str, tuple[str, ...]]
    model: AnyModel


class NestedTest(ChiSquare):
    simpler: str
    fuller: str
    robust: ChiSquare | None
    """The scaled difference test of Satorra and Bentler (2001)."""


class Convergence(Record):
    cr: float
    ave: float


class Htmt(Record):
    between: tuple[str, str]
    value: float


class Cfa(Section):
    """Maximum likelihood, on keyed answers. The general factor is named "General"."""

    n: int
    null: Fit
    one_factor: AnyModel
    correlated: AnyModel
    second_order: AnyModel
    custom: AnyModel | None = None
    nested: tuple[NestedTest, ...]
    cr_ave: dict[str, Convergence]
    """By factor, from the correlated model. Empty unless that is admissible."""
    htmt: tuple[Htmt, ...]
    other_keys: dict[str, OtherKey] = {}
    """By the other instrument's name."""

    @property
    def models(self) -> dict[str, AnyModel]:
        named = {name: getattr(self, name) for name in ("one_factor", "correlated", "second_order", "custom")}
        return {name: model for name, model in named.items() if model}


class SkippedCfa(Skipped):
    """Repeats the reason under each model, so that `cfa.MODEL.status` always exists."""

    one_factor: SkippedModel
    correlated: SkippedModel
    second_order: SkippedModel

    @classmethod
    def because(cls, reason: str, *, ordinal: bool = False) -> "SkippedCfa":
        each = SkippedModel(reason=reason, ordinal=Skipped(reason=reason) if ordinal else None)
        return cls(reason=reason, one_factor=each, correlated=each, second_order=each)
