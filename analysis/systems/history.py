"""Each version's ratings pooled into one set of scores. Importing this loads the scientific stack."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from analysis.psychometrics.results.scores import ScoreSummary, Weak
from analysis.psychometrics.versions import pool
from analysis.reports.sections.change import compare
from analysis.reports.source import Version, Versions
from analysis.systems.ratings import Rating
from surveys.models import SystemVersion
from surveys.tables.words import folded


def history(ratings: Sequence[Rating]) -> dict[SystemVersion, Version]:
    """`ratings` share one key. Stakeholder groups are matched across studies by name, whatever its case."""
    spelling = {folded(name): name for rating in ratings for name in rating.found.groups}
    studies = Counter(rating.version for rating in ratings)
    alone, pooled = [rating for rating in ratings if studies[rating.version] == 1], {}
    for version in dict.fromkeys(rating.version for rating in ratings):
        own = [rating.found for rating in ratings if rating.version == version]
        groups: dict[str, list[ScoreSummary]] = {}
        for name, scores in (entry for each in own for entry in each.groups.items()):
            groups.setdefault(spelling[folded(name)], []).append(scores)
        # People are paired only where one study has the only ratings of both versions.
        gains = {
            other.version.name: {
                spelling.get(folded(name), name): each for name, each in mine.found.gains[other.version.pk].items()
            }
            for mine in alone
            for other in alone
            if (mine.version, mine.study) == (version, other.study) and other.version.pk in mine.found.gains
        }
        pooled[version] = Version(
            name=version.name,
            scores=pool([each.scores for each in own]),
            groups={name: pool(parts) for name, parts in groups.items()},
            gains=gains,
            weak=Weak() if own[1:] else own[0].weak,
            overlaps={
                other.version.name: {spelling.get(folded(name), name): each for name, each in shared.items()}
                for mine in ratings
                for other in ratings
                if (mine.version, mine.study) == (version, other.study)
                and (shared := mine.found.overlaps.get(other.version.pk))
            },
        )
    return pooled


def as_figures(versions: Mapping[SystemVersion, Version], pair: Sequence[SystemVersion]) -> dict[str, Any]:
    """Each version's scores, and the change between a `pair` if there are two, as the API gives them."""

    def scores(summary: ScoreSummary) -> dict[str, Any]:
        return summary.model_dump(mode="json", include={"overall", "factors", "items"})

    listed = [
        {"id": version.pk, "name": version.name, "released_on": version.released_on.isoformat()}
        | {"scores": scores(each.scores), "groups": {name: scores(group) for name, group in each.groups.items()}}
        | {"benchmark": each.benchmark and each.benchmark.model_dump(exclude={"version"})}
        for version, each in versions.items()
    ]
    if len(pair) < 2:
        return {"versions": listed, "change": None}
    found = compare(Versions(previous=versions[pair[0]], current=versions[pair[1]]))
    about = {"earlier": pair[0].name, "later": pair[1].name, "among": found.among, "caution": found.caution}
    groups = {name: each.model_dump(mode="json") for name, each in found.groups.items()}
    return {"versions": listed, "change": about | found.whole.model_dump(mode="json") | {"groups": groups}}
