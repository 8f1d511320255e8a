"""An experiment's blocks and trials, from a study in the database."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from analysis.dataset import frames
from analysis.dataset.designs import StudyDesign, result_key, varies_over
from analysis.dataset.frames import BLOCK, PLACE
from analysis.psychometrics import person_scores
from analysis.psychometrics.experiment import Observations
from analysis.psychometrics.frames import CASE, Blocks, Trials
from analysis.psychometrics.results.effects import Design
from analysis.psychometrics.sample import complete_answers, read_answers
from surveys import columns
from surveys.instruments.scoring import formulas
from surveys.studies.history import ScaleVersion

OUTSIDE = "(outside the repeat)"
"""The level of trials that stand outside a repeat in which others stand."""


@dataclass(frozen=True)
class Answers:
    """What a study's complete responses hold beyond their row of `frames.study_frame`."""

    design: StudyDesign
    blocks: pd.DataFrame
    """From `frames.block_frame`."""
    trials: pd.DataFrame | None
    """From `frames.trial_frame`, if the study has any."""

    @classmethod
    def of(cls, design: StudyDesign, frame: pd.DataFrame) -> "Answers":
        blocks = frames.block_frame(design.history, design.numbers)
        trials = frames.trial_frame(design.history.study, design.trials_within) if design.has_trials else None
        # Someone may have finished since the frame was read.
        trials = None if trials is None else trials[trials.index.isin(frame.index)]
        if trials is not None and (earlier := design.history.earlier_cases):
            met = zip(frame[columns.REVISION].loc[trials.index], trials[CASE], strict=True)
            trials = trials.assign(**{CASE: [earlier.get((number, key), key) for number, key in met]})
        return cls(design, blocks[blocks.index.isin(frame.index)], trials)

    def under(self, levels: Mapping[str, Sequence[str]]) -> "Answers":
        """Only the blocks and trials under these within-person levels, and those outside their repeat."""

        def kept(rows: pd.DataFrame) -> pd.DataFrame:
            for name in levels.keys() & set(rows.columns):
                rows = rows[rows[name].isna() | rows[name].isin(levels[name])]
            return rows

        return Answers(self.design, kept(self.blocks), None if self.trials is None else kept(self.trials))

    def tables(self, frame: pd.DataFrame) -> list[pd.DataFrame]:
        """Everything beside the frame's items that the results depend on."""
        return [self.blocks, frame[self.design.numbers], *([] if self.trials is None else [self.trials])]

    def with_means(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The frame, with each person's mean answers over their complete blocks of each repeated scale."""
        frame = frame.copy()
        for version in self.design.history.scales.values():
            own = self.blocks[self.blocks.index.isin(frames.of_version(frame, version).index)]
            frame.update(complete_answers(own, version.instrument).groupby(level=0).mean())
        return frame

    def observations(self, frame: pd.DataFrame) -> Observations:
        design, history = self.design, self.design.history
        frame = frame.assign(**self._covariates(frame))
        of_scale = {
            name: self._blocks(frames.asked(frame, version, self.blocks), version.instrument.item_ids, version)
            for name, version in history.scales.items()
        }
        of_outcome = {name: self._question(frame, key, name) for name, key in design.questions.items()}
        everyone = Blocks(frame, self._shared, design.levels, PLACE)
        return Observations(everyone, tuple(of_outcome), self._trials(frame), of_scale, of_outcome)

    @cached_property
    def _covariate_columns(self) -> dict[str, str]:
        """By the name in the settings. One that no longer has answers is passed over."""
        scales = {name.casefold(): each.instrument.score_column for name, each in self.design.history.scales.items()}
        found = {name: scales.get(name.casefold(), result_key(name)) for name in self.design.setup.analysis.covariates}
        return {
            name: column for name, column in found.items() if name.casefold() in scales or name in self.design.numbers
        }

    @cached_property
    def _shared(self) -> Design:
        return Design(between=self.design.between, covariates=tuple(self._covariate_columns.values()))

    def _covariates(self, frame: pd.DataFrame) -> dict[str, pd.Series]:
        """A scale's is the person's own score, as in the export."""
        scales = {name.casefold(): version for name, version in self.design.history.scales.items()}
        found = {}
        for name, column in self._covariate_columns.items():
            if version := scales.get(name.casefold()):
                rows, formula = frames.of_version(frame, version), formulas(version.instrument).person
                answers = read_answers(rows, version.instrument)
                found[column] = pd.Series(person_scores.apply(formula, version.instrument, answers), rows.index)
            else:
                found[column] = pd.to_numeric(frame[name], errors="coerce")
        return found

    def _trials(self, frame: pd.DataFrame) -> Trials | None:
        if self.trials is None:
            return None
        design = self._shared.model_copy(update={"within": self.design.trials_within})
        people = frame[[columns.PARTICIPANT, columns.WAVE, columns.INCLUDED, *design.between, *design.covariates]]
        rows = people.join(self.trials.fillna(dict.fromkeys(design.within, OUTSIDE)), how="left")
        return Trials(rows[rows[PLACE].notna()].reset_index(drop=True), design, self.design.levels, PLACE)

    def _question(self, frame: pd.DataFrame, key: str, name: str) -> Blocks:
        """Answers to a wording that meant something else are left out."""
        blocks = self._blocks(frame, [key])
        meant = blocks.rows[columns.REVISION].isin(
            [each.number for each in self.design.history.with_latest_meaning(key)]
        )
        rows = blocks.rows.assign(**{name: pd.to_numeric(blocks.rows[key], errors="coerce").where(meant)})
        return Blocks(rows, blocks.design, self.design.levels, PLACE)

    def _blocks(self, frame: pd.DataFrame, keys: Sequence[str], version: ScaleVersion | None = None) -> Blocks:
        """A row for each block in which these ids were answered, or else one for the response."""
        asked_in = self.design.history.blocks_of(keys[0], version)
        within = varies_over(asked_in)
        if stored_under := tuple(asked_in[0]):
            own = self.blocks.reindex(columns=[BLOCK, PLACE, *stored_under, *keys]).dropna(subset=list(stored_under))
            own = own.dropna(subset=list(keys), how="all")
            frame = frame.drop(columns=own.columns, errors="ignore").join(own).reset_index(drop=True)
        return Blocks(frame, self._shared.model_copy(update={"within": within}), self.design.levels, PLACE)
