"""Whether a scale measures the same thing in each group."""

from typing import Literal

from analysis.psychometrics.results.base import ChiSquare, Difference, Interval, Record, Section, Skipped
from analysis.psychometrics.results.structure import Indices, NotConverged

FEWEST_IN_A_GROUP = 100
CFI_MARGIN = 0.01
"""A step fails when CFI falls by more than this (Cheung and Rensvold 2002)."""
ITEM_ALPHA = 0.01

Level = Literal["none", "configural", "metric", "scalar"]


class Step(Indices):
    """One model of all the groups."""

    status: Literal["ok", "inadmissible"]
    reason: str | None = None
    cfi_change: float | None = None
    """From the step before, as is `test`. The partial model is set against the configural one."""
    test: ChiSquare | None = None

    @property
    def holds(self) -> bool:
        return self.status == "ok" and (self.cfi_change or 0) >= -CFI_MARGIN


class ItemInGroup(Record):
    """From the partial model, in points of the keyed answer."""

    answer: float
    """What someone in this group would answer whose level on the factor is the average of all the groups."""
    shift: float
    """`answer` minus the reference group's."""
    loading: float
    """How far the answer moves for one of the reference group's standard deviations of the factor."""


class DifferingItem(ChiSquare):
    """The score test that freed an item's loading and intercept, and what they then became."""

    p_holm: float
    groups: dict[str, ItemInGroup]


class LatentDifference(Record):
    """A group's mean on a factor minus the reference group's, in the reference group's standard deviations."""

    estimate: float
    se: float
    ci: Interval
    p: float


class GroupMeasures(Record):
    n: int
    alpha: float | None
    omega: float | None
    fit: Indices | None
    """Of the model in this group alone. None where the configural model cannot be trusted."""
    latent: dict[str, LatentDifference] = {}
    """By factor, under the partial model, or the scalar one if no item differs. Empty for the reference group."""


class Invariance(Section):
    column: str
    model: Literal["correlated", "one_factor"]
    reference: str
    """The first of `groups`."""
    groups: dict[str, GroupMeasures]
    left_out: tuple[str, ...] = ()
    """Groups with too few people to be checked."""
    configural: Step | NotConverged
    metric: Step | NotConverged
    scalar: Step | NotConverged
    level: Level
    """The last step that holds. "none" where the configural model is inadmissible or does not converge."""
    differing: tuple[str, ...] = ()
    """Item ids, the clearest first."""
    items: dict[str, DifferingItem] = {}
    """For each of `differing`. Empty where the partial model cannot be trusted."""
    unresolved: tuple[str, ...] = ()
    """Factors that still differ when only two of their items are held equal, so that no more can be freed."""
    partial: Step | NotConverged | None = None
    """The scalar model with `differing` freed. None where there are none."""
    without: tuple[Difference, ...] = ()
    """Each pair of groups' difference in the system score without `differing`. A has the higher full score."""

    @property
    def alike(self) -> bool:
        """Whether nothing speaks against comparing these groups' scores."""
        return self.level == "scalar" and not self.differing and not self.unresolved


class NotChecked(Skipped):
    column: str | None = None
    """None where there are no groups to check."""
