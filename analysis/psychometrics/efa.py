"""Exploratory factor analysis: factorability, the number of factors, extraction and rotation."""

from itertools import combinations
from math import atan2, cos, sin

import numpy as np
from scipy import special
from statsmodels.multivariate.factor import Factor

from analysis.psychometrics.moments import Moments, correlations, small_sample
from analysis.psychometrics.plan import Plan
from analysis.psychometrics.polychorics import Polychorics
from analysis.psychometrics.results.base import ChiSquare, Skipped
from analysis.psychometrics.results.structure import Efa
from surveys.sentences import in_quotes

RECOMMENDED = 150
PROMAX_POWER = 4


def efa(moments: Moments, plan: Plan, polychorics: Polychorics | Skipped | None = None) -> Efa | Skipped:
    """Extract the plan's number of factors, or as many as parallel analysis finds and at least one.

    With `polychorics`, the factors are extracted from those. Bartlett's test and parallel analysis stay with Pearson's
    correlations, since what they expect by chance holds only for those.
    """
    if reason := moments.why_not_factored():
        return Skipped(reason=reason)
    eigenvalues = np.linalg.eigvalsh(moments.correlation)[::-1]
    line = parallel_line(moments.n, len(moments.ids), plan.draws, plan.seed)
    found = int(np.cumprod(eigenvalues > line).sum())
    count = plan.factors or max(found, 1)
    overall, by_item = kmo(moments.correlation)
    cautions = small_sample(moments.n, RECOMMENDED)
    if not found:
        cautions.append("Parallel analysis finds no factor stronger than chance, so the loadings may be noise.")
    factors = polychorics if isinstance(polychorics, Skipped) else extract(polychorics or moments, count)
    return Efa(
        cautions=tuple(cautions),
        n=moments.n,
        kmo=overall,
        kmo_items=dict(zip(moments.ids, by_item, strict=True)),
        bartlett=bartlett(eigenvalues, moments.n),
        eigenvalues=eigenvalues.tolist(),
        parallel_line=line.tolist(),
        parallel_factors=found,
        kaiser_factors=int((eigenvalues > 1).sum()),
        factors=count,
        polychoric=polychorics is not None,
        **({"extraction": factors} if isinstance(factors, Skipped) else _solution(moments.ids, *factors)),
    )


def kmo(correlation: np.ndarray) -> tuple[float, np.ndarray]:
    """Σr² / (Σr² + Σ partial r²) off the diagonal, overall and by item (Kaiser and Rice 1974)."""
    off = 1 - np.eye(len(correlation))
    plain, partial = (
        ((each * off) ** 2).sum(axis=0) + 1e-30 for each in (correlation, correlations(np.linalg.inv(correlation)))
    )
    return plain.sum() / (plain.sum() + partial.sum()), plain / (plain + partial)


def bartlett(eigenvalues: np.ndarray, n: int) -> ChiSquare:
    """χ² = −(n − 1 − (2p + 5) / 6) · ln|R| on p(p − 1) / 2 df (Bartlett 1951)."""
    p = len(eigenvalues)
    chi2, df = max(0, -(n - 1 - (2 * p + 5) / 6) * np.log(eigenvalues).sum()), p * (p - 1) // 2
    return ChiSquare(chi2=chi2, df=df, p=special.chdtrc(df, chi2))


def parallel_line(n: int, p: int, draws: int, seed: int) -> np.ndarray:
    """The 95th percentile of each eigenvalue of the correlations of n × p normal noise (Horn 1965, Glorfeld 1995).

    Each matrix is drawn from the Wishart distribution by Bartlett's decomposition, so the cost does not depend on n.
    """
    random = np.random.default_rng(seed)
    below, diagonal = np.tril_indices(p, -1), np.arange(p)
    eigenvalues = []
    for done in range(0, draws, 100):
        roots = np.zeros((min(100, draws - done), p, p))
        roots[:, *below] = random.standard_normal((len(roots), len(below[0])))
        roots[:, diagonal, diagonal] = np.sqrt(random.chisquare(n - 1 - diagonal, (len(roots), p)))
        eigenvalues.append(np.linalg.eigvalsh(correlations(roots @ roots.mT)))
    return np.quantile(np.concatenate(eigenvalues), 0.95, axis=0)[::-1]


