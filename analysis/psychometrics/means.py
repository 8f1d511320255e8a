"""Intervals and t tests, from means, standard deviations and counts alone."""

from collections.abc import Mapping, Sequence
from math import sqrt
from typing import TypeVar

import numpy as np
from scipy import special

from analysis.psychometrics.results.base import Difference, Interval, Summary, TTest, clipped

ALPHA = 0.05
NOISE = 1e-10
"""A spread below this is rounding error."""

Key = TypeVar("Key")


def summary(mean: float, sd: float | None, n: int, limits: Interval | None = None) -> Summary:
    """mean ± t(0.975, n − 1) · sd / √n, stopping at the `limits` that the true mean cannot pass."""
    if limits:  # A short form of unequal weights can estimate a mean just beyond them.
        mean = min(max(mean, limits[0]), limits[1])
    if sd is None or n < 2:
        return Summary(mean=mean, sd=None, ci=None, n=n)
    if sd < NOISE:
        return Summary(mean=mean, sd=0, ci=None, n=n)
    ends = interval(mean, sd / sqrt(n), n - 1)
    return Summary(mean=mean, sd=sd, ci=clipped(ends, limits) if limits else ends, n=n)


def summarise(values: np.ndarray, limits: Interval | None = None) -> Summary:
    n = len(values)
    mean = float(values.sum()) / n
    return summary(mean, sqrt(((values - mean) ** 2).sum() / (n - 1)) if n > 1 else None, n, limits)


def margin(summary: Summary) -> float | None:
    """Half the width of the t interval, whether or not it stops at a limit."""
    return interval(0, summary.sd / sqrt(summary.n), summary.n - 1)[1] if summary.sd else None


def interval(estimate: float, se: float, df: float) -> Interval:
    reach = special.stdtrit(df, 1 - ALPHA / 2) * se
    return estimate - reach, estimate + reach


def t_test(estimate: float, se: float, df: float) -> TTest:
    t = estimate / se
    return TTest(t=t, df=df, p=2 * special.stdtr(df, -abs(t)), ci=interval(estimate, se, df))


def paired(differences: Summary) -> TTest | None:
    """t = mean / (sd / √n) on n − 1 df, two-sided. None where the differences do not vary."""
    if not differences.sd:
        return None
    return t_test(differences.mean, differences.sd / sqrt(differences.n), differences.n - 1)


def welch(a: Summary, b: Summary) -> TTest | None:
    """t = (A − B) / √(s²a/na + s²b/nb) on Satterthwaite's df, two-sided (Welch 1947). None without a spread."""
    if a.sd is None or b.sd is None or not (a.sd or b.sd):
        return None
    share_a, share_b = a.sd**2 / a.n, b.sd**2 / b.n
    df = (share_a + share_b) ** 2 / (share_a**2 / (a.n - 1) + share_b**2 / (b.n - 1))
    return t_test(a.mean - b.mean, sqrt(share_a + share_b), df)


def overlapping(a: Summary, b: Summary, gain: Summary) -> TTest | None:
    """A − B, where the people of `gain` are in both. With everyone it is the paired test, and with nobody Welch's.

    Var = (s²a (nb − n) + s²b (na − n) + n s²gain) / (na nb), on Satterthwaite's df.
    """
    if a.n == b.n == gain.n:
        return paired(gain)
    if a.sd is None or b.sd is None or gain.sd is None:
        return welch(a, b)
    parts = [(a.sd**2 * (b.n - gain.n), a.n), (b.sd**2 * (a.n - gain.n), b.n), (gain.sd**2 * gain.n, gain.n)]
    if not (total := sum(part for part, _ in parts)):
        return None
    return t_test(a.mean - b.mean, sqrt(total / (a.n * b.n)), total**2 / sum(part**2 / (n - 1) for part, n in parts))


def holm(p_values: Sequence[float]) -> list[float]:
    """The i-th smallest of m p-values times m − i + 1, kept in order and at most 1 (Holm 1979)."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1).tolist()


def difference(names: tuple[str, str], a: Summary, b: Summary, test: TTest | None) -> Difference:
    """A − B, as a family of one."""
    return Difference(
        a=names[0],
        b=names[1],
        mean_a=a.mean,
        mean_b=b.mean,
        n_a=a.n,
        n_b=b.n,
        difference=a.mean - b.mean,
        ci=test.ci if test else None,
        p=test.p if test else None,
        p_holm=test.p if test else None,
        clear=test is not None and test.p < ALPHA,
    )


def welch_difference(names: tuple[str, str], a: Summary, b: Summary) -> Difference:
    return difference(names, a, b, welch(a, b))


def as_family(differences: Mapping[Key, Difference]) -> dict[Key, Difference]:
    """Judge differences together, by Holm's adjustment over those that could be tested."""
    tested = {key: each.p for key, each in differences.items() if each.p is not None}
    adjusted = {
        key: differences[key].model_copy(update={"p_holm": p, "clear": p < ALPHA})
        for key, p in zip(tested, holm(list(tested.values())), strict=True)
    }
    return {**differences, **adjusted}
