"""One scale's scores, arranged as the sections need them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from analysis.psychometrics import means
from analysis.psychometrics.results import Results
from analysis.psychometrics.results.base import Difference, Skipped, Summary
from analysis.psychometrics.results.scores import Findings, Scores, ScoreSummary
from analysis.psychometrics.sample import unequal_weights
from analysis.reports.charts.canvas import MAX_SERIES
from analysis.reports.charts.rows import Dot
from analysis.reports.document import Table
from analysis.reports.source import Scale, Source
from analysis.reports.wording import SUMMARY_COLUMNS, Units, named, table
from surveys import columns
from surveys.instruments.schema import Instrument, Item
from surveys.instruments.scoring import formulas
from surveys.sentences import counted, listed

EVERYONE = "Everyone"
_MOST_FACTOR_COLUMNS = 5


@dataclass(frozen=True)
class ScoreUnits:
    """The units of an instrument's score, its dimensions and its items."""

    instrument: Instrument

    @cached_property
    def overall(self) -> Units:
        system = formulas(self.instrument).system
        return Units(system.low, system.high, system.lower_is_better)

    @cached_property
    def factors(self) -> dict[str, Units]:
        each = formulas(self.instrument).factors.items()
        return {name: Units(formula.low, formula.high, formula.lower_is_better) for name, formula in each}

    @cached_property
    def answers(self) -> Units:
        return Units(self.instrument.lowest, self.instrument.highest, self.overall.lower_is_better)

    @cached_property
    def items(self) -> dict[str, Item]:
        return {item.id: item for item in self.instrument.items}

    def opposed(self, factor: str) -> bool:
        """Whether a dimension runs against the overall score, as SSE's Roadblocks does."""
        return self.factors[factor].lower_is_better != self.overall.lower_is_better

    def factor_label(self, factor: str) -> str:
        better = "lower" if self.factors[factor].lower_is_better else "higher"
        return f"{named(factor, 100)} ({better} is better)" if self.opposed(factor) else factor


@dataclass(frozen=True)
class Breakdown:
    name: str
    """Such as "stakeholder group"."""
    groups: Mapping[str, ScoreSummary]
    pairs: tuple[Difference, ...]
    contrast: tuple[str, str] | None = None
    """The two groups that the researcher chose to compare, in their order."""

    @cached_property
    def chosen(self) -> Difference | None:
        """Chosen beforehand, so it is tested alone, as it is under Validation."""
        if not self.contrast or not set(self.contrast) <= self.groups.keys():
            return None
        a, b = self.contrast
        return means.welch_difference((a, b), self.groups[a].overall, self.groups[b].overall)

    @property
    def leading_pair(self) -> Difference | None:
        return self.chosen or self.widest

    def largest(self, most: int = MAX_SERIES) -> dict[str, ScoreSummary]:
        """As many groups as a chart can tell apart, in their own order: the leading pair, then the largest."""
        ends = (pair.a, pair.b) if (pair := self.leading_pair) else ()
        kept = sorted(self.groups, key=lambda name: (name not in ends, -self.groups[name].overall.n))[:most]
        return {name: group for name, group in self.groups.items() if name in kept}

    @cached_property
    def widest(self) -> Difference | None:
        """The pair furthest apart, among those that clearly differ if any do."""
        return max(self.pairs, key=lambda pair: (pair.clear, pair.p is not None, abs(pair.difference)), default=None)

    def left_out(self, most: int = MAX_SERIES) -> str:
        return f" Only {most} of the {len(self.groups)} groups are shown." if len(self.groups) > most else ""


