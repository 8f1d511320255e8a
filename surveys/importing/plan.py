"""What an import will write, worked out before anything is written."""

from dataclasses import dataclass, field
from typing import Any

from surveys.importing.summary import Summary

AS_EXPORTED = "As in the imported file."
Levels = tuple[tuple[str, str], ...]
"""Each within-person variable with its level, in the study's order."""


@dataclass(slots=True)
class Row:
    """One response."""

    places: list[int]
    """Its rows in the reading's frame, counted from 0."""
    numbers: list[int]
    """The same in the file."""
    label: str
    """The participant, or "" for one who needs a new code."""
    group: str | None
    condition: str | None
    fields: dict[str, Any]
    """The response's own values, by field name."""
    platform_id: str = ""
    participant_id: int | None = None
    """Set if the study already knows the participant."""
    included: bool | None = None
    """The verdict that one of our own exports records."""
    blocks: dict[Levels, dict[str, Any]] = field(default_factory=dict)
    """The answers in each, in the order met."""
    trials: list[dict[str, Any]] = field(default_factory=list)
    """Each one's values, by field name."""
    digest: int = 0
    """Of its cells, by which a row without a participant is known again."""


@dataclass
class Plan:
    summary: Summary
    fingerprint: str = ""
    rows: list[Row] = field(default_factory=list)
    extensions: dict[int, Row] = field(default_factory=dict)
    """Rows that add answers to an earlier import's response, by its id."""
    new_groups: list[str] = field(default_factory=list)
    new_conditions: dict[str, dict[str, str]] = field(default_factory=dict)
    """Each one's polarity and domain, by name."""
    redesign: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The keys of the study's document that the file changes, `before` and `after`."""
    new_questions: list[dict[str, Any]] = field(default_factory=list)
    """For the further columns that are kept."""
    questions_within: set[str] = field(default_factory=set)
    """The ids of those among them whose cells differ between a person's blocks."""

    @property
    def size(self) -> int:
        return len(self.rows) + len(self.extensions)
