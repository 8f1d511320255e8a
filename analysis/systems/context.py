"""What a study's report takes from outside the study: the previous version's scores, and the benchmark.

For workers and commands. `runs.dependants` has a study's results redone when either changes.
"""

from collections.abc import Collection
from typing import Any

from analysis.models.results import VersionScores
from analysis.psychometrics.results.scores import Scores
from analysis.reports.source import Scale, Source, Versions
from analysis.systems import benchmark
from analysis.systems.history import history
from analysis.systems.ratings import Rating, of_study, ratings, unknown_order
from surveys.instruments.schema import Instrument
from surveys.instruments.scoring import formulas
from surveys.models import Role, Study, SystemVersion
from surveys.models.systems import in_release_order

OWN_WEIGHTS = "The change between versions and the benchmark leave out this study's own weights for the dimensions."


def in_context(
    source: Source, study: Study, own: Collection[VersionScores], role: Role = Role.RESEARCHER, *, alone: bool = False
) -> Source:
    """`source` with each scale's `versions` and `benchmark`.

    `own` are the version scores of the same responses as `source`. For a published report, pass the ones that are safe
    to show and `Role.VIEWER`: other studies then add only what they have published themselves.
    Filtered responses stand `alone`: other studies' people were not filtered, so they are not compared.
    """
    versions = SystemVersion.objects.filter(pk__in=[each.version_id for each in own]).select_related("system")
    rated = of_study(study, own, versions)
    mine, others = _of_its_system(study, rated, role)
    others = [] if alone else others
    scales, notices = [], []
    for scale in source.scales:
        if isinstance(scores := scale.results.scores, Scores):
            every, own_system, outside = (_keyed(scale, each) for each in (rated, mine, others))
            latest, unclear = _latest_two(own_system, outside)
            notices += [unknown_order(unclear)] if unclear else []
            found = {"versions": _versions(latest, own_system, outside)}
            scale = scale.model_copy(update=found | _benchmarks(study, scale.instrument, scores, every, own_system))
        scales.append(scale)
    if any(_is_reweighted(scale) for scale in scales if scale.versions or scale.benchmark or scale.benchmarks):
        notices.append(OWN_WEIGHTS)
    cover = source.cover.model_copy(update={"notices": (*source.cover.notices, *dict.fromkeys(notices))})
    return source.model_copy(update={"scales": tuple(scales), "cover": cover})


def _keyed(scale: Scale, found: list[Rating]) -> list[Rating]:
    return [each for each in found if each.is_keyed_as(scale.instrument)]


def _benchmarks(
    study: Study, instrument: Instrument, scores: Scores, rated: list[Rating], mine: list[Rating]
) -> dict[str, Any]:
    """A category belongs to one version of one system, so a score that pools several gets none."""
    if not rated:
        named = study.responses.filter(kind=study.main_kind, included=True).exclude(system_version=None)
        is_pooled = named.values("system_version").distinct()[1:].exists()
        return {"benchmark": None if is_pooled else benchmark.standing(instrument, scores)}
    if len(rated) == 1 and rated[0].people == scores.overall.n:
        return {"benchmark": benchmark.standing(instrument, scores)}
    one_system = len({each.version.system_id for each in rated}) == 1
    found = {
        each.version: benchmark.standing(
            instrument, each.found.scores, each.version.name if one_system else str(each.version)
        )
        for each in sorted(rated, key=lambda each: (each.version.system.name, each.age))
    }
    latest = in_release_order(each.version for each in mine)[-1:]
    is_known = latest and all(each.version.has_known_order(latest[0]) for each in mine if each.version != latest[0])
    return {"benchmark": found[latest[0]] if is_known else None, "benchmarks": tuple(filter(None, found.values()))}


def _is_reweighted(scale: Scale) -> bool:
    return formulas(scale.instrument, scale.results.plan.factor_weights) != formulas(scale.instrument)


def _of_its_system(study: Study, rated: list[Rating], role: Role) -> tuple[list[Rating], list[Rating]]:
    """This study's ratings of its system, and other studies'. One that sets systems side by side has neither."""
    systems = {each.version.system for each in rated}
    if study.system_version and study.system_version.system in systems:
        systems = {study.system_version.system}
    if len(systems) != 1:
        return [], []
    system = systems.pop()
    others = [each for each in ratings(system, role) if each.study != study and each.study.simulated == study.simulated]
    return [each for each in rated if each.version.system == system], others


def _latest_two(mine: list[Rating], others: list[Rating]) -> tuple[list[SystemVersion], list[SystemVersion]]:
    """The study's own latest two versions or, if it has one, that and the one before it that anyone has rated.

    Where nothing says which those are, it gives none, and the versions in doubt instead.
    """
    own = {each.version for each in mine}
    versions = in_release_order(own | {each.version for each in others if len(own) == 1})
    end = max((place + 1 for place, version in enumerate(versions) if version in own), default=0)
    latest = versions[:end][-2:]
    doubts = [{a, b} for a in latest for b in versions if a != b and not a.has_known_order(b)]
    return ([], in_release_order(set().union(*doubts))) if doubts else (latest, [])


def _versions(latest: list[SystemVersion], mine: list[Rating], others: list[Rating]) -> Versions | None:
    if len(latest) < 2:
        return None
    own = [each for each in mine if each.version in latest]
    pooled = history(own if own[1:] else [*(each for each in others if each.version == latest[0]), *own])
    return Versions(previous=pooled[latest[0]], current=pooled[latest[1]], in_one_study=len(own) > 1)
