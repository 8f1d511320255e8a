"""The entry point for an experiment, whether its rows come from a file or a study.

`battery` takes a row per person. Here it is given each person's mean answers over their blocks for scores, and one
level's answers for validation. It never sees stacked blocks.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, TypeVar

import pandas as pd

from analysis.psychometrics import battery, person_scores
from analysis.psychometrics.decisions.summary import by_person, decisions
from analysis.psychometrics.effects.factorial import describe, effects
from analysis.psychometrics.frames import Blocks, People, Trials
from analysis.psychometrics.plan import Plan
from analysis.psychometrics.results import Results
from analysis.psychometrics.results.base import Skipped
from analysis.psychometrics.results.decisions import MEASURES, OF_THE_AI
from analysis.psychometrics.results.effects import Design
from analysis.psychometrics.results.experiment import SCORE, Experiment, LevelConsistency, OutcomeKey, Repeated
from analysis.psychometrics.results.scores import Scores, ScoreSummary
from analysis.psychometrics.sample import Sample, complete_answers, read_answers, select
from analysis.psychometrics.scores import scores
from surveys import columns
from surveys.instruments.schema import Instrument
from surveys.instruments.scoring import formulas
from surveys.refusal import Refusal
from surveys.sentences import listed

_Summary = TypeVar("_Summary", bound=ScoreSummary)


@dataclass(frozen=True)
class Observations:
    """Everything that an experiment's people answered and did."""

    blocks: Blocks
    outcomes: tuple[str, ...] = ()
    """Numeric columns of the blocks, and any measures of the trials that should come first."""
    trials: Trials | None = None
    of_scale: Mapping[str, Blocks] = field(default_factory=dict)
    """In place of `blocks`, by instrument: in a study, each scale may be repeated under other variables."""
    of_outcome: Mapping[str, Blocks] = field(default_factory=dict)
    """Likewise, by numeric column."""

    def blocks_of(self, instrument: Instrument) -> Blocks:
        return self.of_scale.get(instrument.name, self.blocks)

    @property
    def design(self) -> Design:
        """With every variable that anything is repeated under."""
        every = [self.blocks, *self.of_scale.values(), *self.of_outcome.values(), self.trials]
        within = dict.fromkeys(name for rows in every if rows for name in rows.design.within)
        return self.blocks.design.model_copy(update={"within": tuple(within)})

    @property
    def numeric(self) -> list[str]:
        return [name for name in self.outcomes if not (self.trials and name in MEASURES)]

    @cached_property
    def measured(self) -> dict[str, People]:
        """The outcomes in their order, then the other measures of what people decided."""
        decided = by_person(self.trials) if self.trials else {}
        found = {name: self.of_outcome.get(name, self.blocks).people(name) for name in self.numeric}
        found |= {name: people for name, people in decided.items() if name not in OF_THE_AI}
        if lacking := [name for name in self.outcomes if name not in found]:
            raise Refusal(f"These trials give no test of '{lacking[0]}'. Choose from {listed(list(found), 15)}.")
        return {name: found[name] for name in (*self.outcomes, *found)}

    def scored(self, instrument: Instrument, plan: Plan) -> dict[OutcomeKey, People]:
        """The system score, then each dimension. A block counts only if it answers all that it asked."""
        blocks, found = self.blocks_of(instrument), formulas(instrument, plan.factor_weights)
        answers = read_answers(blocks.counted, instrument)
        wanted = {OutcomeKey(SCORE, instrument.name): found.system}
        wanted |= {OutcomeKey(name, instrument.name, True): formula for name, formula in found.factors.items()}
        return {key: blocks.people(person_scores.apply(each, instrument, answers)) for key, each in wanted.items()}

    def people(self, scales: Sequence[tuple[Instrument, Plan]]) -> dict[OutcomeKey, People]:
        """Each person's own values of every outcome. They must never be stored with the results."""
        found = {key: people for scale in scales for key, people in self.scored(*scale).items()}
        return found | {OutcomeKey(name): people for name, people in self.measured.items()}


def experiment(observed: Observations, primary: str | None = None) -> Experiment:
    """The results that belong to no scale."""
    nobody = Skipped(reason="Nobody has a value.")
    return Experiment(
        design=observed.design,
        people=observed.blocks.n,
        excluded=observed.blocks.excluded,
        primary=primary,
        outcomes={name: describe(observed.measured[name]) or nobody for name in observed.numeric},
        decisions=decisions(observed.trials) if observed.trials else None,
        effects={name: effects(people) for name, people in observed.measured.items()},
    )


