"""Pearson correlations, which several sections share."""

from math import atanh, sqrt, tanh

import numpy as np
from scipy import special

from analysis.psychometrics.means import NOISE
from analysis.psychometrics.results.base import Correlation, Skipped

_Z = 1.959963984540054


def pearson(x: np.ndarray, y: np.ndarray, groups: int = 1) -> Correlation | Skipped:
    """r with its t test and Fisher's z interval, as R's `cor.test`.

    Values already centred within several `groups` lose a degree of freedom to each.
    """
    df = len(x) - groups - 1
    if df < 1:
        return Skipped(reason="Too few people have both values for a correlation.")
    x, y = x - x.mean(), y - y.mean()
    if min(x @ x, y @ y) < NOISE**2 * len(x):
        return Skipped(reason="One of the two values is the same for everyone, so there is no correlation.")
    r = float(np.clip(x @ y / sqrt((x @ x) * (y @ y)), -1, 1))
    ci = None
    if df > 1 and abs(r) < 1:
        ci = tanh(atanh(r) - _Z / sqrt(df - 1)), tanh(atanh(r) + _Z / sqrt(df - 1))
    return Correlation(r=r, p=special.betainc(df / 2, 0.5, 1 - r * r), ci=ci, n=len(x))
