"""Internal consistency."""

from collections.abc import Mapping, Sequence
from math import sqrt

import numpy as np
from scipy import special

from analysis.psychometrics.cfa.estimation import Solution, by_likelihood, estimate
from analysis.psychometrics.cfa.estimators import WeightedLeastSquares
from analysis.psychometrics.means import NOISE
from analysis.psychometrics.model_syntax import complete, measured_by
from analysis.psychometrics.moments import Moments, small_sample
from analysis.psychometrics.polychorics import Polychorics
from analysis.psychometrics.results.base import Skipped
from analysis.psychometrics.results.consistency import (
    Consistency,
    InterItem,
    ItemReliability,
    OrdinalConsistency,
    Reliability,
)
from analysis.psychometrics.results.structure import NotConverged
from surveys.sentences import in_quotes

RECOMMENDED = 30


def reliability(
    moments: Moments, factors: Mapping[str, Sequence[str]], polychorics: Polychorics | Skipped | None = None
) -> Reliability | Skipped:
    """Consistency of the whole scale and of each factor, on the same people. With `polychorics`, ordinal too."""
    whole = consistency(moments, polychorics)
    if isinstance(whole, Skipped):
        return whole
    varying = moments.varying()
    between = varying.correlation[np.triu_indices(len(varying.ids), 1)]
    return Reliability(
        **dict(whole) | {"cautions": (*small_sample(moments.n, RECOMMENDED), *whole.cautions, *_twins(varying))},
        n=moments.n,
        factors={name: consistency(moments.subset(ids), polychorics) for name, ids in factors.items()},
        inter_item=InterItem(
            items=varying.ids,
            matrix=varying.correlation.tolist(),
            min=between.min(),
            max=between.max(),
            mean=between.mean(),
        ),
    )


def consistency(moments: Moments, polychorics: Polychorics | Skipped | None = None) -> Consistency | Skipped:
    """Alpha, omega and item statistics. As in `psych::alpha`, an item that does not vary is left out.

    Alpha's interval is 1 − (1 − α) · F on n − 1 and (n − 1)(k − 1) df (Feldt 1965).
    """
    if len(moments.ids) < 2:
        return Skipped(reason="Internal consistency needs at least two items.")
    if moments.n < 3:
        return Skipped(reason=f"Internal consistency needs at least three people, and this has {moments.n}.")
    varying = moments.varying()
    covariance, k = varying.covariance, len(varying.ids)
    value = _alpha(k, covariance.trace(), covariance.sum())
    if value is None:
        return Skipped(reason="The answers vary too little between people for their consistency to be measured.")
    quantiles = special.fdtri(moments.n - 1, (moments.n - 1) * (k - 1), [0.975, 0.025])
    items = {item_id: _item(covariance, place) for place, item_id in enumerate(varying.ids)}
    cautions = []
    if moments.constant:
        cautions.append(f"Left out, because everyone gave the same answer: {in_quotes(moments.constant)}.")
    if against := [item_id for item_id, item in items.items() if (item.item_rest or 0) < 0]:
        cautions.append(
            f"Check the reverse key of {in_quotes(against)}: the correlation with the other items is negative."
        )
    total = omega(varying)
    undefined = ItemReliability(item_total=None, item_rest=None, alpha_if_deleted=None)
    return Consistency(
        cautions=tuple(cautions),
        alpha=value,
        alpha_ci=(1 - (1 - value) * quantiles).tolist(),
        omega=None if isinstance(total, Skipped) else total,
        omega_reason=total.reason if isinstance(total, Skipped) else None,
        items={item_id: items.get(item_id, undefined) for item_id in moments.ids},
        ordinal=ordinal(polychorics.subset(moments.ids)) if isinstance(polychorics, Polychorics) else polychorics,
    )


def omega(moments: Moments) -> float | Skipped:
    """ω total = (Σλ)² / ((Σλ)² + Σθ), from the unstandardised one-factor ML model (McDonald 1999)."""
    if reason := moments.why_singular():
        return Skipped(reason=reason)
    return _common_share(by_likelihood(complete(measured_by({"General": moments.ids})), moments))


def ordinal(polychorics: Polychorics) -> OrdinalConsistency | Skipped:
    """Alpha of the polychoric correlations, and omega of the one-factor WLSMV model (Zumbo et al. 2007)."""
    k = len(polychorics.ids)
    if (value := _alpha(k, k, polychorics.correlation.sum())) is None:
        return Skipped(reason="The items run against each other too much for their consistency to be measured.")
    total: float | Skipped = Skipped(reason="A factor model needs at least three items.")
    if k > 2:
        model = complete(measured_by({"General": polychorics.ids}))
        total = _common_share(estimate(model, WeightedLeastSquares, polychorics))
    if isinstance(total, Skipped):
        return OrdinalConsistency(alpha=value, omega=None, omega_reason=total.reason)
    return OrdinalConsistency(alpha=value, omega=total)


def _common_share(solution: Solution | NotConverged | Skipped) -> float | Skipped:
    """The share of the variance of the items' sum that their one factor explains."""
    if not isinstance(solution, Solution):
        return Skipped(reason="The one-factor model that omega rests on has no solution in these data.")
    matrices = solution.matrices
    if matrices.fault:
        return Skipped(reason=matrices.fault)
    return float(1 - matrices.residual.diagonal()[:-1].sum() / matrices.of_items.sum())


def _alpha(k: int, item_variances: float, total_variance: float) -> float | None:
    """α = k / (k − 1) · (1 − Σ item variances / variance of the sum) (Cronbach 1951)."""
    return k / (k - 1) * (1 - item_variances / total_variance) if k > 1 and total_variance > NOISE else None


def _item(covariance: np.ndarray, place: int) -> ItemReliability:
    """Pearson's r with the sum of all items, as in the XEQ paper, and with the sum of the others."""
    own, with_total, total = covariance[place, place], covariance[place].sum(), covariance.sum()
    rest = total - 2 * with_total + own
    return ItemReliability(
        item_total=with_total / sqrt(own * total),
        item_rest=(with_total - own) / sqrt(own * rest) if rest > NOISE else None,
        alpha_if_deleted=_alpha(len(covariance) - 1, covariance.trace() - own, rest),
    )


def _twins(moments: Moments) -> list[str]:
    twinned = (moments.correlation > 1 - NOISE).sum(axis=0) > 1
    names = [item_id for item_id, twin in zip(moments.ids, twinned, strict=True) if twin]
    return [f"The answers to {in_quotes(names)} correlate perfectly, which inflates alpha."] if names else []
