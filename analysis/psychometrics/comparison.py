"""Whether the instrument tells groups apart, on people's own scores, or on weighted ones if the team set weights."""

from math import sqrt
from typing import Any

import numpy as np
import pandas as pd
import pingouin
from scipy import optimize, special, stats

from analysis.psychometrics import means, short_form
from analysis.psychometrics.discriminant import lda
from analysis.psychometrics.mixed import mixed_model
from analysis.psychometrics.ranks import kruskal_wallis, mann_whitney, signed_rank
from analysis.psychometrics.results.base import Difference, Interval, SignedRank, Skipped, Summary, TTest
from analysis.psychometrics.results.comparison import Anova, Comparison, GamesHowell
from analysis.psychometrics.sample import MAX_GROUPS, Grouping, Sample
from analysis.psychometrics.scores import limits, too_many_groups
from surveys import columns
from surveys.sentences import in_quotes

SMALL_GROUP = 10
MAX_GAMES_HOWELL = 20


def comparison(sample: Sample) -> Comparison | Skipped:
    grouping = sample.compared
    if grouping is None or len(grouping.names) < 2:
        return Skipped(reason="A comparison needs answers from at least two groups.")
    if len(grouping.names) > MAX_GROUPS:
        return Skipped(reason=too_many_groups(grouping.column))
    if sample.plan.contrast and not sample.contrast:
        asked, found = in_quotes(sample.plan.contrast), in_quotes(grouping.names)
        return Skipped(reason=f"{asked} are not two groups of '{grouping.column}', which has {found}.")
    formula = sample.formulas.system if sample.weighted or sample.instrument.sample else sample.formulas.person
    everyone = sample.apply(formula)
    scores = {name: everyone[grouping.member(name)] for name in grouping.names}
    groups = {name: means.summarise(values, limits(formula)) for name, values in scores.items()}
    compared = sample.contrast or grouping.names
    cautions = []
    if small := [name for name in compared if groups[name].n < SMALL_GROUP]:
        cautions.append(f"Fewer than {SMALL_GROUP} people are in {in_quotes(small)}. Treat the tests as provisional.")
    several: dict[str, Any] = {}
    if len(groups) > 2:
        testable = {name: values for name, values in scores.items() if len(values) > 1}
        several = {
            "anova": welch_anova(scores),
            "kruskal_wallis": kruskal_wallis(list(scores.values())),
            "games_howell": games_howell(testable),
        }
        if alone := [name for name in groups if name not in testable]:
            cautions.append(f"Games-Howell leaves out groups of one person: {in_quotes(alone)}.")
        if len(testable) > MAX_GAMES_HOWELL:
            cautions.append(f"Games-Howell tests are given for at most {MAX_GAMES_HOWELL} groups.")
    return Comparison(
        cautions=tuple(cautions),
        column=grouping.column,
        weighted=sample.weighted,
        groups=groups,
        lda=short_form.NOT_EVERY_ITEM
        if sample.instrument.sample
        else lda([sample.keyed[grouping.member(name)] for name in compared], sample.plan.seed),
        **_contrast(sample, grouping, everyone),
        **several,
    )


def student(a: Summary, b: Summary) -> TTest:
    """t = (A − B) / (pooled SD · √(1/na + 1/nb)) on na + nb − 2 df, two-sided."""
    df = a.n + b.n - 2
    variance = sum((group.n - 1) * (group.sd or 0) ** 2 for group in (a, b)) / df
    return means.t_test(a.mean - b.mean, sqrt(variance * (1 / a.n + 1 / b.n)), df)


def cohen_d(a: np.ndarray, b: np.ndarray) -> tuple[float, Interval]:
    """(A − B) / pooled SD, with its interval from the noncentral t (Steiger and Fouladi 1997)."""
    d = pingouin.compute_effsize(a, b, eftype="cohen")
    scale, df = sqrt(1 / len(a) + 1 / len(b)), len(a) + len(b) - 2
    t = abs(d) / scale
    se = sqrt(1 + t * t / (2 * df))

    def bound(share: float) -> float:
        def excess(shift: float) -> float:
            # Far out in a tail scipy gives NaN for what is 0 or 1.
            return np.nan_to_num(special.nctdtr(df, shift, t), nan=float(shift < t)) - share

        return optimize.brentq(excess, t - 6 * se, t + 6 * se) * scale

    low, high = bound(0.975), bound(0.025)
    return d, (low, high) if d >= 0 else (-high, -low)


def paired_at_random(a: np.ndarray, b: np.ndarray, seed: int) -> SignedRank | Skipped:
    """The SSE paper's test: as many of each group as the smaller has, paired at random, then signed ranks."""
    random, n = np.random.default_rng(seed), min(len(a), len(b))
    return signed_rank(random.permutation(a)[:n] - random.permutation(b)[:n])


