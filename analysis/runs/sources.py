"""From a study's frame to the aggregates that its report is built from."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from analysis import questions
from analysis.dataset import frames, plans
from analysis.dataset.designs import StudyDesign
from analysis.dataset.experiment_study import Answers
from analysis.filters.filter import Filter
from analysis.models.results import VersionScores
from analysis.psychometrics import battery, experiment
from analysis.psychometrics.decisions.summary import by_person
from analysis.psychometrics.effects.conditions import conditions
from analysis.psychometrics.frames import Trials
from analysis.psychometrics.means import summarise
from analysis.psychometrics.plan import Plan
from analysis.psychometrics.results import Results
from analysis.psychometrics.results.invariance import Invariance
from analysis.psychometrics.sample import select
from analysis.reports.document import Block
from analysis.reports.sections.outcomes import ByPerson
from analysis.reports.source import (
    Deciders,
    Engagement,
    Flow,
    Run,
    Scale,
    Source,
    Wording,
    library_versions,
)
from analysis.runs import version_scores
from analysis.runs.fieldwork import cover, flow
from surveys import columns
from surveys.definitions.fields import sheets
from surveys.definitions.settings import Analysis
from surveys.fieldwork.repeats import one_each
from surveys.instruments.schema import Instrument
from surveys.models import Study
from surveys.models.studies import flow_of
from surveys.sentences import listed
from surveys.stimuli import engagement
from surveys.studies.history import History, span
from surveys.studies.setup import setup_of

MOST_ORDINAL_POINTS = 7
"""A scale of up to this many points is also analysed as ordered categories."""
_REMAINDERS = 64
_LIBRARIES = library_versions()

Report = Callable[[str, int], None]
"""Called with the step that is starting and the percentage done."""


@dataclass(frozen=True)
class AnalysisInput:
    """The complete responses that one analysis works on, with its settings."""

    study: Study
    settings: Analysis
    history: History
    frame: pd.DataFrame
    """A row per person and wave. `rows_of` gives one scale's. A repeated scale's answers are means over blocks."""
    every_rating: pd.DataFrame
    """`frame`, with the earlier ratings of those who rated again."""
    own_answers: pd.DataFrame
    """To the study's own questions, in whichever meaning each had."""
    answers: Answers | None
    """None unless the study is an experiment."""
    chosen: Filter
    in_a_hurry: bool
    """Someone waits for a page, so the checks that need the slow libraries are left out."""

    @classmethod
    def of(cls, study: Study, chosen: Filter | None = None, *, in_a_hurry: bool = False) -> "AnalysisInput":
        chosen = chosen or Filter()
        settings, history = setup_of(study).analysis, History(study)
        design, (division, _) = StudyDesign(history), plans.compared(study, settings)
        extra = [division.column] if division and division.is_question else []
        extra += design.numbers if design.is_experiment else []
        own = questions.ids_of(history)
        frame = frames.study_frame(history, list(dict.fromkeys(extra + own)), complete_only=True, chosen=chosen)
        own_answers = frame[[columns.REVISION, *own]]
        frame = frame.drop(columns=list(set(own) - {*extra, *history.item_ids}))
        for key in extra:
            meant = [revision.number for revision in history.with_latest_meaning(key)]
            frame[key] = frame[key].where(frame[columns.REVISION].isin(meant))
        answers = Answers.of(design, frame).under(chosen.levels) if design.is_experiment else None
        frame = answers.with_means(frame) if answers else frame
        return cls(
            study, settings, history, frames.one_row_each(frame), frame, own_answers, answers, chosen, in_a_hurry
        )

    @cached_property
    def observed(self) -> experiment.Observations | None:
        return self.answers.observations(self._planned[0]) if self.answers else None

    def by_person(self, source: Source) -> ByPerson:
        """Each person's own values of the outcomes. No run or published report may hold them."""
        scales = [(scale.instrument, scale.results.plan) for scale in source.scales]
        return self.observed.people(scales) if self.observed else {}

    @cached_property
    def instruments(self) -> list[Instrument]:
        return [version.instrument for version in self.history.scales.values()]

    @cached_property
    def fingerprint(self) -> str:
        others = self.answers.tables(self.every_rating) if self.answers else []
        return frames.fingerprint(self.every_rating, self.history.item_ids, others)

    def rows_of(self, instrument: Instrument, frame: pd.DataFrame | None = None) -> pd.DataFrame:
        """The responses that were asked this version of a scale."""
        version, blocks = self.history.scales[instrument.name], self.answers.blocks if self.answers else None
        return frames.asked(self.frame if frame is None else frame, version, blocks)

    def source(self, validating: Report | None = None) -> Source:
        """Scores alone or, given somewhere to report progress, validation too."""
        frame, plan, names = self._planned
        scales = []
        for place, instrument in enumerate(self.instruments):
            own = plan.model_copy(update={"factors": None, "model": ""}) if place else plan
            own = own.model_copy(update={"ordinal": len(instrument.points) <= MOST_ORDINAL_POINTS})
            rows = self.rows_of(instrument, frame)
            results = self._results(rows, place, own, validating)
            counted = select(rows, instrument, own.model_copy(update={"count_excluded": True}))
            with_excluded = summarise(counted.apply(counted.formulas.system)) if counted.n else None
            words = self._translations(rows, results)
            scales.append(
                Scale(instrument=instrument, results=results, with_excluded=with_excluded, translations=words)
            )
        # Who started or dropped out is known of the whole study only: most filters ask about answers.
        everyone = Flow() if self.chosen else flow(self.study)
        source = Source(
            cover=cover(self.study, versions=self._versions_rated()),
            reported_apart=self._reported_apart(),
            wordings=tuple(self._wordings()),
            scales=tuple(scales),
            flow=everyone.model_copy(update={"in_other_versions": self._in_other_versions()}),
            precision=self.settings.precision,
            column_names=names,
            run=Run(versions=_LIBRARIES, fingerprint=self.fingerprint),
        )
        if not (self.answers and self.observed):
            return source
        design, measured = self.answers.design, list(self.observed.measured)
        beside_scales = {
            "experiment": experiment.experiment(self.observed, design.primary(measured)),
            "cover": source.cover.model_copy(update={"notices": design.lacking_primary(measured)}),
            "restated": (columns.CONDITION, columns.POLARITY, f"chosen {columns.CONDITION}"),
            "side_outcomes": design.side_questions,
            "rated_outcomes": design.rated_questions,
            "deciders": _deciders(self.observed.trials) if self.observed.trials else {},
        }
        return source.model_copy(update=beside_scales)

    def _versions_rated(self) -> list[int]:
        rows = self.every_rating
        return [int(pk) for pk in rows.loc[rows[columns.INCLUDED], columns.VERSION].dropna().unique()]

    def _translations(self, rows: pd.DataFrame, results: Results) -> dict[str, dict[str, str]]:
        """Of the items that differ between languages, as most people read them: one may have been mended since."""
        found = results.invariance_by_column.get(columns.LANGUAGE)
        if not isinstance(found, Invariance) or not found.differing:
            return {}
        flows, words = {each.number: flow_of(each.pk) for each in self.history.past}, {}
        for language in found.groups:
            flow = flows[rows.loc[rows[columns.LANGUAGE] == language, columns.REVISION].mode().max()]
            items = (item for sheet in sheets(flow, flow.words(language)).values() for item in sheet.items)
            words[language] = {item.key: item.text for item in items if item.key in found.differing}
        return words

    def _in_other_versions(self) -> int:
        counted = self.frame[self.frame[columns.INCLUDED] & (self.frame[columns.WAVE] == 1)]
        return sum(len(counted) - len(self.rows_of(main, counted)) for main in self.instruments[:1])

    def _reported_apart(self) -> str:
        """A reader of page one must know when its score leaves out people who answered another version."""
        if not self.history.scales:
            return ""
        main, *others = self.history.scales.values()
        apart = [each for each in others if each.revisions.isdisjoint(main.revisions)]
        if not (names := [f"‘{each.instrument.display_name}’" for each in apart]):
            return ""
        return (
            f"The scale changed during the study, so its versions are reported apart. This summary is of "
            f"{span(main.asked_in)}. See also {listed(names)}."
        )

    def _wordings(self) -> Iterator[Wording]:
        counted = one_each(self.chosen.narrow(self.history.responses.filter(wave=1, included=True)), self.study)
        for key, wordings in History(self.study, counted).wordings.items():
            for each in wordings if len(wordings) > 1 else ():
                yield Wording(
                    key=key,
                    text=each.field.statement,
                    answers=each.field.answer_labels,
                    revisions=span(each.revisions),
                    meaning=each.meaning,
                    people=each.people or 0,
                )

    @cached_property
    def _planned(self) -> tuple[pd.DataFrame, Plan, dict[str, str]]:
        division, chosen = plans.compared(self.study, self.settings, self.frame)
        frame, column = self.frame, division.column if division else None
        names = {division.column: division.title} if division and division.is_question else {}
        if division and 2 < len(chosen) < len(division.groups):
            column = f"chosen {division.column}"
            frame = frame.assign(**{column: frame[division.column].where(frame[division.column].isin(chosen))})
            names[column] = f"{names.get(division.column, division.title.lower())} (chosen groups)"
        multilingual = frame[columns.LANGUAGE].nunique() > 1
        return frame, plans.plan_of(self.settings, column, chosen, multilingual=multilingual), names

    def _results(self, frame: pd.DataFrame, place: int, plan: Plan, validating: Report | None) -> Results:
        instrument, companions = self.instruments[place], [] if place or self.in_a_hurry else self._companions()
        blocks = self.observed.blocks_of(instrument) if self.observed else None
        rows = blocks.rows if blocks else frame
        for each in companions:
            if len(own := frames.of_version(rows, self.history.scales[each.name])) < len(rows):
                rows = rows.assign(**{key: own[key] for key in each.item_ids})

        def step(name: str, done: int, steps: int) -> None:
            share = (place + done / steps) / len(self.instruments)
            if validating:
                validating(f"{name}: {instrument.display_name}" if place else name, round(10 + 60 * share))

        more: dict[str, Any] = {"companions": companions, "progress": step}
        more["positions"] = self._positions(rows) if validating else None
        if blocks and blocks.design.within:
            blocks = replace(blocks, rows=rows)
            results = experiment.over_blocks(blocks, instrument, plan, validate=bool(validating), **more)
            if not (validating or place or self.in_a_hurry):
                results = battery.with_invariance(results, experiment.fullest_level(blocks, instrument), instrument)
        elif validating:
            results = battery.analyse(rows, instrument, plan, **more)
        else:
            results = _scores_only(rows, instrument, plan, companions, checked=not (place or self.in_a_hurry))
        if self.answers and self.observed and self.answers.design.is_outcome(instrument):
            return experiment.with_effects(results, self.observed, instrument)
        return results

    def _positions(self, rows: pd.DataFrame) -> pd.DataFrame | None:
        if frames.BLOCK not in rows:
            return self._item_positions
        found = frames.positions(self.study, in_blocks=True)
        return None if found is None else found.reindex(rows[frames.BLOCK]).set_axis(rows.index)

    @cached_property
    def _item_positions(self) -> pd.DataFrame | None:
        return frames.positions(self.study)

    def _companions(self) -> list[Instrument]:
        """The other scales that the main one is related to, each in its newest version."""
        found = self.instruments[:1]
        for instrument in self.instruments[1:]:
            if all(set(each.item_ids).isdisjoint(instrument.item_ids) for each in found):
                found.append(instrument)
        return found[1:]

    def questions(self) -> tuple[Block, ...]:
        counted = self.frame.index[self.frame[columns.INCLUDED] & (self.frame[columns.WAVE] == 1)]
        given = questions.given_by(self.history, self.own_answers.loc[counted], self.chosen)
        return questions.summaries(self.history, given)

    def engagement(self) -> dict[str, Engagement]:
        """What people did in their task.

        By condition, among the people who count. Rates per query leave out anyone who made none.
        """
        if not (found := engagement.by_response(self.study)):
            return {}
        counted = self.frame[self.frame[columns.INCLUDED] & (self.frame[columns.WAVE] == 1)]
        tasks = pd.DataFrame(found.values(), list(found))
        minutes, queries = tasks.task_seconds / 60, tasks.task_queries.where(tasks.task_queries > 0)
        measures = {
            "task_minutes": minutes,
            "queries": tasks.task_queries,
            "documents_viewed": tasks.task_views,
            "minutes_per_query": minutes / queries,
            "documents_per_query": tasks.task_views / queries,
        }
        return {
            str(condition): Engagement(
                **{name: summarise(cells.dropna().to_numpy(float)) for name, cells in rows.items() if cells.count()}
            )
            for condition, rows in pd.DataFrame(measures).groupby(counted[columns.CONDITION])
        }

    def version_scores(self) -> Iterator[VersionScores]:
        """Someone who rated again counts in each version that they rated, with their latest rating of it."""
        parts, answers = [self.frame], self.answers
        if rated_again := len(self.every_rating) > len(self.frame):
            parts = [frames.one_row_each(own) for _, own in self.every_rating.groupby(columns.VERSION, dropna=False)]
        for instrument in self.instruments:
            rows = self.rows_of(instrument, pd.concat(parts))
            if not (answers and self.observed and (blocks := self.observed.blocks_of(instrument)).design.within):
                found = list(version_scores.of_people(rows, instrument))
            elif ids := version_scores.versions_named_by_levels(self.study, blocks):
                yield from version_scores.of_levels(ids, blocks, instrument)
                continue
            else:
                apart = [answers.observations(own).blocks_of(instrument) for own in parts] if rated_again else [blocks]
                found = [each for own in apart for each in version_scores.of_blocks(own, instrument)]
            yield from version_scores.with_overlaps(found, rows, instrument) if rated_again else found


