"""Measurement invariance: whether a score means the same in each group, and which items keep it from doing so."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import inf

import numpy as np
from scipy import special

from analysis.psychometrics import means
from analysis.psychometrics.cfa.estimation import UNSETTLED
from analysis.psychometrics.cfa.groups import GroupFit, GroupModel
from analysis.psychometrics.moments import Moments
from analysis.psychometrics.reliability import consistency
from analysis.psychometrics.results.base import ChiSquare, Difference, Skipped
from analysis.psychometrics.results.invariance import (
    FEWEST_IN_A_GROUP,
    ITEM_ALPHA,
    DifferingItem,
    GroupMeasures,
    Invariance,
    ItemInGroup,
    LatentDifference,
    Level,
    NotChecked,
    Step,
)
from analysis.psychometrics.results.structure import Indices, NotConverged
from analysis.psychometrics.sample import Grouping, Sample
from surveys import columns
from surveys.instruments.scoring import system_without
from surveys.refusal import Refusal
from surveys.sentences import in_quotes

MAX_GROUP_ITEMS = 800
"""Groups × items: 44 groups for an 18-item scale. The time of a fit grows with its cube."""
POOR_CFI = 0.9
_ANCHORS = 2
"""The items of a factor that stay equal, whatever the tests say."""


def checks(sample: Sample) -> list[Invariance | NotChecked]:
    """For the plan's column, and for language and stakeholder group where people differ in them.

    The plan's comes first, and then those that could be checked.
    """
    asked = sample.plan.invariance
    usual = [sample.grouping(column) for column in (columns.LANGUAGE, columns.GROUP) if column != asked]
    found = [invariance(sample, grouping) for grouping in usual if len(grouping.names) > 1]
    found.sort(key=lambda each: isinstance(each, Skipped))
    if asked and len(sample.frame) and asked not in sample.frame:
        raise Refusal(f"There is no column '{asked}' to check invariance across. Check its spelling.")
    first = [invariance(sample, sample.grouping(asked))] if asked else []
    return [*first, *found] or [NotChecked(reason="The answers are in one language and from one stakeholder group.")]


def invariance(sample: Sample, grouping: Grouping) -> Invariance | NotChecked:
    """The three models of the groups that are large enough, and the search for items that differ."""
    ids, sizes = sample.instrument.item_ids, np.bincount(grouping.codes[grouping.codes >= 0])
    names = [name for name, size in zip(grouping.names, sizes, strict=True) if size >= FEWEST_IN_A_GROUP]
    groups = {name: Moments.of(ids, sample.keyed[grouping.member(name)]) for name in names}
    if reason := _why_not(groups):
        return NotChecked(column=grouping.column, reason=reason)
    cautions = []
    correlated = len(sample.factors) > 1
    ladder = _Ladder.of(sample.factors if correlated else {"General": ids}, groups)
    if correlated and not ladder.trusted:
        correlated, ladder = False, _Ladder.of({"General": ids}, groups)
    if loose := [item_id for item_id in ids if item_id not in ladder.model.loading_cell]:
        cautions.append(f"The check leaves out what belongs to no dimension: {in_quotes(loose)}.")
    configural = ladder.steps["configural"]
    if isinstance(configural, Step) and configural.status == "ok" and configural.cfi < POOR_CFI:
        cautions.append(
            f"Even with nothing held equal the model fits poorly (CFI under {POOR_CFI}), so treat the check as "
            "provisional."
        )
    search = _Search.of(ladder)
    last = _step(search.fit, names, configural) if search.freed else ladder.steps["scalar"]
    final = search.fit if _trusted(last) else None
    alone: Sequence[Indices | None] = [None] * len(names)
    if (fit := ladder.fits[0]) and _trusted(configural):
        alone = fit.each_alone()
    return Invariance(
        cautions=tuple(cautions),
        column=grouping.column,
        model="correlated" if correlated else "one_factor",
        reference=names[0],
        groups={
            name: _measures(groups[name], alone[at], _latent(final, at) if final and at else {})
            for at, name in enumerate(names)
        },
        left_out=tuple(name for name in grouping.names if name not in groups),
        configural=configural,
        metric=ladder.steps["metric"],
        scalar=ladder.steps["scalar"],
        level=ladder.level,
        differing=tuple(search.freed),
        items={each: _item(final, each, names, *test) for each, test in search.freed.items()} if final else {},
        unresolved=search.unresolved,
        partial=last if search.freed else None,
        without=_without(sample, grouping, names, search.freed) if search.freed else (),
    )


def _why_not(groups: Mapping[str, Moments]) -> str | None:
    if len(groups) < 2:
        return f"The check needs two groups of at least {FEWEST_IN_A_GROUP} people each."
    p = len(next(iter(groups.values())).ids)
    if len(groups) * p > MAX_GROUP_ITEMS:
        return f"With {p} items, the check takes at most {MAX_GROUP_ITEMS // p} groups, and there are {len(groups)}."
    reasons = (f"In {in_quotes([name])}: {why}" for name, moments in groups.items() if (why := moments.why_singular()))
    return next(reasons, None)


@dataclass(frozen=True)
class _Ladder:
    """The three models. Each starts from the one before, so none is fitted after one that does not converge."""

    model: GroupModel
    fits: list[GroupFit | None]
    steps: dict[Level, Step | NotConverged]

    @classmethod
    def of(cls, factors: Mapping[str, Sequence[str]], groups: Mapping[str, Moments]) -> "_Ladder":
        model = GroupModel(factors, list(groups.values()))
        configural = model.configural()
        metric = configural and model.metric(configural)
        scalar = metric and model.scalar(metric)
        steps: dict[Level, Step | NotConverged] = {"configural": _step(configural, groups, None)}
        steps["metric"] = _step(metric, groups, steps["configural"])
        steps["scalar"] = _step(scalar, groups, steps["metric"])
        return cls(model, [configural, metric, scalar], steps)

    @property
    def trusted(self) -> bool:
        return all(map(_trusted, self.steps.values()))

    @property
    def level(self) -> Level:
        reached: Level = "none"
        for name, step in self.steps.items():
            if not isinstance(step, Step) or not step.holds:
                break
            reached = name
        return reached


def _trusted(step: Step | NotConverged) -> bool:
    return step.status == "ok"


def _step(fit: GroupFit | None, names: Collection[str], before: Step | NotConverged | None) -> Step | NotConverged:
    if not fit:
        return UNSETTLED
    faults = (
        f"In {in_quotes([name])}: {each.fault}" for name, each in zip(names, fit.matrices, strict=True) if each.fault
    )
    fault, found = next(faults, None), fit.indices()
    step = Step(**dict(found), status="inadmissible" if fault else "ok", reason=fault)
    if not isinstance(before, Step) or before.reason or fault:
        return step
    test = _chi_square(max(found.chi2 - before.chi2, 0), found.df - before.df) if found.df > before.df else None
    return step.model_copy(update={"cfi_change": found.cfi - before.cfi, "test": test})


def _chi_square(chi2: float, df: int) -> ChiSquare:
    return ChiSquare(chi2=chi2, df=df, p=special.chdtrc(df, chi2))


@dataclass(frozen=True)
class _Search:
    fit: GroupFit | None
    freed: dict[str, tuple[ChiSquare, float]]
    """Each item's score test and its adjusted p."""
    unresolved: tuple[str, ...] = ()

    @classmethod
    def of(cls, ladder: _Ladder) -> "_Search":
        """Free the item with the largest score test and refit, for as long as one is clear.

        Holm's adjustment multiplies the smallest p by the number of items that are still being tested.
        """
        model, fit = ladder.model, ladder.fits[-1]
        freed: dict[str, tuple[ChiSquare, float]] = {}
        while fit and ladder.level != "none":
            equal = {name: [each for each in ids if each not in freed] for name, ids in model.factors.items()}
            df = 2 * (len(model.groups) - 1)
            tests = {
                each: _chi_square(fit.score_test(each), df) for ids in equal.values() if len(ids) > 1 for each in ids
            }
            clear = {each for each, test in tests.items() if test.p * len(tests) < ITEM_ALPHA}
            spare = [each for ids in equal.values() if len(ids) > _ANCHORS for each in ids if each in clear]
            if not spare:
                return cls(fit, freed, tuple(name for name, ids in equal.items() if clear.intersection(ids)))
            worst = max(spare, key=lambda each: tests[each].chi2)
            freed[worst] = tests[worst], tests[worst].p * len(tests)
            fit = model.scalar(fit, freed)
        return cls(None, freed)


