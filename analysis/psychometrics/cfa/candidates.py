"""The competing models of an instrument, and what they say about its factors."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations
from math import copysign, sqrt
from typing import TypeVar

import numpy as np
from scipy import special

from analysis.psychometrics.cfa import indices
from analysis.psychometrics.cfa.models import fit_model, fit_ordinal
from analysis.psychometrics.means import NOISE
from analysis.psychometrics.model_syntax import Model, Parameter, Variable, complete, measured_by
from analysis.psychometrics.moments import Moments, small_sample
from analysis.psychometrics.polychorics import Polychorics
from analysis.psychometrics.results.base import ChiSquare, Skipped
from analysis.psychometrics.results.structure import (
    AnyModel,
    AnyOrdinal,
    Cfa,
    CfaModel,
    Convergence,
    Estimates,
    Htmt,
    NestedTest,
    NotConverged,
    OtherKey,
    SkippedCfa,
    SkippedModel,
    UnsettledModel,
)
from surveys.instruments.schema import Instrument
from surveys.sentences import in_quotes

RECOMMENDED = 200

Factors = Mapping[str, Sequence[str]]
Fitted = TypeVar("Fitted", bound=Estimates | NotConverged | Skipped)


def cfa(
    moments: Moments,
    factors: Factors,
    custom: Model | Skipped | None = None,
    *,
    polychorics: Polychorics | Skipped | None = None,
    other_keys: Sequence[Instrument] = (),
) -> Cfa | SkippedCfa:
    """With `polychorics`, every model is fitted by WLSMV too. `other_keys` put the same items in other dimensions."""
    if reason := moments.why_not_factored():
        return SkippedCfa.because(reason, ordinal=polychorics is not None)
    keys = {
        each.name: {name: tuple(i.id for i in items) for name, items in each.factors.items()} for each in other_keys
    }
    models = _usual_models(moments.ids, factors) | ({"custom": custom} if custom else {})
    models |= {f"key {name}": complete(measured_by(key)) for name, key in keys.items()}
    sd = dict(zip(moments.ids, np.sqrt(moments.ml_covariance.diagonal()), strict=True))
    by_likelihood = _fit_all(partial(fit_model, moments=moments), models, factors, sd)
    ordinal: Mapping[str, AnyOrdinal | None]
    if isinstance(polychorics, Polychorics):
        ordinal = _fit_all(partial(fit_ordinal, polychorics=polychorics), models, factors, dict.fromkeys(sd, 1))
    else:
        ordinal = dict.fromkeys(models, polychorics)
    fitted = {name: _beside(by_likelihood[name], ordinal[name]) for name in models}
    cautions = small_sample(moments.n, RECOMMENDED)
    if len(factors) > 1 and (loose := [each for each in moments.ids if not any(each in f for f in factors.values())]):
        cautions.append(f"Only the one-factor model covers {in_quotes(loose)}, so its fit cannot be compared.")
    return Cfa(
        cautions=tuple(cautions),
        n=moments.n,
        null=indices.fit_indices(moments, np.diag(moments.ml_covariance.diagonal()), *indices.null_chi2(moments)),
        one_factor=fitted["one_factor"],
        correlated=fitted["correlated"],
        second_order=fitted["second_order"],
        custom=fitted.get("custom"),
        nested=_nested({name: fitted[name] for name in ("one_factor", "second_order", "correlated")}),
        cr_ave=_cr_ave(fitted["correlated"], factors),
        htmt=htmt(moments, factors),
        other_keys={
            each.name: OtherKey(
                title=each.display_name, note=each.note, factors=keys[each.name], model=fitted[f"key {each.name}"]
            )
            for each in other_keys
        },
    )


def _usual_models(ids: Sequence[str], factors: Factors) -> dict[str, Model | Skipped]:
    general = "General"
    while general in factors:
        general += " factor"
    above = [Parameter(Variable(general, True), Variable(name, True), True) for name in factors]
    too_few = Skipped(reason="The instrument has fewer than two factors.")
    return {
        "one_factor": complete(measured_by({general: ids})),
        "correlated": complete(measured_by(factors)) if len(factors) > 1 else too_few,
        "second_order": complete([*measured_by(factors), *above]) if len(factors) > 1 else too_few,
    }


def htmt(moments: Moments, factors: Factors) -> tuple[Htmt, ...]:
    """Mean |r| between two factors' items, over the geometric mean of that within each (Henseler et al. 2015)."""
    size = np.abs(moments.correlation)
    places = {name: [moments.ids.index(item_id) for item_id in ids] for name, ids in factors.items() if len(ids) > 1}
    within = {name: size[np.ix_(own, own)][np.triu_indices(len(own), 1)].mean() for name, own in places.items()}
    return tuple(
        Htmt(between=(a, b), value=size[np.ix_(places[a], places[b])].mean() / sqrt(within[a] * within[b]))
        for a, b in combinations([name for name in places if within[name] > NOISE], 2)
    )


def admissible(model: AnyModel) -> CfaModel | None:
    return model if isinstance(model, CfaModel) and model.status == "ok" else None


