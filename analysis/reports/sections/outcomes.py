"""Every outcome of an experiment in one shape, so that scales, numbers and decisions share their sections."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import floor, inf, log10
from typing import TYPE_CHECKING

from analysis.psychometrics.results.base import Skipped, Summary, clipped
from analysis.psychometrics.results.decisions import SHARES, Decisions
from analysis.psychometrics.results.effects import Effects, Mean, Measure, Pair, Term
from analysis.psychometrics.results.experiment import SCORE, OutcomeKey
from analysis.reports.charts.rows import Dot
from analysis.reports.document import Interval, Number, Verdict
from analysis.reports.sections.scored import ScoreUnits
from analysis.reports.source import Scale, Source
from analysis.reports.wording import INTERVAL, Units, named
from surveys.instruments.schema import Instrument

if TYPE_CHECKING:
    from analysis.psychometrics.frames import People

ByPerson = Mapping[OutcomeKey, "People"]
"""Each person's own values. No `Source` holds them, so that a stored or published report cannot show them."""

_WORDING = {
    "accuracy": ("accuracy", 1),
    "first_accuracy": ("accuracy before the advice", 1),
    "ai_accuracy": ("the AI's accuracy", 1),
    "agreement": ("agreement with the advice", 0),
    "switch": ("switching to the advice", 0),
    "over_reliance": ("reliance on wrong advice", -1),
    "under_reliance": ("rejection of right advice", -1),
    "rair": ("switching to right advice (RAIR)", 1),
    "rsr": ("resisting wrong advice (RSR)", 1),
    "error": ("absolute error", -1),
    "first_error": ("absolute error before the advice", -1),
    "ai_error": ("the AI's absolute error", -1),
    "weight_of_advice": ("weight of advice", 0),
    "confidence": ("confidence", 0),
    "seconds": ("time per decision in seconds", 0),
}
"""Each decision measure's name within a sentence, and whether more of it is better (1), worse (−1) or neither."""
NOT_TESTED = Skipped(reason="It was not tested.")


@dataclass(frozen=True)
class Outcome:
    key: OutcomeKey
    name: str
    """As it stands within a sentence."""
    effects: Effects | Skipped
    overall: Summary | None
    decimals: int
    limits: tuple[float, float] = (-inf, inf)
    share: bool = False
    """Printed as a percentage, and its differences in points."""
    better: int = 0
    """1 where more is better, −1 where less is, and 0 where that is not known."""

    @property
    def title(self) -> str:
        return self.name[:1].upper() + self.name[1:]

    @property
    def bounded(self) -> bool:
        return self.limits[1] < inf

    def value(self, value: float) -> Number:
        return Number(value=value, decimals=self.decimals, style="percent" if self.share else "score")

    def change(self, value: float) -> Number:
        return Number(value=self.drawn(value), decimals=self.decimals, style="signed")

    def interval(self, ends: tuple[float, float] | None) -> Interval | None:
        if ends is None:
            return None
        low, high = (self.value(end) for end in clipped(ends, self.limits))
        plain = {} if self.share else {"style": "plain"}
        return Interval(low=low.model_copy(update=plain), high=high.model_copy(update=plain))

    def gap_interval(self, ends: tuple[float, float] | None) -> Interval | None:
        if ends is None:
            return None
        width = self.limits[1] - self.limits[0]
        low, high = map(self.change, clipped(ends, (-width, width)))
        return Interval(low=low, high=high)

    def gap_size(self, difference: float) -> str:
        return f"{self.change(difference)}{' points' * self.share}"

    def gap(self, difference: float, ends: tuple[float, float] | None) -> str:
        """Such as "+7.3 points, 95% interval +1.3 to +13.3"."""
        return f"{self.gap_size(difference)}, " + (
            f"{INTERVAL} {self.gap_interval(ends)}" if ends else "which cannot be tested"
        )

    def drawn(self, value: float) -> float:
        return value * 100 if self.share else value

    def dot(self, found: Mean | Summary) -> Dot:
        if not found.ci:
            return Dot(self.drawn(found.mean))
        low, high = map(self.drawn, clipped(found.ci, self.limits))
        return Dot(self.drawn(found.mean), (low, high))

    def axis(self, values: list[float]) -> tuple[float, float]:
        """The whole scale, or else a little more than these drawn values."""
        if self.bounded:
            return self.drawn(self.limits[0]), self.drawn(self.limits[1])
        margin = (max(values) - min(values)) / 10 or 1
        return min(values) - margin, max(values) + margin

    @property
    def axis_title(self) -> str:
        return "Score" if self.key.instrument else named(self.title, 30) + ", %" * self.share


