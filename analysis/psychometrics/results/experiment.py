"""What an experiment shows beside its scales, and how a scale fared in each block."""

from typing import NamedTuple

from analysis.psychometrics.results.base import Record, Skipped
from analysis.psychometrics.results.decisions import Decisions
from analysis.psychometrics.results.effects import Design, Effects, Measure

SCORE = "score"


class OutcomeKey(NamedTuple):
    """Names one outcome among all of an experiment's."""

    name: str
    instrument: str = ""
    """Empty for a numeric column or a decision measure."""
    dimension: bool = False


class LevelConsistency(Record):
    n: int
    alpha: float | None
    omega: float | None


class Repeated(Record):
    """Of a scale that each person answered under several within-person levels."""

    blocks: int
    """The complete blocks of the people who count."""
    validated_level: str | None = None
    """The level whose answers give the reliability, factor structure and invariance."""
    consistency: dict[str, LevelConsistency] = {}
    """By level."""


class Experiment(Record):
    """Each scale's effects are in that scale's own results."""

    design: Design
    people: int
    excluded: int = 0
    primary: str | None = None
    """The key in `effects` that leads the report. None for the first scale."""
    outcomes: dict[str, Measure | Skipped] = {}
    """Of numeric columns, by name."""
    decisions: Decisions | Skipped | None = None
    """None without trials."""
    effects: dict[str, Effects | Skipped] = {}
    """On each numeric column and each decision measure."""
