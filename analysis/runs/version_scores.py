"""A study's scores for each system version that was rated, for the trends and the benchmark."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from analysis.models.results import VersionScores
from analysis.psychometrics.experiment import over_blocks
from analysis.psychometrics.frames import Blocks
from analysis.psychometrics.person_scores import has_enough
from analysis.psychometrics.plan import Plan
from analysis.psychometrics.results.base import Skipped
from analysis.psychometrics.results.scores import Gains, Scores, ScoreSummary
from analysis.psychometrics.sample import Sample, read_answers, select
from analysis.psychometrics.scores import scores
from analysis.psychometrics.versions import gains_of
from surveys import columns
from surveys.instruments.schema import Instrument
from surveys.models import Study

_PLAN = Plan(group=columns.GROUP)


def of_people(rows: pd.DataFrame, instrument: Instrument) -> Iterator[VersionScores]:
    for version_id, own in _by_version(rows):
        yield from _stored(version_id, instrument, scores(select(own, instrument, _PLAN)))


def of_blocks(study: Study, blocks: Blocks, instrument: Instrument) -> Iterator[VersionScores]:
    """By each person's mean over their blocks, unless the blocks are themselves versions of the study's system."""
    rated = study.system_version
    versions = dict(rated.system.versions.values_list("name", "pk")) if rated else {}
    levels = blocks.each_level()
    if len(levels) > 1 and levels.keys() <= versions.keys():
        yield from _paired({versions[name]: rows for name, rows in levels.items()}, instrument)
        return
    for version_id, own in _by_version(blocks.rows):
        yield from _stored(version_id, instrument, over_blocks(replace(blocks, rows=own), instrument, _PLAN).scores)


def _paired(by_version: dict[int, pd.DataFrame], instrument: Instrument) -> Iterator[VersionScores]:
    """Of the people who rated every one of the versions."""
    complete = {
        pk: rows[has_enough(instrument, read_answers(rows, instrument))].set_index(columns.PARTICIPANT)
        for pk, rows in by_version.items()
    }
    people = sorted(set.intersection(*(set(rows.index) for rows in complete.values())))
    samples = {pk: select(rows.loc[people], instrument, _PLAN) for pk, rows in complete.items()}
    for pk, sample in samples.items() if people else ():
        gains = {other: _gains(sample, earlier) for other, earlier in samples.items() if other != pk}
        yield from (each.model_copy(update={"gains": gains}) for each in _stored(pk, instrument, scores(sample)))


def _gains(later: Sample, earlier: Sample) -> dict[str, Gains]:
    groups = later.grouping(columns.GROUP)
    return {"": gains_of(later, earlier)} | {
        name: gains_of(later, earlier, groups.member(name)) for name in groups.names
    }


def _by_version(rows: pd.DataFrame) -> Iterator[tuple[int, pd.DataFrame]]:
    return ((int(pk), own) for pk, own in rows[rows[columns.WAVE] == 1].groupby(columns.VERSION))


def _stored(version_id: int, instrument: Instrument, found: Scores | Skipped) -> Iterator[VersionScores]:
    if isinstance(found, Scores):
        whole = ScoreSummary(**{name: getattr(found, name) for name in ScoreSummary.model_fields})
        yield VersionScores(version_id=version_id, instrument=instrument.name, scores=whole, groups=found.groups)