def outcomes(source: Source) -> list[Outcome]:
    """The primary one first, then the scales, the numeric columns and the decision measures. No dimensions."""
    if not (experiment := source.experiment):
        return []
    found = [next(of_scale(scale)) for scale in source.scales if SCORE in scale.results.effects]
    for name, measure in experiment.outcomes.items():
        overall = measure.overall if isinstance(measure, Measure) else None
        effects = experiment.effects.get(name, NOT_TESTED)
        found.append(Outcome(OutcomeKey(name), variable_name(name), effects, overall, _decimals(overall)))
    found += [each for each in of_decisions(source) if each.key.name in experiment.effects]
    return sorted(found, key=lambda each: each.key != OutcomeKey(experiment.primary or ""))


def of_scale(scale: Scale) -> Iterator[Outcome]:
    """The score, then each dimension."""
    results, units, instrument = scale.results, ScoreUnits(scale.instrument), scale.instrument.name

    def outcome(key: OutcomeKey, name: str, effects: Effects | Skipped, own: Units) -> Outcome:
        scores = results.scores
        overall = None if isinstance(scores, Skipped) or key.dimension else scores.overall
        return Outcome(key, name, effects, overall, own.decimals, own.limits, better=-1 if own.lower_is_better else 1)

    yield outcome(
        OutcomeKey(SCORE, instrument),
        f"the {_short_name(scale.instrument)} score",
        results.effects[SCORE],
        units.overall,
    )
    for name, effects in results.factor_effects.items():
        yield outcome(OutcomeKey(name, instrument, True), named(name), effects, units.factors[name])


def _short_name(instrument: Instrument) -> str:
    """The abbreviation, where the title has one."""
    short = instrument.name.upper()
    return named(short if f"({short})" in instrument.display_name else instrument.display_name, 60)


def of_decisions(source: Source) -> Iterator[Outcome]:
    if not source.experiment or not isinstance(found := source.experiment.decisions, Decisions):
        return
    for key, measure in found.measures.items():
        (name, better), effects = _WORDING[key], source.experiment.effects.get(key, NOT_TESTED)
        if key in SHARES:
            yield Outcome(OutcomeKey(key), name, effects, measure.overall, 1, (0, 1), True, better)
        else:
            limits = (-inf if key in ("weight_of_advice", "confidence") else 0, inf)
            yield Outcome(
                OutcomeKey(key), name, effects, measure.overall, _decimals(measure.overall), limits, False, better
            )


def _decimals(overall: Summary | None) -> int:
    """Enough to show the SD's first three digits."""
    return min(max(2 - floor(log10(overall.sd)), 0), 8) if overall and overall.sd else 2


def variable_name(column: str) -> str:
    return named(column.replace("_", " "))


def term_name(variables: tuple[str, ...]) -> str:
    return " × ".join(map(variable_name, variables))


def tested_terms(effects: Effects) -> list[Term]:
    return [term for term in effects.terms.values() if isinstance(term, Term)]


def higher_first(pair: Pair) -> Pair:
    if pair.difference >= 0:
        return pair
    turned = {"a": pair.b, "b": pair.a, "difference": -pair.difference, "cohen_d": pair.cohen_d and -pair.cohen_d}
    return pair.model_copy(update=turned | {"ci": pair.ci and (-pair.ci[1], -pair.ci[0])})


def clarity(pair: Pair) -> Verdict:
    if pair.clear:
        return Verdict(text="Clearly different", tone="good")
    return Verdict(text="Cannot be tested" if pair.p is None else "Not clearly different")


def level_name(level: str) -> str:
    """In quotation marks, since a bare "none" or "2" would read as part of the sentence."""
    return f"“{named(level)}”"
