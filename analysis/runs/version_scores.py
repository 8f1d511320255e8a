"""A study's scores for each system version that was rated, for the trends and the benchmark."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import combinations

import pandas as pd

from analysis.models.results import VersionScores
from analysis.psychometrics import battery
from analysis.psychometrics.experiment import over_blocks
from analysis.psychometrics.frames import Blocks
from analysis.psychometrics.person_scores import has_enough
from analysis.psychometrics.plan import Plan
from analysis.psychometrics.results import Results
from analysis.psychometrics.results.scores import Gains, Scores, ScoreSummary, Weak
from analysis.psychometrics.sample import Sample, read_answers, select
from analysis.psychometrics.versions import gains_of
from surveys import columns
from surveys.instruments.schema import Instrument
from surveys.models import Study

MOST_OVERLAPPING = 12
"""The latest versions, whose pairs are stored. Older ones are compared as if other people had rated each."""
_PLAN = Plan(group=columns.GROUP)


def of_people(rows: pd.DataFrame, instrument: Instrument) -> Iterator[VersionScores]:
    for version_id, own in _by_version(rows):
        yield from _stored(version_id, battery.score(own, instrument, _PLAN))


def of_blocks(blocks: Blocks, instrument: Instrument) -> Iterator[VersionScores]:
    """Each version's scores on a repeated scale. By each person's mean over their blocks."""
    for version_id, own in _by_version(blocks.rows):
        yield from _stored(version_id, over_blocks(replace(blocks, rows=own), instrument, _PLAN))


def versions_named_by_levels(study: Study, blocks: Blocks) -> dict[str, int]:
    """By name, the ids of the system's versions, if the blocks are themselves versions of the study's system."""
    rated = study.system_version
    versions = dict(rated.system.versions.values_list("name", "pk")) if rated else {}
    levels = blocks.each_level()
    return versions if len(levels) > 1 and levels.keys() <= versions.keys() else {}


def with_overlaps(found: Iterable[VersionScores], rows: pd.DataFrame, instrument: Instrument) -> list[VersionScores]:
    """With what the people who rated two versions gained, since their two ratings are not independent."""
    by_age = sorted(_by_version(rows), key=lambda entry: entry[1].index.to_series().median())[-MOST_OVERLAPPING:]
    counted = {pk: own[select(own, instrument, _PLAN).chosen].set_index(columns.PARTICIPANT) for pk, own in by_age}
    overlaps: dict[int, dict[int, dict[str, Gains]]] = defaultdict(dict)
    for earlier, later in combinations(counted, 2):
        if len(both := counted[later].index.intersection(counted[earlier].index)):
            samples = (select(counted[pk].loc[both], instrument, _PLAN) for pk in (later, earlier))
            overlaps[later][earlier] = _gains(*samples)
    return [each.model_copy(update={"overlaps": overlaps[each.version_id]}) for each in found]


def of_levels(ids: Mapping[str, int], blocks: Blocks, instrument: Instrument) -> Iterator[VersionScores]:
    """Of the people who rated every one of the versions."""
    complete = {
        ids[name]: rows[has_enough(instrument, read_answers(rows, instrument))].set_index(columns.PARTICIPANT)
        for name, rows in blocks.each_level().items()
    }
    people = sorted(set.intersection(*(set(rows.index) for rows in complete.values())))
    samples = {pk: select(rows.loc[people], instrument, _PLAN) for pk, rows in complete.items()}
    for pk, sample in samples.items() if people else ():
        gains = {other: _gains(sample, earlier) for other, earlier in samples.items() if other != pk}
        stored = _stored(pk, battery.score(sample.frame, instrument, _PLAN))
        yield from (each.model_copy(update={"gains": gains}) for each in stored)


def _gains(later: Sample, earlier: Sample) -> dict[str, Gains]:
    groups = later.grouping(columns.GROUP)
    return {"": gains_of(later, earlier)} | {
        name: gains_of(later, earlier, groups.member(name)) for name in groups.names
    }


def _by_version(rows: pd.DataFrame) -> Iterator[tuple[int, pd.DataFrame]]:
    return ((int(pk), own) for pk, own in rows[rows[columns.WAVE] == 1].groupby(columns.VERSION))


def _stored(version_id: int, results: Results) -> Iterator[VersionScores]:
    if isinstance(found := results.scores, Scores):
        whole = ScoreSummary(**{name: getattr(found, name) for name in ScoreSummary.model_fields})
        yield VersionScores(
            version_id=version_id,
            instrument=results.instrument,
            scores=whole,
            groups=found.groups,
            weak=Weak.of(results.findings),
        )
