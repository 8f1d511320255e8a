"""The analysis of one outcome, for any mix of between-person variables, within-person variables and covariates.

pingouin's ANOVAs stop at two within-person variables, or one of each kind, and weigh unequal groups otherwise than R
does. So one model serves every design, and the tests hold it against pingouin where the two should agree.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, product

import numpy as np

from analysis.psychometrics import means
from analysis.psychometrics.effects import conditions
from analysis.psychometrics.effects.linear import Fit, LinearModel
from analysis.psychometrics.frames import People, level_keys
from analysis.psychometrics.results.base import Skipped, Summary
from analysis.psychometrics.results.effects import CellSummary, Effects, Interaction, Mean, Measure, Pair, Term
from analysis.psychometrics.threads import one_thread
from surveys.sentences import in_quotes

SMALL_CONDITION = 10
UNEQUAL_SPREAD = 3
"""The ratio of two conditions' SDs at which one error term for both is in doubt."""


def effects(everyone: People) -> Effects | Skipped:
    """Terms as `afex::aov_ez`, and means and pairs as `emmeans` on its multivariate model."""
    # Imported here, so that a command which tests no effects need not load pingouin.
    from analysis.psychometrics.effects.checks import order_test, rank_test

    usable = conditions.complete(everyone)
    if not usable.n:
        return Skipped(reason="Nobody has the outcome in every block, with every level and covariate.")
    control = conditions.in_control(usable)
    people = conditions.without_constants(usable.only(~control))
    with one_thread():
        fit = _fitted(people)
        if isinstance(fit, Skipped):
            return fit
        terms = fit.terms()
        controls, against = _controls(usable, control) if control.any() else ({}, ())
        return Effects(
            cautions=tuple(_cautions(everyone, usable, fit)),
            design=people.design,
            people=people.n,
            left_out=everyone.n - usable.n,
            terms=terms,
            means={name: _means(fit, name, {}) for name in people.levels},
            pairs={name: _pairs(fit, name, terms[name]) for name in people.levels},
            interactions=tuple(_interaction(fit, *two) for two in combinations(people.levels, 2)),
            cells=tuple(_cells(fit)),
            ranks={name: rank_test(people, name) for name in people.levels},
            order=order_test(fit) if people.within else None,
            controls=controls,
            against_controls=against,
        )


def describe(people: People, limits: tuple[float, float] | None = None) -> Measure | None:
    """Everyone who has the outcome at all, and those who have it under each level. None if nobody has."""

    def summary(values: np.ndarray) -> Summary | None:
        known = values[~np.isnan(values)]
        return means.summarise(known, limits) if len(known) else None

    if not (overall := summary(people.means)):
        return None
    groups = {
        key: found
        for variable, keys in level_keys(people.levels).items()
        for key, values in zip(keys.values(), people.by_level(variable).T, strict=True)
        if (found := summary(values))
    }
    return Measure(overall=overall, groups=groups)


def _fitted(people: People) -> Fit | Skipped:
    if not people.levels and not people.covariates:
        return Skipped(reason="An effect needs a variable with complete data under at least two levels.")
    if reason := conditions.too_thin(people):
        return Skipped(reason=reason)
    model = LinearModel(people)
    if model.df < 1:
        return Skipped(reason="There are too few people for so many conditions and covariates.")
    if model.collinear:
        return Skipped(
            reason=f"Among the covariates ({in_quotes(list(people.covariates))}), one does not vary within conditions, "
            "or follows from the others. Leave it out."
        )
    fit = model.fit()
    if np.abs(fit.residuals).max() <= model.noise:
        return Skipped(reason="The outcome does not vary within any condition, so there is no spread to test against.")
    return fit


def _means(fit: Fit, variable: str, held: dict[str, int]) -> dict[str, Mean]:
    return {level: fit.mean(held | {variable: at}) for at, level in enumerate(fit.model.people.levels[variable])}


def _pairs(fit: Fit, variable: str, term: Term | Skipped) -> tuple[Pair, ...]:
    compared = list(combinations(range(len(fit.model.people.levels[variable])), 2))
    return fit.pairs(variable, compared, may_be_clear=isinstance(term, Term) and term.clear)


def _interaction(fit: Fit, first: str, second: str) -> Interaction:
    levels = enumerate(fit.model.people.levels[first])
    return Interaction(variables=(first, second), means={name: _means(fit, second, {first: at}) for at, name in levels})


def _cells(fit: Fit) -> Iterator[CellSummary]:
    people = fit.model.people
    for place, between in enumerate(product(*(each.names for each in people.between))):
        own = people.values[fit.model.condition == place]
        for within, mean, sd in zip(product(*people.within.values()), own.mean(0), own.std(0, ddof=1), strict=True):
            yield CellSummary(levels=between + within, **dict(means.summary(mean, sd, len(own))))


def _controls(people: People, control: np.ndarray) -> tuple[dict[str, Mean], tuple[Pair, ...] | Skipped]:
    """From a second model, in which the conditions, controls among them, are the levels of one variable."""
    # Named after no column, so that it cannot take the name of a within-person variable.
    every = replace(conditions.conditions(people), column="")
    places = sorted(set(every.codes[control].tolist()))
    fit = _fitted(conditions.without_constants(replace(people, between=(every,))))
    if isinstance(fit, Skipped):
        observed = {every.names[place]: people.means[every.codes == place] for place in places}
        return {name: Mean(mean=own.mean(), ci=None, n=len(own)) for name, own in observed.items()}, fit
    compared = [(a, b) for b in places for a in range(len(every.names)) if a not in places]
    return {every.names[place]: fit.mean({"": place}) for place in places}, fit.pairs("", compared, may_be_clear=True)


def _cautions(everyone: People, usable: People, fit: Fit) -> Iterator[str]:
    tested = fit.model.people
    for variable, levels in everyone.levels.items():
        if lost := [level for level in levels if level not in usable.levels[variable]]:
            yield f"Nobody has complete data under {in_quotes(lost)} of '{variable}', so the tests leave that out."
        if variable not in tested.levels:
            yield f"'{variable}' has only one level here, so it is not tested."
    if (fewest := fit.model.sizes.min()) < SMALL_CONDITION:
        yield f"The smallest condition has only {fewest} people. Treat the tests as provisional."
    spreads = np.sqrt(np.bincount(fit.model.condition, fit.residuals.mean(axis=1) ** 2) / (fit.model.sizes - 1))
    if spreads.max() > max(UNEQUAL_SPREAD * spreads.min(), fit.model.noise):
        yield "People differ far more in some conditions than in others. F assumes not, so see the rank tests too."
