"""Fit indices, by lavaan's definitions and from the fitted matrix, since semopy's own differ."""

from math import log, pi, sqrt

import numpy as np
from scipy import optimize, special

from analysis.psychometrics.cfa.estimation import Solution
from analysis.psychometrics.cfa.estimators import MaximumLikelihood
from analysis.psychometrics.moments import Moments
from analysis.psychometrics.results.base import Interval
from analysis.psychometrics.results.structure import Fit, Indices, RobustFit

_CHUNK = 2000


def fit_indices(moments: Moments, implied: np.ndarray, chi2: float, df: int) -> Fit:
    """With q free parameters, AIC = −2 ln L + 2q and BIC = −2 ln L + q ln n, with no mean structure."""
    sample, n, p = moments.ml_covariance, moments.n, len(implied)
    deviance = chi2 + n * (p * log(2 * pi) + np.linalg.slogdet(sample)[1] + p)
    free = p * (p + 1) // 2 - df
    found = indices(chi2, df, null_chi2(moments), n, srmr(sample, implied))
    return Fit(**dict(found), aic=deviance + 2 * free, bic=deviance + free * log(n))


def indices(chi2: float, df: int, null: tuple[float, int], n: float, residual: float) -> Indices:
    """From a model's χ² and df, the null model's, the number of people that RMSEA divides by, and the SRMR."""
    cfi, tli = incremental(chi2, df, *null)
    return Indices(
        chi2=chi2,
        df=df,
        p=special.chdtrc(df, chi2) if df else None,
        chi2_df=chi2 / df if df else None,
        cfi=cfi,
        tli=tli,
        rmsea=rmsea(chi2, df, n),
        rmsea_ci=rmsea_interval(chi2, df, n),
        srmr=residual,
    )


def srmr(observed: np.ndarray, implied: np.ndarray, mean_residuals: np.ndarray | None = None) -> float:
    """The root mean square of (S − Σ) / √(sᵢᵢ sⱼⱼ) over the lower triangle and diagonal (Bentler 1995).

    In a model of means too, their residuals over √sᵢᵢ count among the rest.
    """
    sd = np.sqrt(observed.diagonal())
    residuals = ((observed - implied) / np.outer(sd, sd))[np.tril_indices(len(sd))]
    return sqrt((np.append(residuals, [] if mean_residuals is None else mean_residuals / sd) ** 2).mean())


def null_chi2(moments: Moments) -> tuple[float, int]:
    """χ² = −n ln|R| and its df, for the model in which no items correlate."""
    p = len(moments.ids)
    return max(0, -moments.n * np.linalg.slogdet(moments.correlation)[1]), p * (p - 1) // 2


def incremental(chi2: float, df: int, null: float, null_df: int, scalings: tuple[float, float] = (1, 1)) -> Interval:
    """CFI (Bentler 1990) and TLI (Tucker and Lewis 1973), which is not capped at 1.

    With the two models' Satorra-Bentler scalings, the robust forms (Brosseau-Liard and Savalei 2014).
    """
    excess, null_excess = chi2 - scalings[0] * df, null - scalings[1] * null_df
    cfi = 1 - excess / max(excess, null_excess) if excess > 0 and df else 1
    return cfi, 1 - (excess / df) / (null_excess / null_df) if df and null_excess else 1


def rmsea(chi2: float, df: int, n: float) -> float:
    """√(max(χ² − df, 0) / (n · df)) (Steiger 1990), with n and not n − 1."""
    return sqrt(max(chi2 - df, 0) / (n * df)) if df else 0


def rmsea_interval(chi2: float, df: int, n: float) -> Interval:
    """90%, from the noncentralities that put χ² at the 95th and 5th percentiles."""

    def bound(share: float) -> float:
        if not df or special.chdtr(df, chi2) <= share:
            return 0
        furthest = chi2 + 10 * sqrt(chi2) + 20
        return sqrt(optimize.brentq(lambda shift: special.chndtr(chi2, df, shift) - share, 0, furthest) / (n * df))

    return bound(0.95), bound(0.05)


def robust_fit(fit: Fit, moments: Moments, scaling: float, null_scaling: float) -> RobustFit:
    """χ² / c (Satorra and Bentler 1994), with lavaan's `cfi.robust`, `tli.robust` and `rmsea.robust`."""
    scaled = fit.chi2 / scaling
    cfi, tli = incremental(fit.chi2, fit.df, *null_chi2(moments), (scaling, null_scaling))
    return RobustFit(
        chi2=scaled,
        p=special.chdtrc(fit.df, scaled),
        scaling=scaling,
        cfi=cfi,
        tli=tli,
        rmsea=rmsea(scaled, fit.df, moments.n / scaling),
        rmsea_ci=rmsea_interval(scaled, fit.df, moments.n / scaling),
    )


def satorra_bentler(solution: Solution[MaximumLikelihood]) -> float:
    """The scaling c = tr(UΓ) / df, where Γ holds the answers' fourth moments and U = W − WΔ(ΔᵀWΔ)⁻¹ΔᵀW.

    Γ has p⁴/4 cells and is never formed. tr(WΓ) needs only each person's Mahalanobis distance, and ΔᵀWΓWΔ is the
    covariance of people's likelihood scores.
    """
    moments, implied = solution.estimator.moments, solution.estimator.engine.implied(solution.cells)
    precision, n, ties = np.linalg.inv(implied.covariance), moments.n, solution.table.ties()
    left, right = implied.u.T @ precision, implied.v.T @ precision
    distances, products = 0.0, np.zeros((len(left), len(left)))
    for start in range(0, n, _CHUNK):
        people = moments.centred[moments.rows, start : start + _CHUNK]
        distances += (np.einsum("ij,ij->j", precision @ people, people) ** 2).sum()
        scores = left @ people
        scores *= right @ people
        products += scores @ scores.T
    sample = moments.ml_covariance
    mean, whitened = (left @ sample * right).sum(axis=1), precision @ sample
    spread = ties.T @ (products / n - np.outer(mean, mean)) @ ties
    total = (distances / n - (whitened * whitened.T).sum()) / 2
    return float(total - np.linalg.solve(solution.information, spread).trace()) / solution.df


def null_scaling(moments: Moments) -> float:
    """The same for the null model, where it is the mean over pairs of items of the variance of zᵢ zⱼ."""
    p, variances = len(moments.ids), moments.ml_covariance.diagonal()[:, None]
    fourth = np.zeros((p, p))
    for start in range(0, moments.n, _CHUNK):
        squares = moments.centred[moments.rows, start : start + _CHUNK] ** 2 / variances
        fourth += squares @ squares.T
    return float((fourth / moments.n - moments.correlation**2)[np.triu_indices(p, 1)].mean())