def _item(fit: GroupFit, item_id: str, names: Sequence[str], test: ChiSquare, p_holm: float) -> DifferingItem:
    model = fit.of
    factor = next(name for name, ids in model.factors.items() if item_id in ids)
    level = np.average(fit.cells[:, model.mean_cell[factor]], weights=[group.n for group in model.groups])
    loadings = fit.cells[:, model.loading_cell[item_id]]
    answers = fit.cells[:, model.intercept_cell[item_id]] + loadings * level
    groups = {
        name: ItemInGroup(answer=answer, shift=answer - answers[0], loading=loading)
        for name, answer, loading in zip(names, answers, loadings, strict=True)
    }
    return DifferingItem(**dict(test), p_holm=p_holm, groups=groups)


def _latent(fit: GroupFit, group: int) -> dict[str, LatentDifference]:
    """Wald tests, from expected information."""
    found = {}
    for name in fit.of.factors:
        estimate, se = fit.cells[group, fit.of.mean_cell[name]], fit.standard_error(group, fit.of.mean_cell[name])
        p = 2 * special.ndtr(-abs(estimate / se))
        found[name] = LatentDifference(estimate=estimate, se=se, ci=means.interval(estimate, se, inf), p=p)
    return found


def _measures(moments: Moments, fit: Indices | None, latent: dict[str, LatentDifference]) -> GroupMeasures:
    found = consistency(moments)
    alpha, omega = (None, None) if isinstance(found, Skipped) else (found.alpha, found.omega)
    return GroupMeasures(n=moments.n, alpha=alpha, omega=omega, fit=fit, latent=latent)


def _without(sample: Sample, grouping: Grouping, names: list[str], dropped: Collection[str]) -> tuple[Difference, ...]:
    if not (formula := system_without(sample.instrument, dropped, sample.plan.factor_weights)):
        return ()
    full, rest = sample.apply(sample.formulas.system), sample.apply(formula)
    ranked = sorted(names, key=lambda name: -full[grouping.member(name)].mean())
    scores = {name: means.summarise(rest[grouping.member(name)]) for name in names}
    pairs = {(a, b): means.welch_difference((a, b), scores[a], scores[b]) for a, b in combinations(ranked, 2)}
    return tuple(means.as_family(pairs).values())