@dataclass(frozen=True)
class Scored:
    source: Source
    scale: Scale
    scores: Scores

    @classmethod
    def of(cls, source: Source, scale: Scale) -> "Scored | Skipped":
        scores = scale.results.scores
        return scores if isinstance(scores, Skipped) else cls(source, scale, scores)

    @cached_property
    def units(self) -> ScoreUnits:
        return ScoreUnits(self.scale.instrument)

    @property
    def weights(self) -> str:
        """The dimensions' weights in words, where they are not all equal."""
        weights = unequal_weights(self.scale.instrument, self.scale.results.plan)
        return listed([f"{named(name)} {weight:g}" for name, weight in weights.items()], 12)

    @cached_property
    def findings(self) -> Findings:
        findings = self.scale.results.findings
        return Findings(groups={}, dimensions=(), items=()) if isinstance(findings, Skipped) else findings

    @cached_property
    def breakdowns(self) -> dict[str, Breakdown]:
        """By column, stakeholder groups first. A single group that holds everyone says nothing new."""
        each, contrasts = self.scores.breakdowns, {self.scores.group_column: self.scale.results.plan.contrast}
        order = sorted(each, key=lambda column: (column != columns.GROUP, column != self.scores.group_column))
        return {
            column: Breakdown(
                column_name(self.source, column),
                each[column],
                self.findings.groups.get(column, ()),
                contrasts.get(column),
            )
            for column in order
            if any(group.overall.n < self.scores.overall.n for group in each[column].values())
            and not is_variable(self.source, column)
        }

    @property
    def leading(self) -> Breakdown:
        """The groups that page one sets side by side. A group that is shown alone would be taken for everyone."""
        return next((each for each in self.breakdowns.values() if len(each.groups) > 1), self._undivided)

    @property
    def compared(self) -> Breakdown:
        """The groups that the researcher chose to compare."""
        chosen = self.breakdowns.get(self.scores.group_column or "")
        return chosen if chosen and len(chosen.groups) > 1 else self.leading

    def outside(self, breakdown: Breakdown) -> str:
        """Why the groups do not add up to everyone, if they do not."""
        rest = self.scores.overall.n - sum(group.overall.n for group in breakdown.groups.values())
        return f" {counted(rest, 'person is', 'people are')} in no listed group, but in the total." if rest else ""

    @property
    def _undivided(self) -> Breakdown:
        return Breakdown("", {EVERYONE: self.scores}, ())


def is_variable(source: Source, column: str) -> bool:
    """An experiment's variable is tested once, among its effects. A second test could give a second answer."""
    return source.experiment is not None and column in (*source.experiment.design.variables, *source.restated)


def as_reported(source: Source, results: Results) -> Results:
    """Without a comparison by an experiment's variable, unless it checks the scale on conditions built to differ."""
    found = results.comparison
    if isinstance(found, Skipped) or found.built_to_differ or not is_variable(source, found.column):
        return results
    return results.model_copy(update={"comparison": Skipped(reason="The conditions are compared under Effects.")})


def column_name(source: Source, column: str) -> str:
    plain = "language" if column == columns.LANGUAGE else column.replace("_", " ")
    name = named(source.column_names.get(column, plain), 60)
    return f"answer to “{name}”" if "?" in name and not name.startswith("answer to") else name


def group_name(name: str) -> str:
    """A bare code would read as a score."""
    return f"group {name}" if re.fullmatch(r"-?[\d.]{1,20}", name) else named(name)


def side_by_side(
    title: str, subject: str, summaries: Iterable[tuple[str, ScoreSummary]], all_units: ScoreUnits, note: str = ""
) -> Table:
    """A row of scores for each set of people, with the dimensions where they fit across a page."""
    factors = all_units.factors if len(all_units.factors) <= _MOST_FACTOR_COLUMNS else {}
    rows = (
        [
            named(name),
            *all_units.overall.cells(summary.overall)[:3],
            *(units.score(summary.factors[factor].mean) for factor, units in factors.items()),
        ]
        for name, summary in summaries
    )
    headings = [subject, *SUMMARY_COLUMNS[:3], *(named(all_units.factor_label(name)) for name in factors)]
    return table(title, headings, rows, note)


def dot(summary: Summary | None) -> Dot | None:
    return Dot(summary.mean, summary.ci) if summary else None