def welch_anova(scores: dict[str, np.ndarray]) -> Anova | Skipped:
    """Welch's (1951) F, which weights each group by n / s², as R's `oneway.test`. It is of all the groups or none."""
    if flat := [name for name, values in scores.items() if not means.summarise(values).sd]:
        return Skipped(
            reason=f"Welch's ANOVA needs scores that vary in every group, and in {in_quotes(flat)} they do not."
        )
    test = pingouin.welch_anova(_long(scores), dv="score", between="group").iloc[0]
    return Anova(f=test["F"], df1=test["ddof1"], df2=test["ddof2"], p=test["p_unc"])


def games_howell(scores: dict[str, np.ndarray]) -> tuple[GamesHowell, ...]:
    """Welch's t for each pair, with √2 · t referred to the studentised range (Games and Howell 1976).

    A pair has no test where the scores vary in neither group.
    """
    names = list(scores)
    if not 2 <= len(names) <= MAX_GAMES_HOWELL:
        return ()
    with np.errstate(divide="ignore", invalid="ignore"):
        pairs = pingouin.pairwise_gameshowell(_long(scores), dv="score", between="group")
    pairs = pairs[pairs["se"] > means.NOISE]
    margins = pairs["se"] * _critical_ranges(len(names), pairs["df"].to_numpy()) / sqrt(2)
    return tuple(
        GamesHowell(
            a=names[pair["A"]],
            b=names[pair["B"]],
            difference=pair["diff"],
            t=pair["T"],
            df=pair["df"],
            p=pair["pval"],
            ci=(pair["diff"] - margin, pair["diff"] + margin),
        )
        for pair, margin in zip(pairs.to_dict("records"), margins, strict=True)
    )


def _critical_ranges(groups: int, df: np.ndarray) -> np.ndarray:
    """The studentised range's 95th percentiles. A secant from a close bound needs fewer integrals than `ppf`."""

    def solve(own: float) -> float:
        bound = -sqrt(2) * special.stdtrit(own, means.ALPHA / (groups * (groups - 1)))
        start = min(bound, -sqrt(2) * special.stdtrit(own, means.ALPHA / 2) * sqrt(groups / 2))

        def excess(log_q: float) -> float:
            return np.log(stats.studentized_range.sf(np.exp(log_q), groups, own) / means.ALPHA)

        return np.exp(optimize.newton(excess, np.log(start), x1=np.log(start) - 0.02, tol=1e-5))

    return np.array([solve(own) for own in df])


def _long(scores: dict[str, np.ndarray]) -> pd.DataFrame:
    sizes = [len(values) for values in scores.values()]
    return pd.DataFrame({"score": np.concatenate(list(scores.values())), "group": np.repeat(range(len(sizes)), sizes)})


def _contrast(sample: Sample, grouping: Grouping, scores: np.ndarray) -> dict[str, Any]:
    """The comparison's fields about A and B."""
    fields: dict[str, Any] = dict.fromkeys(("a", "b", "difference", "cohen_d", "cohen_d_ci"))
    tests = ("welch", "student", "mann_whitney", "mixed", *(["signed_rank"] if sample.plan.signed_rank else []))
    if not (names := sample.contrast):
        return fields | dict.fromkeys(tests, Skipped(reason="Choose two of the groups to compare, as A and B."))
    in_a, in_b = grouping.member(names[0]), grouping.member(names[1])
    a, b = scores[in_a], scores[in_b]
    of_a, of_b = means.summarise(a), means.summarise(b)
    fields |= {"a": names[0], "b": names[1], "difference": of_a.mean - of_b.mean}
    if not (welch := means.welch(of_a, of_b)):
        reason = "A test needs at least two people in each group, and scores that vary within a group."
        return fields | dict.fromkeys(tests, Skipped(reason=reason))
    fields["cohen_d"], fields["cohen_d_ci"] = cohen_d(a, b)
    domains = sample.grouping(sample.plan.domain or columns.DOMAIN)
    known = (in_a | in_b) & (domains.codes >= 0)
    mixed = mixed_model(scores[known], in_a[known], domains.codes[known])
    if not isinstance(mixed, Skipped) and mixed.n < len(a) + len(b):
        caution = f"It rests on the {mixed.n:,} of {len(a) + len(b):,} people whose domain is known."
        mixed = mixed.model_copy(update={"cautions": (caution, *mixed.cautions)})
    return fields | {
        "welch": welch,
        "student": student(of_a, of_b),
        "mann_whitney": mann_whitney(a, b),
        "signed_rank": paired_at_random(a, b, sample.plan.seed) if sample.plan.signed_rank else None,
        "mixed": mixed,
        "domains": _within_domains(names, (a, domains.codes[in_a]), (b, domains.codes[in_b]), domains.names),
    }


def _within_domains(
    names: tuple[str, str], a: tuple[np.ndarray, np.ndarray], b: tuple[np.ndarray, np.ndarray], domains: tuple[str, ...]
) -> dict[str, Difference]:
    """From each group's scores and domain codes."""
    differences = {}
    for code, domain in enumerate(domains if len(domains) <= MAX_GROUPS else ()):
        own_a, own_b = (values[codes == code] for values, codes in (a, b))
        if len(own_a) and len(own_b):
            differences[domain] = means.welch_difference(names, means.summarise(own_a), means.summarise(own_b))
    return means.as_family(differences)
