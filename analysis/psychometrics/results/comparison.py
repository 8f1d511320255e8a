"""Whether the instrument tells groups apart."""

from analysis.psychometrics.results.base import (
    ChiSquare,
    Difference,
    Interval,
    Record,
    Section,
    SignedRank,
    Skipped,
    Summary,
    TTest,
)


class MannWhitney(Record):
    u: float
    """Of group A."""
    p: float


class Mixed(Section):
    """score ~ group + (1 | domain) by REML, with a Wald test of A − B."""

    estimate: float
    se: float
    z: float
    p: float
    ci: Interval
    n: int
    domains: int
    domain_variance: float
    residual_variance: float


class Lda(Section):
    accuracy: float
    accuracy_sd: float
    f1: float
    """Macro-averaged."""
    f1_sd: float
    majority: float
    """The accuracy of always guessing the largest group."""
    splits: int


class Anova(Record):
    """Welch's."""

    f: float
    df1: float
    df2: float
    p: float


class GamesHowell(TTest):
    """`p` and `ci` allow for all the pairs."""

    a: str
    b: str
    difference: float


class Comparison(Section):
    """On people's own scores. With three or more groups and no contrast, A and B are None and their tests skipped."""

    column: str
    weighted: bool = False
    """The team weighs its dimensions unequally, so each person's score here is weighted as the overall score is."""
    groups: dict[str, Summary]
    a: str | None
    b: str | None
    difference: float | None
    welch: TTest | Skipped
    student: TTest | Skipped
    cohen_d: float | None
    cohen_d_ci: Interval | None
    mann_whitney: MannWhitney | Skipped
    mixed: Mixed | Skipped
    lda: Lda | Skipped
    domains: dict[str, Difference] = {}
    """A − B within each domain that has both. Lead with these when there are under five domains."""
    anova: Anova | Skipped | None = None
    """None with two groups."""
    kruskal_wallis: ChiSquare | Skipped | None = None
    """None with two groups."""
    games_howell: tuple[GamesHowell, ...] = ()
    signed_rank: SignedRank | Skipped | None = None
    """None unless the plan asks for it."""

    @property
    def built_to_differ(self) -> bool:
        """Only a good and a bad explanation must be told apart. Other groups may rightly score the same."""
        compared = [self.a, self.b] if self.a is not None and self.b is not None else self.groups
        return {name.casefold() for name in compared} == {"positive", "negative"}
