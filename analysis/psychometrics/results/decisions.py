"""What people decided, with and without an AI's advice."""

from analysis.psychometrics.results.base import Difference, Record, Section, Skipped
from analysis.psychometrics.results.effects import Measure

SHARES = (
    *("accuracy", "first_accuracy", "ai_accuracy", "agreement", "switch"),
    *("over_reliance", "under_reliance", "rair", "rsr"),
)
"""The measures of choices, which lie between 0 and 1."""
MEASURES = (*SHARES, "error", "first_error", "ai_error", "weight_of_advice", "confidence", "seconds")
OF_THE_AI = ("ai_accuracy", "ai_error")
"""These describe the cases that a person met, and nothing that the person did."""


class Coefficient(Record):
    """In log odds, with a Wald test."""

    estimate: float
    se: float
    p: float


class Spread(Record):
    person: float
    case: float


class CrossedModel(Section):
    """right ~ variables + (1 | person) + (1 | case). The likelihood-ratio test is of all the variables at once."""

    reference: str
    """The first level of each variable, joined by commas."""
    fixed: dict[str, Coefficient]
    """`intercept`, and each other level against its variable's reference."""
    sd: Spread
    loglik: float
    chi2: float | None
    df: int
    p: float | None
    people: int
    cases: int
    trials: int


class CaseSummary(Record):
    people: int
    measures: dict[str, float]
    """The mean over the people for whom each is defined."""


class Decisions(Section):
    people: int
    trials: int
    undecided: int
    """Trials without a final decision, which no measure counts."""
    levels: dict[str, dict[str, str]]
    """By variable and level: its key in each measure's `groups` and in the model's `fixed`."""
    measures: dict[str, Measure]
    """Those that at least one person has."""
    team: dict[str, Difference]
    """The final decisions (A) against the person's alone and the AI's alone (B), in pairs. By the measure of B."""
    cases: dict[str, CaseSummary]
    model: CrossedModel | Skipped
