"""Starting values. Good ones, with the right signs, decide whether a fit converges and how soon."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from analysis.psychometrics.model_syntax import Model, Parameter, Variable
from analysis.psychometrics.moments import correlations

WEAK = 0.25
_RIVAL = 0.25
"""A second cluster may win the factor when its eigenvalue's excess over 1 is this share of the first's."""
_MOST_RIVALS = 2
"""Of one factor."""
_MOST_STARTS = 5
_ALIKE = 0.95
"""The cosine above which two sets of loadings lead to the same optimum."""


Start = Callable[[Model], list[float]]
"""Gives a value for each parameter, whichever loadings set the factors' scales."""


def all_starts(model: Model, covariance: np.ndarray) -> list[Start]:
    """Each factor as a one-factor solution for its indicators, and then one at a time at another cluster of them.

    Where a factor's indicators fall into clusters that share little, the fit has an optimum for each cluster, and the
    one with the largest eigenvalue need not be the best. Indicators that form one cluster give no further start.
    """
    usual: dict[Variable, np.ndarray] = {}
    rivals: list[dict[Variable, np.ndarray]] = []

    def explored(factor: Variable, correlation: np.ndarray) -> np.ndarray:
        usual[factor] = _one_factor(correlation)
        rivals.extend({factor: loadings} for loadings in _rivals(correlation, usual[factor]))
        return usual[factor]

    def start(loadings: dict[Variable, np.ndarray]) -> Start:
        return lambda marked: _values(marked, covariance, lambda factor, _: loadings[factor])

    found = _values(model, covariance, explored)
    others = [start(usual | rival) for rival in rivals[: _MOST_STARTS - 1]]
    return [lambda marked: found if marked is model else start(usual)(marked), *others]


def _values(
    model: Model, covariance: np.ndarray, standardised: Callable[[Variable, np.ndarray], np.ndarray]
) -> list[float]:
    """`standardised` gives a factor's loadings from its indicators' correlations."""
    place = model.places
    joint, paths = np.zeros((2, len(place), len(place)))
    joint[: len(covariance), : len(covariance)] = covariance
    for factor in model.factors:
        loadings = [each for each in model.parameters if each.loading and each.left == factor]
        rows, own = [place[each.right] for each in loadings], place[factor]
        block = joint[rows][:, rows]
        slopes = standardised(factor, correlations(block)) * np.sqrt(block.diagonal())
        sd = _factor_sd(model, factor, loadings, slopes)
        paths[rows, own] = slopes / sd
        weights = slopes / block.diagonal()
        joint[own] = joint[:, own] = sd * weights @ joint[rows] / np.sqrt(weights @ block @ weights)
        joint[own, rows] = joint[rows, own] = slopes * sd
        joint[own, own] = sd**2
    # An indicator of several factors has been explained once by each.
    paths /= np.sqrt((paths != 0).sum(axis=1, keepdims=True).clip(min=1))
    variances = joint.diagonal()
    residuals = np.maximum(variances - paths**2 @ variances, variances / 10)

    def start(parameter: Parameter) -> float:
        if (given := parameter.start if parameter.fixed is None else parameter.fixed) is not None:
            return given
        left, right = place[parameter.left], place[parameter.right]
        if parameter.loading:
            return paths[right, left]
        if left == right:
            return residuals[left]
        return joint[left, right] if parameter.left.latent and not paths[[left, right]].any() else 0

    return [start(each) for each in model.parameters]


def with_firm_markers(model: Model, starts: list[float]) -> Model:
    """The same model, with each factor whose fixed loading is weak scaled by its strongest indicator instead.

    A fixed loading can neither reach nor cross 0, so the other estimates run away when it ought to.
    """
    start = dict(zip(model.parameters, starts, strict=True))
    changes: dict[Parameter, Parameter] = {}
    for factor in model.factors:
        touching = [each for each in model.parameters if factor in (each.left, each.right)]
        loadings = [each for each in touching if each.loading and each.left == factor]
        strongest = max(loadings, key=lambda each: abs(start[each]))
        only_marker = [each for each in touching if each.fixed or each.label] == loadings[:1] and not loadings[0].label
        if only_marker and abs(start[loadings[0]]) < WEAK * abs(start[strongest]):
            changes |= {loadings[0]: replace(loadings[0], fixed=None), strongest: replace(strongest, fixed=1)}
    return replace(model, parameters=tuple(changes.get(each, each) for each in model.parameters))


def _one_factor(correlation: np.ndarray) -> np.ndarray:
    """A few rounds of principal axis factoring, held away from loadings of 0 and 1."""
    loadings = np.full(len(correlation), 0.7)
    for _ in range(3):
        values, vectors = np.linalg.eigh(correlation + np.diag(loadings**2 - 1))
        loadings = np.copysign((np.abs(vectors[:, -1]) * np.sqrt(values[-1])).clip(0.02, 0.95), vectors[:, -1])
    return loadings * np.sign(loadings[0])


def _rivals(correlation: np.ndarray, usual: np.ndarray) -> list[np.ndarray]:
    """Other one-factor solutions, the best first: by EM (Rubin and Thayer 1982) from each indicator at once."""
    excess = np.linalg.eigvalsh(correlation) - 1
    if len(excess) < 4 or excess[-2] < _RIVAL * excess[-1]:
        return []
    loadings = 0.9 * correlation
    errors = 1 - loadings**2
    for _ in range(25):
        weights = loadings / errors
        weights /= 1 + (weights * loadings).sum(axis=1, keepdims=True)
        crossed = weights @ correlation
        loadings = crossed / (1 + (weights * (crossed - loadings)).sum(axis=1, keepdims=True))
        errors = (1 - loadings * crossed).clip(min=0.02)
    weights = loadings / errors
    signal = 1 + (weights * loadings).sum(axis=1)
    misfit = (
        (np.log(errors) + 1 / errors).sum(axis=1)
        + np.log(signal)
        - (weights @ correlation * weights).sum(axis=1) / signal
    )
    found = [usual]
    for each in loadings[np.argsort(misfit)]:
        if all(abs(each @ known) < _ALIKE * np.sqrt(each @ each * (known @ known)) for known in found):
            found.append(np.copysign(np.abs(each).clip(0.02, 0.95), each * np.copysign(1, each[0])))
    return found[1 : 1 + _MOST_RIVALS]


def _factor_sd(model: Model, factor: Variable, loadings: list[Parameter], slopes: np.ndarray) -> float:
    """The signed scale that a fixed loading, or else a fixed variance, gives the factor."""
    for each, slope in zip(loadings, slopes, strict=True):
        if each.fixed:
            return slope / each.fixed
    variance = next(each.fixed for each in model.parameters if each.left == each.right == factor)
    return abs(variance or 1) ** 0.5