def _fit_all(
    fit: Callable[[Model], Fitted], models: Mapping[str, Model | Skipped], factors: Factors, sd: Mapping[str, float]
) -> dict[str, Fitted | Skipped]:
    """The models by one estimator. `sd` has the items' standard deviations, as that estimator sees them."""
    fitted: dict[str, Fitted | Skipped] = {}
    for name, model in models.items():
        if isinstance(model, Skipped):
            fitted[name] = model
        elif name == "second_order":
            fitted[name] = _second_order(fit, model, fitted["correlated"], factors, sd)
        else:
            fitted[name] = fit(model)
    return fitted


def _beside(model: Estimates | NotConverged | Skipped, ordinal: AnyOrdinal | None) -> AnyModel:
    if isinstance(model, CfaModel):
        return model.model_copy(update={"ordinal": ordinal})
    kind = SkippedModel if isinstance(model, Skipped) else UnsettledModel
    return kind(reason=model.reason or "", ordinal=ordinal)


def _second_order(
    fit: Callable[[Model], Fitted],
    stated: Model,
    correlated: Fitted | Skipped,
    factors: Factors,
    sd: Mapping[str, float],
) -> Fitted | Skipped:
    if len(factors) > 2:
        model = fit(stated)
        # Where the correlated model is improper too, its fault is the cause.
        if isinstance(model, Estimates) and model.reason and isinstance(correlated, Estimates) and correlated.reason:
            return model.model_copy(update={"reason": correlated.reason})
        return model
    if not isinstance(correlated, Estimates):
        return correlated
    if correlated.reason:
        return Skipped(reason=correlated.reason)
    above = [replace(each, fixed=None) for each in stated.parameters if each.loading and each.right.latent]
    model = fit(_over_two_factors(correlated, above, sd))
    caution = (
        "Over two factors, the general factor's loadings are held equal in size, so the fit is the correlated model's."
    )
    return model.model_copy(update={"cautions": (caution,)}) if isinstance(model, Estimates) else model


def _over_two_factors(correlated: Estimates, above: list[Parameter], sd: Mapping[str, float]) -> Model:
    """Unit variances and one shared loading, started from the correlated model, of which it is a restatement.

    Where the factors correlate negatively, the second starts upside down, and is turned back once fitted.
    """
    r = correlated.covariances[0].standardised or 0
    signs = {above[0].right.name: 1, above[1].right.name: copysign(1, r)}
    loadings = [
        Parameter(
            Variable(path.factor, True),
            Variable(path.indicator),
            loading=True,
            freed=True,
            start=signs[path.factor] * (path.standardised or 0) * sd[path.indicator] * sqrt(1 - abs(r)),
        )
        for path in correlated.paths
    ]
    shared = [replace(each, label="shared", freed=True, start=sqrt(abs(r) / (1 - abs(r)))) for each in above]
    units = [Parameter(each, each, False, fixed=1) for each in (above[0].left, above[0].right, above[1].right)]
    return complete([*loadings, *shared, *units])


def _nested(models: dict[str, AnyModel]) -> tuple[NestedTest, ...]:
    """χ² difference tests between admissible models of the same items, given from the simplest."""
    proper = {name: model for name, each in models.items() if (model := admissible(each))}
    return tuple(
        NestedTest(simpler=a, fuller=b, **dict(_chi_square(chi2, df)), robust=_scaled_difference(simpler, fuller))
        for (a, simpler), (b, fuller) in combinations(proper.items(), 2)
        if (df := simpler.df - fuller.df) > 0
        and (chi2 := simpler.chi2 - fuller.chi2) >= 0
        and simpler.loadings.keys() == fuller.loadings.keys()
    )


def _scaled_difference(simpler: CfaModel, fuller: CfaModel) -> ChiSquare | None:
    """Δχ² over (df₀c₀ − df₁c₁) / Δdf (Satorra and Bentler 2001). None where that is not positive."""
    if isinstance(simpler.robust, Skipped) or isinstance(fuller.robust, Skipped):
        return None
    df = simpler.df - fuller.df
    scaling = (simpler.df * simpler.robust.scaling - fuller.df * fuller.robust.scaling) / df
    return _chi_square((simpler.chi2 - fuller.chi2) / scaling, df) if scaling > 0 else None


def _chi_square(chi2: float, df: int) -> ChiSquare:
    return ChiSquare(chi2=chi2, df=df, p=special.chdtrc(df, chi2))


def _cr_ave(correlated: AnyModel, factors: Factors) -> dict[str, Convergence]:
    """From standardised loadings: CR = (Σλ)² / ((Σλ)² + Σ(1 − λ²)) and AVE = mean λ² (Fornell and Larcker 1981)."""
    if not (model := admissible(correlated)):
        return {}
    loadings = {name: np.array([model.loadings[each].standardised for each in ids]) for name, ids in factors.items()}
    return {
        name: Convergence(cr=own.sum() ** 2 / (own.sum() ** 2 + (1 - own**2).sum()), ave=(own**2).mean())
        for name, own in loadings.items()
        if len(own) > 1
    }
