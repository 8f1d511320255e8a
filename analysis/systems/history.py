"""Each version's ratings pooled into one set of scores. Importing this loads the scientific stack."""

from collections.abc import Sequence

from analysis.psychometrics.results.scores import ScoreSummary
from analysis.psychometrics.versions import pool
from analysis.reports.source import Version
from analysis.systems.ratings import Rating
from surveys.models import SystemVersion
from surveys.tables.words import folded


def history(ratings: Sequence[Rating]) -> dict[SystemVersion, Version]:
    """`ratings` share one key. Stakeholder groups are matched across studies by name, whatever its case."""
    spelling = {folded(name): name for rating in ratings for name in rating.found.groups}
    pooled = {}
    for version in dict.fromkeys(rating.version for rating in ratings):
        own = [rating.found for rating in ratings if rating.version == version]
        groups: dict[str, list[ScoreSummary]] = {}
        for name, scores in (entry for each in own for entry in each.groups.items()):
            groups.setdefault(spelling[folded(name)], []).append(scores)
        pooled[version] = Version(
            name=version.name,
            scores=pool([each.scores for each in own]),
            groups={name: pool(parts) for name, parts in groups.items()},
        )
    return pooled
