"""What every section of the results is built from."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Interval = tuple[float, float]
"""Low and high. 95% unless a field says otherwise."""
Matrix = tuple[tuple[float, ...], ...]


def clipped(ends: Interval, limits: Interval) -> Interval:
    low, high = (min(max(end, limits[0]), limits[1]) for end in ends)
    return low, high


class Record(BaseModel):
    """An immutable result, which can hold neither NaN nor infinity."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)


class Skipped(Record):
    status: Literal["skipped"] = "skipped"
    reason: str


class Section(Record):
    status: Literal["ok"] = "ok"
    cautions: tuple[str, ...] = ()
    """Sentences to show beside the figures."""


class Summary(Record):
    """A mean with its t interval. One person has neither `sd` nor `ci`; equal scores have no `ci`."""

    mean: float
    sd: float | None
    ci: Interval | None
    n: int


class Correlation(Section):
    r: float
    p: float
    ci: Interval | None
    n: int


class ChiSquare(Record):
    chi2: float
    df: int
    p: float


class TTest(Record):
    t: float
    df: float
    p: float
    ci: Interval
    """Of the difference in means."""


class SignedRank(Record):
    w: float
    """The sum of the positive differences' ranks: R's V."""
    p: float
    n: int
    """Pairs, tied ones included."""


class Difference(Record):
    """A − B. Where no test is possible, `ci`, `p` and `p_holm` are None."""

    a: str
    b: str
    mean_a: float
    mean_b: float
    n_a: int
    n_b: int
    difference: float
    ci: Interval | None
    p: float | None
    p_holm: float | None
    """Adjusted within the family that this difference is listed in."""
    clear: bool
    """A finding: `p_holm` < 0.05. Otherwise say "not clearly different" and give the interval."""