def _scores_only(
    rows: pd.DataFrame, instrument: Instrument, plan: Plan, companions: list[Instrument], *, checked: bool
) -> Results:
    results = battery.score(rows, instrument, plan)
    if checked:
        results = battery.with_invariance(results, rows, instrument)
    if not companions:
        return results
    from analysis.psychometrics.validation import companion  # Slow to import, and most studies do without it.

    sample = select(rows, instrument, plan)
    return results.model_copy(update={"companions": {each.name: companion(sample, each) for each in companions}})


def _deciders(trials: Trials) -> dict[str, Deciders]:
    digests = pd.util.hash_pandas_object(trials.counted[["case", "first", "final", "seconds"]].astype(str), index=False)
    remainders = np.bincount(trials.person, digests % _REMAINDERS, trials.n).astype(int) % _REMAINDERS

    def counts(chosen: np.ndarray) -> tuple[int, ...]:
        return tuple(np.bincount(remainders[chosen], minlength=_REMAINDERS).tolist())

    found = {}
    for name, people in by_person(trials).items():
        has, cells = ~np.isnan(people.means), conditions(people)
        groups = {cell: counts(own) for cell in cells.names if (own := has & cells.member(cell)).any()}
        found[name] = Deciders(everyone=counts(has), conditions=groups)
    return found
