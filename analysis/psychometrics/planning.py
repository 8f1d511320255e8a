"""How many people a study needs. scipy loads on first use, so a web process may import this at start-up."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from math import inf, prod, sqrt

from analysis.psychometrics.results.base import Summary
from surveys.refusal import Refusal

MAX_PEOPLE = 10_000_000
MAX_CONDITIONS = 100


def people_per_group(effect: float, power: float = 0.8, alpha: float = 0.05) -> int:
    """The smallest equal groups in which a two-sided t test finds Cohen's d of `effect` with this power.

    Exact, from the noncentral t, as R's `power.t.test(strict = TRUE)`.
    """
    # The square of t is F, whose one tail holds both of t's.
    return _fewest_for_power(effect, power, alpha, lambda n: (1, 2 * n - 2, n / 2))


def people_in_pairs(effect: float, power: float = 0.8, alpha: float = 0.05) -> int:
    """The fewest people, each measured twice, in whom a paired t test finds this mean difference over its SD (d_z).

    As R's `power.t.test(type = "paired", strict = TRUE)`.
    """
    return _fewest_for_power(effect, power, alpha, lambda n: (1, n - 1, n))


def people_per_condition(effect: float, levels: Sequence[int], power: float = 0.8, alpha: float = 0.05) -> int:
    """The smallest equal conditions in which a between-person factorial finds Cohen's f of `effect` in any one term.

    `levels` counts each variable's. The hardest term to find is the interaction of them all, which has the most degrees
    of freedom. Its F is noncentral, by f² times the number of people (Cohen 1988).
    """
    if not levels or min(levels) < 2 or (conditions := prod(levels)) > MAX_CONDITIONS:
        raise Refusal(f"Give each variable at least 2 levels, making at most {MAX_CONDITIONS} conditions.")
    df = prod(count - 1 for count in levels)
    return _fewest_for_power(effect, power, alpha, lambda n: (df, conditions * (n - 1), conditions * n))


def _fewest_for_power(effect: float, power: float, alpha: float, test: Callable[[int], tuple[int, int, float]]) -> int:
    """For n, `test` gives the two degrees of freedom of F, and its noncentrality under an effect of 1."""
    from scipy import special

    if not 0 < abs(effect) <= 100:
        raise Refusal("Give an effect above 0 and at most 100 standard deviations: a d of 0.5 is a medium one.")
    if not 0 < alpha < power < 1:
        raise Refusal("Give a power below 1 and above the significance level, such as 0.8 and 0.05.")

    def enough(n: int) -> bool:
        df1, df2, reach = test(n)
        missed = special.ncfdtr(df1, df2, min(effect**2 * reach, 1e6), special.fdtri(df1, df2, 1 - alpha))
        return not missed > 1 - power

    return _fewest(enough)


def people_for_precision(sd: float, margin: float) -> int:
    """The smallest n whose 95% interval, t(0.975, n − 1) · sd / √n, reaches at most `margin` either side."""
    from scipy import special

    if not (0 < sd < inf and 0 < margin < inf):
        raise Refusal("Give a standard deviation and a margin that are both above 0.")
    return _fewest(lambda n: special.stdtrit(n - 1, 0.975) * sd / sqrt(n) <= margin)


def more_for_precision(summary: Summary, margin: float) -> int | None:
    """How many more people would give this margin, if the spread stays as it is. None while there is no spread."""
    return max(0, people_for_precision(summary.sd, margin) - summary.n) if summary.sd else None


def _fewest(enough: Callable[[int], bool]) -> int:
    n = bisect_left(range(MAX_PEOPLE + 1), True, lo=2, key=enough)
    if n > MAX_PEOPLE:
        raise Refusal(f"That would take more than {MAX_PEOPLE:,} people. Choose a larger effect or margin.")
    return n
