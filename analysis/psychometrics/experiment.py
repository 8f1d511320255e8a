"""The entry point for an experiment, whether its rows come from a file or a study.

`battery` takes a row per person. Here it is given each person's mean answers over their blocks for scores, and one
level's answers for validation. It never sees stacked blocks.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
import pandas as pd

from analysis.psychometrics import battery
from analysis.psychometrics.decisions.summary import by_person, decisions
from analysis.psychometrics.effects.factorial import describe, effects
from analysis.psychometrics.frames import Blocks, People, Trials
from analysis.psychometrics.plan import Plan
from analysis.psychometrics.results import Results
from analysis.psychometrics.results.base import Skipped
from analysis.psychometrics.results.decisions import MEASURES, OF_THE_AI
from analysis.psychometrics.results.experiment import SCORE, Experiment, LevelConsistency, OutcomeKey, Repeated
from analysis.psychometrics.results.scores import ScoreSummary
from analysis.psychometrics.sample import Sample, read_answers, select
from surveys import columns
from surveys.instruments.schema import Instrument
from surveys.instruments.scoring import formulas
from surveys.refusal import Refusal
from surveys.sentences import listed

_Summary = TypeVar("_Summary", bound=ScoreSummary)


@dataclass(frozen=True)
class Observations:
    """Everything that an experiment's people answered and did. Blocks and trials share one design."""

    blocks: Blocks
    outcomes: tuple[str, ...] = ()
    """Numeric columns of the blocks, and any measures of the trials that should come first."""
    trials: Trials | None = None

    @property
    def numeric(self) -> list[str]:
        return [name for name in self.outcomes if not (self.trials and name in MEASURES)]

    @cached_property
    def measured(self) -> dict[str, People]:
        """The outcomes in their order, then the other measures of what people decided."""
        decided = by_person(self.trials) if self.trials else {}
        found = {name: self.blocks.people(name) for name in self.numeric}
        found |= {name: people for name, people in decided.items() if name not in OF_THE_AI}
        if lacking := [name for name in self.outcomes if name not in found]:
            raise Refusal(f"These trials give no test of '{lacking[0]}'. Choose from {listed(list(found), 15)}.")
        return {name: found[name] for name in (*self.outcomes, *found)}

    def scored(self, instrument: Instrument, plan: Plan) -> dict[OutcomeKey, People]:
        """The system score, then each dimension. A block counts only if it answers every item."""
        answers, found = read_answers(self.blocks.counted, instrument), formulas(instrument, plan.factor_weights)
        wanted = {OutcomeKey(SCORE, instrument.name): found.system}
        wanted |= {OutcomeKey(name, instrument.name, True): formula for name, formula in found.factors.items()}
        return {
            key: self.blocks.people(
                answers @ [each.coefficients.get(id_, 0.0) for id_ in instrument.item_ids] + each.offset
            )
            for key, each in wanted.items()
        }

    def people(self, scales: Sequence[tuple[Instrument, Plan]]) -> dict[OutcomeKey, People]:
        """Each person's own values of every outcome. They must never be stored with the results."""
        found = {key: people for scale in scales for key, people in self.scored(*scale).items()}
        return found | {OutcomeKey(name): people for name, people in self.measured.items()}


def experiment(observed: Observations, primary: str | None = None) -> Experiment:
    """The results that belong to no scale."""
    nobody = Skipped(reason="Nobody has a value.")
    return Experiment(
        design=observed.blocks.design,
        people=(observed.trials or observed.blocks).n,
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
    blocks = observed.blocks
    if blocks.design.within:
        results = _over_blocks(blocks, instrument, plan, validate, companions, progress)
    elif validate:
        results = battery.analyse(blocks.rows, instrument, plan, companions=companions, progress=progress)
    else:
        results = battery.score(blocks.rows, instrument, plan)
    found = {key: effects(people) for key, people in observed.scored(instrument, plan).items()}
    on_score = {key.name: each for key, each in found.items() if not key.dimension}
    on_factors = {key.name: each for key, each in found.items() if key.dimension}
    return results.model_copy(update={"effects": on_score, "factor_effects": on_factors})


def _over_blocks(
    blocks: Blocks,
    instrument: Instrument,
    plan: Plan,
    validate: bool,
    companions: Sequence[Instrument],
    progress: battery.Progress | None,
) -> Results:
    averaged, levels = _averaged(blocks, [instrument, *companions]), blocks.each_level()
    samples = {name: select(rows, instrument, plan) for name, rows in levels.items()}
    results, repeated = battery.score(averaged, instrument, plan), Repeated(blocks=sum(s.n for s in samples.values()))
    scores = results.scores
    if not isinstance(scores, Skipped):
        breakdowns = {
            column: {name: _uncounted(group) for name, group in groups.items()}
            for column, groups in scores.breakdowns.items()
        }
        groups = breakdowns.get(scores.group_column or "", {})
        scores = _uncounted(scores).model_copy(update={"groups": groups, "breakdowns": breakdowns})
    of_people: dict[str, object] = {"n": results.n, "scores": scores, "findings": results.findings}
    if validate and samples:
        # Imported here, so that scores alone need not load the factor analysis.
        from analysis.psychometrics.validation import steps

        fullest = max(samples, key=lambda name: samples[name].n)
        results = battery.analyse(levels[fullest], instrument, plan, progress=progress)
        work = steps(select(averaged, instrument, plan), None, companions)
        of_people |= {key: compute() for key, _, compute in work if key in ("comparison", "retest", "companions")}
        consistency = {name: _consistency(sample) for name, sample in samples.items() if sample.n}
        repeated = Repeated(blocks=repeated.blocks, validated_level=fullest, consistency=consistency)
    return results.model_copy(update=of_people | {"repeated": repeated})


def _averaged(blocks: Blocks, instruments: Sequence[Instrument]) -> pd.DataFrame:
    """A row per person and wave, with mean answers over their complete blocks. Scores are linear, so theirs are means.

    Any other column keeps its value where a person's rows agree on it.
    """
    rows = blocks.rows.drop(columns=list(blocks.design.within))
    response = rows.groupby(list(rows.filter([columns.PARTICIPANT, columns.WAVE])), dropna=False).ngroup().to_numpy()
    parts = []
    for instrument in instruments:
        answers = read_answers(rows, instrument)
        complete = np.where(np.isnan(answers).any(axis=1, keepdims=True), np.nan, answers)
        parts.append(pd.DataFrame(complete, columns=list(instrument.item_ids)).groupby(response).mean())
    others = rows.drop(columns=[name for part in parts for name in part], errors="ignore").groupby(response)
    return pd.concat([others.first().where(others.nunique() < 2), *parts], axis=1)


def _uncounted(summary: _Summary) -> _Summary:
    """A mean of answers is no point on the scale, so there is no count of people at each point."""
    items = {key: item.model_copy(update={"counts": ()}) for key, item in summary.items.items()}
    return summary.model_copy(update={"items": items})


def _consistency(sample: Sample) -> LevelConsistency:
    from analysis.psychometrics.reliability import consistency

    found = consistency(sample.moments)
    if isinstance(found, Skipped):
        return LevelConsistency(n=sample.n, alpha=None, omega=None)
    return LevelConsistency(n=sample.n, alpha=found.alpha, omega=found.omega)
