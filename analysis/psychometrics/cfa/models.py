"""One model's figures: by maximum likelihood, or by WLSMV where the answers are taken as ordered categories."""

from math import sqrt

import numpy as np

from analysis.psychometrics.cfa import indices
from analysis.psychometrics.cfa.estimation import Matrices, Solution, by_likelihood, estimate
from analysis.psychometrics.cfa.estimators import WeightedLeastSquares
from analysis.psychometrics.model_syntax import Model
from analysis.psychometrics.moments import Moments
from analysis.psychometrics.polychorics import Polychorics
from analysis.psychometrics.results.base import Skipped
from analysis.psychometrics.results.structure import (
    AnyOrdinal,
    CfaModel,
    Covariance,
    Estimates,
    Loading,
    NotConverged,
    OrdinalModel,
    Path,
    RobustFit,
)
from surveys.sentences import in_quotes

_SATURATED = "The model has no degrees of freedom left, so it fits any data."


def fit_model(model: Model, moments: Moments) -> CfaModel | NotConverged | Skipped:
    """Fit one model, whatever the number of people. χ² = n · F, and standard errors use expected information."""
    solution = by_likelihood(model, moments)
    if not isinstance(solution, Solution):
        return solution
    own = solution.estimator.moments
    fit = indices.fit_indices(own, solution.matrices.of_items, own.n * solution.discrepancy, solution.df)
    robust: RobustFit | Skipped = Skipped(reason=_SATURATED)
    if solution.df:
        robust = indices.robust_fit(fit, own, indices.satorra_bentler(solution), indices.null_scaling(own))
    estimates = _estimates(model, solution, np.linalg.inv(solution.information).diagonal() / own.n)
    return CfaModel(**dict(fit), **dict(estimates), robust=robust)


def fit_ordinal(model: Model, polychorics: Polychorics) -> AnyOrdinal:
    """lavaan's WLSMV: DWLS estimates, sandwich standard errors, and (n − 1) · F scaled and shifted.

    With W the weights and Γ the correlations' covariances, χ² is corrected by the traces of UΓ and (UΓ)², where
    U = W − WΔ(ΔᵀWΔ)⁻¹ΔᵀW. They are expanded here so that U is never formed.
    """
    variances = [each for each in model.parameters if each.left == each.right and not each.left.latent]
    if held := [each.left.name for each in variances if each.fixed is not None or each.label]:
        return Skipped(
            reason=f"An ordinal model cannot set the error variance of {in_quotes(held)}, as a constraint or a factor "
            "with one item does."
        )
    solution = estimate(model, WeightedLeastSquares, polychorics)
    if not isinstance(solution, Solution):
        return solution
    estimator, df, n = solution.estimator, solution.df, polychorics.n - 1
    weights, gamma = estimator.weights, estimator.polychorics.covariances
    weighted = weights[:, None] * estimator.change(estimator.engine.implied(solution.cells)) @ solution.table.ties()
    spread, inverse = gamma @ weighted, np.linalg.inv(solution.information)
    explained = inverse @ weighted.T @ spread
    null_traces = len(weights), np.einsum("i,ij,ij->j", weights, gamma, gamma) @ weights
    traces = (
        null_traces[0] - explained.trace(),
        null_traces[1] - 2 * (inverse * (spread.T * weights @ spread)).sum() + (explained * explained.T).sum(),
    )
    null = n * weights @ estimator.observed[estimator.pairs] ** 2
    fit = indices.indices(
        _scaled_and_shifted(n * solution.discrepancy, df, *traces),
        df,
        (_scaled_and_shifted(null, len(weights), *null_traces), len(weights)),
        n,
        indices.srmr(estimator.observed, solution.matrices.of_items),
    )
    estimates = _estimates(model, solution, (explained @ inverse).diagonal() / n)
    return OrdinalModel(**dict(fit), **dict(estimates) | {"cautions": (*polychorics.cautions, *estimates.cautions)})


def _scaled_and_shifted(chi2: float, df: int, trace: float, square_trace: float) -> float:
    """Moved to have the mean and variance of a χ² on df (Asparouhov and Muthén 2010)."""
    return max(0, df + sqrt(df / square_trace) * (chi2 - trace)) if df else chi2


def _estimates(asked: Model, solution: Solution, variances: np.ndarray) -> Estimates:
    """`variances` are the sampling variances of the free parameters."""
    paths, covariances = _arrows(solution.matrices, solution.table.ties() @ np.sqrt(variances.clip(min=0)))
    firsts = {path.indicator: Loading(**dict(path)) for path, is_item in reversed(paths) if is_item}
    cautions = [] if solution.df else [_SATURATED]
    if solution.matrices.model != asked:
        cautions.append(
            "A factor's first loading is too weak to set its scale, so its strongest is fixed at 1 instead."
        )
    fault = solution.matrices.fault
    return Estimates(
        status="inadmissible" if fault else "ok",
        reason=fault,
        cautions=tuple(cautions),
        parameters=solution.table.free,
        loadings={item.name: firsts[item.name] for item in asked.items},
        paths=tuple(path for path, _ in paths),
        covariances=tuple(covariances),
    )


def _arrows(matrices: Matrices, errors: np.ndarray) -> tuple[list[tuple[Path, bool]], list[Covariance]]:
    """Loadings, each with whether it is an item's, and covariances. Standardised as lavaan's `std.all`."""
    model = matrices.model
    place = model.places
    variances, residuals = matrices.implied.diagonal(), matrices.residual.diagonal()
    paths, covariances = [], []
    for each, se in zip(model.parameters, errors.tolist(), strict=True):
        left, right = place[each.left], place[each.right]
        if each.loading:
            value, proper = matrices.paths[right, left], variances[[left, right]].min() > 0
            standardised = value * sqrt(variances[left] / variances[right]) if proper else None
            path = Path(
                factor=each.left.name, indicator=each.right.name, estimate=value, se=se, standardised=standardised
            )
            paths.append((path, not each.right.latent))
        elif left != right:
            value, proper = matrices.residual[left, right], residuals[[left, right]].min() > 0
            standardised = value / sqrt(residuals[left] * residuals[right]) if proper else None
            names = each.left.name, each.right.name
            covariances.append(Covariance(between=names, estimate=value, se=se, standardised=standardised))
    return paths, covariances