def extract(answers: Moments | Polychorics, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray] | Skipped:
    """Communalities of the unrotated solution, then promax pattern loadings and factor correlations."""
    p = len(answers.ids)
    if isinstance(answers, Polychorics) and not answers.positive_definite:
        return Skipped(reason="The polychoric correlations are not positive definite. Explore Pearson's instead.")
    if count >= p or (p - count) ** 2 < p + count:
        return Skipped(reason=f"{p} items are too few to determine {count} factors. Ask for fewer factors.")
    advice = "Try fewer factors." if count > 1 else "More answers are needed."
    unrotated, settled = principal_axes(answers.correlation, count)
    communalities = (unrotated**2).sum(axis=1)
    if improper := [item_id for item_id, value in zip(answers.ids, communalities, strict=True) if value > 1]:
        return Skipped(reason=f"The factors explain over 100% of {in_quotes(improper)} (a Heywood case). {advice}")
    if not settled or (unrotated**2).sum(axis=0).min() < 1e-6:
        return Skipped(reason=f"Principal axis factoring found no stable solution. {advice}")
    return communalities, *promax(unrotated)


def principal_axes(correlation: np.ndarray, count: int) -> tuple[np.ndarray, bool]:
    """Unrotated loadings, iterated from squared multiple correlations, and whether they reached the fixed point.

    statsmodels does not say why it stopped. At the fixed point, the loadings are eigenvectors of the correlations with
    their own communalities on the diagonal.
    """
    loadings = Factor(corr=correlation, n_factor=count, method="pa").fit(maxiter=5000, tol=1e-9).loadings
    squares = loadings**2
    reduced = correlation + np.diag(squares.sum(axis=1) - 1)
    settled = np.abs(reduced @ loadings - loadings * squares.sum(axis=0)).max() < 1e-7
    return loadings, bool(settled) and loadings.shape[1] == count


def varimax(loadings: np.ndarray) -> np.ndarray:
    """Kaiser's (1958) rotation, a pair of factors at a time."""
    rotated = loadings.copy()
    for _ in range(1000):
        largest = 0.0
        for a, b in combinations(range(rotated.shape[1]), 2):
            squares = (rotated[:, a] + 1j * rotated[:, b]) ** 2
            criterion = squares @ squares - squares.sum() ** 2 / len(squares)
            angle = atan2(criterion.imag, criterion.real) / 4
            rotated[:, [a, b]] = rotated[:, [a, b]] @ [[cos(angle), -sin(angle)], [sin(angle), cos(angle)]]
            largest = max(largest, abs(angle))
        if largest < 1e-10:
            break
    return rotated


def promax(unrotated: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pattern loadings and factor correlations (Hendrickson and White 1964), as `psych::fa(rotate = "promax")`.

    Kaiser normalisation holds through both steps. Factors come largest first, each with a positive sum of loadings.
    """
    lengths = np.linalg.norm(unrotated, axis=1, keepdims=True).clip(min=1e-12)
    orthogonal = varimax(unrotated / lengths)
    transform = np.linalg.lstsq(orthogonal, orthogonal * np.abs(orthogonal) ** (PROMAX_POWER - 1))[0]
    covariance = np.linalg.inv(transform.T @ transform)
    pattern = orthogonal @ transform * np.sqrt(covariance.diagonal()) * lengths
    signs = np.where(pattern.sum(axis=0) < 0, -1, 1)
    order = np.argsort(-(pattern**2).sum(axis=0))
    return (pattern * signs)[:, order], (correlations(covariance) * np.outer(signs, signs))[np.ix_(order, order)]


def _solution(ids: tuple[str, ...], communalities: np.ndarray, pattern: np.ndarray, phi: np.ndarray) -> dict:
    return {
        "communalities": dict(zip(ids, communalities.tolist(), strict=True)),
        "loadings": dict(zip(ids, pattern.tolist(), strict=True)),
        "factor_correlations": phi.tolist(),
        "variance_explained": ((phi @ pattern.T @ pattern).diagonal() / len(ids)).tolist(),
    }
