"""The settings of one analysis."""

from typing import Annotated

from pydantic import Field

from surveys.records import Definition, Name, Prose

DEFAULT_SEED = 20240715

Seed = Annotated[int, Field(ge=0, lt=2**63)]


class Plan(Definition):
    group: str | None = None
    """The column whose groups are compared. By default polarity, or else condition, where it has two groups."""
    contrast: tuple[str, str] | None = None
    """Groups A and B, for A − B. By default two groups in sorted order; the default polarity is positive − negative."""
    breakdowns: tuple[str, ...] = ()
    """More columns to score by. One that the data lack is passed over."""
    domain: str | None = None
    """The mixed model's random effect. By default the `domain` column, where there is one."""
    factor_weights: dict[str, Annotated[float, Field(ge=0)]] = {}
    """A team's own weights for the system score."""
    factors: Annotated[int, Field(ge=1)] | None = None
    """How many factors to explore. By default, what parallel analysis finds."""
    draws: Annotated[int, Field(ge=20, le=10_000)] = 1000
    """Random data sets in parallel analysis."""
    seed: Seed = DEFAULT_SEED
    model: Prose = ""
    """One more CFA model, in lavaan syntax."""
    ordinal: bool = False
    """Also take the answers as ordered categories: every CFA model by WLSMV, and ordinal alpha and omega."""
    polychoric_efa: bool = False
    """Extract the exploratory factors from polychoric correlations."""
    invariance: str | None = None
    """A column whose groups are checked for measurement invariance, as language and stakeholder group always are."""
    count_excluded: bool = False
    """Analyse excluded rows too."""
    signed_rank: bool = False
    """Add the SSE paper's signed-rank test on groups paired at random."""


class Choices(Definition):
    """A researcher's decisions in deriving a scale. The plan gives the seed and the number of factors."""

    name: Name | None = None
    """Of the new instrument."""
    keep: tuple[str, ...] = ()
    """Items to keep whatever their loadings."""
    drop: tuple[str, ...] = ()
    remove_pairs: tuple[tuple[str, str], ...] = ()
    """Declared pairs whose items are both dropped."""
    factor_names: tuple[Name, ...] = ()
    """In the order of the EFA's factors."""
    flip: bool = False
    """Score the other way round, where the derived scale gives its high scores to the wrong end."""