def scale_results(
    observed: Observations,
    instrument: Instrument,
    plan: Plan,
    *,
    validate: bool = True,
    companions: Sequence[Instrument] = (),
    progress: battery.Progress | None = None,
) -> Results:
    """What `battery.analyse` or `battery.score` gives, and the effects on the score and on each dimension."""
    blocks = observed.blocks_of(instrument)
    if blocks.design.within:
        results = over_blocks(blocks, instrument, plan, validate=validate, companions=companions, progress=progress)
    elif validate:
        results = battery.analyse(blocks.rows, instrument, plan, companions=companions, progress=progress)
    else:
        results = battery.score(blocks.rows, instrument, plan)
    return with_effects(results, observed, instrument)


def with_effects(results: Results, observed: Observations, instrument: Instrument) -> Results:
    found = {key: effects(people) for key, people in observed.scored(instrument, results.plan).items()}
    on_score = {key.name: each for key, each in found.items() if not key.dimension}
    on_factors = {key.name: each for key, each in found.items() if key.dimension}
    return results.model_copy(update={"effects": on_score, "factor_effects": on_factors})


def over_blocks(
    blocks: Blocks,
    instrument: Instrument,
    plan: Plan,
    *,
    validate: bool = False,
    positions: pd.DataFrame | None = None,
    companions: Sequence[Instrument] = (),
    progress: battery.Progress | None = None,
) -> Results:
    """The scores of a repeated scale, and its validation. `positions` has the index of the blocks' rows."""
    averaged, levels = _per_person(blocks, [instrument, *companions], "mean"), blocks.each_level()
    samples = {name: select(rows, instrument, plan) for name, rows in levels.items()}
    results, repeated = battery.score(averaged, instrument, plan), Repeated(blocks=sum(s.n for s in samples.values()))
    found, firsts = results.scores, scores(select(_per_person(blocks, [instrument], "first"), instrument, plan))
    if isinstance(found, Scores) and isinstance(firsts, Scores):
        breakdowns = {
            column: {name: _uncounted(group, firsts.breakdowns[column][name]) for name, group in groups.items()}
            for column, groups in found.breakdowns.items()
        }
        groups = breakdowns.get(found.group_column or "", {})
        found = _uncounted(found, firsts).model_copy(update={"groups": groups, "breakdowns": breakdowns})
    of_people: dict[str, object] = {"n": results.n, "scores": found, "findings": results.findings}
    if validate:
        # Imported here, so that scores alone need not load the factor analysis.
        from analysis.psychometrics.validation import steps

        fullest = max(samples, key=lambda name: samples[name].n, default=None)
        rows = averaged if fullest is None else levels[fullest]
        results = battery.analyse(rows, instrument, plan, positions=positions, progress=progress)
        work = steps(select(averaged, instrument, plan), None, companions)
        of_people |= {key: compute() for key, _, compute in work if key in ("comparison", "retest", "companions")}
        if not instrument.sample:
            consistency = {name: _consistency(sample) for name, sample in samples.items() if sample.n}
            repeated = Repeated(blocks=repeated.blocks, validated_level=fullest, consistency=consistency)
    return results.model_copy(update=of_people | {"repeated": repeated})


def fullest_level(blocks: Blocks, instrument: Instrument) -> pd.DataFrame:
    """A row per person, for reliability and structure: of a repeated scale, the level that most people completed."""
    levels = blocks.each_level().values() if blocks.design.within else ()
    return max(levels, key=lambda rows: len(complete_answers(rows, instrument).dropna(how="all")), default=blocks.rows)


def _per_person(blocks: Blocks, instruments: Sequence[Instrument], how: Literal["mean", "first"]) -> pd.DataFrame:
    """A row per person and wave, from their complete blocks. Scores are linear, so those of mean answers are means.

    Any other column keeps its value where a person's rows agree on it.
    """
    rows = blocks.rows.drop(columns=list(blocks.design.within))
    response = rows.groupby(list(rows.filter([columns.PARTICIPANT, columns.WAVE])), dropna=False).ngroup().to_numpy()
    parts = [complete_answers(rows, each).groupby(response).agg(how) for each in instruments]
    others = rows.drop(columns=[name for part in parts for name in part], errors="ignore").groupby(response)
    return pd.concat([others.first().where(others.nunique() < 2), *parts], axis=1)


def _uncounted(summary: _Summary, firsts: ScoreSummary) -> _Summary:
    """A mean of answers is no point on the scale, so there is no count of people at each point."""
    items = {
        key: item.model_copy(update={"counts": (), "first_counts": firsts.items[key].counts})
        for key, item in summary.items.items()
    }
    return summary.model_copy(update={"items": items, "digests": firsts.digests})


def _consistency(sample: Sample) -> LevelConsistency:
    from analysis.psychometrics.reliability import consistency

    found = consistency(sample.moments)
    if isinstance(found, Skipped):
        return LevelConsistency(n=sample.n, alpha=None, omega=None)
    return LevelConsistency(n=sample.n, alpha=found.alpha, omega=found.omega)
