"""What a study's report takes from outside the study: the previous version's scores, and the benchmark.

For workers and commands. `runs.dependants` has a study's results redone when either changes.
"""

from collections.abc import Collection

from analysis.models.results import VersionScores
from analysis.psychometrics.results.base import Skipped
from analysis.reports.source import Scale, Source, Versions
from analysis.systems import benchmark
from analysis.systems.history import history
from analysis.systems.ratings import Rating, of_study, ratings
from surveys.instruments.schema import Instrument
from surveys.instruments.scoring import formulas
from surveys.models import Role, Study, System, SystemVersion

OWN_WEIGHTS = "The change between versions and the benchmark leave out this study's own weights for the dimensions."


def in_context(source: Source, study: Study, own: Collection[VersionScores], role: Role = Role.RESEARCHER) -> Source:
    """`source` with each scale's `versions` and `benchmark`.

    `own` are the version scores of the same responses as `source`. For a published report, pass the ones that are safe
    to show and `Role.VIEWER`: other studies then add only what they have published themselves.
    """
    mine, others = _ratings(study, own, role)
    scales = tuple(_scale(scale, mine, others) for scale in source.scales)
    notices = (
        [OWN_WEIGHTS] if any(_is_reweighted(scale) for scale in scales if scale.versions or scale.benchmark) else []
    )
    cover = source.cover.model_copy(update={"notices": (*source.cover.notices, *notices)})
    return source.model_copy(update={"scales": scales, "cover": cover})


def _scale(scale: Scale, mine: list[Rating], others: list[Rating]) -> Scale:
    if isinstance(scores := scale.results.scores, Skipped):
        return scale
    versions = _versions(scale.instrument, mine, others)
    return scale.model_copy(update={"versions": versions, "benchmark": benchmark.standing(scale.instrument, scores)})


def _is_reweighted(scale: Scale) -> bool:
    return formulas(scale.instrument, scale.results.plan.factor_weights) != formulas(scale.instrument)


def _ratings(study: Study, own: Collection[VersionScores], role: Role) -> tuple[list[Rating], list[Rating]]:
    """This study's ratings of its system, and other studies'. One that sets systems side by side has neither."""
    rated = list(SystemVersion.objects.filter(pk__in=[each.version_id for each in own]))
    systems = {version.system_id for version in rated}
    if study.system_version and study.system_version.system_id in systems:
        systems = {study.system_version.system_id}
    if len(systems) != 1:
        return [], []
    system = System.objects.get(pk=systems.pop())
    others = [each for each in ratings(system, role) if each.study != study and each.study.simulated == study.simulated]
    return of_study(study, own, [version for version in rated if version.system_id == system.pk]), others


def _versions(instrument: Instrument, mine: list[Rating], others: list[Rating]) -> Versions | None:
    """This study's newest version, against the one before it that anyone has rated under the same key.

    Where its people rated several versions each, it is against the one before it among those.
    """
    mine, others = ([each for each in side if each.is_keyed_as(instrument)] for side in (mine, others))
    if not (current := max(mine, key=lambda each: each.age, default=None)):
        return None
    paired = [each for each in mine if each.version.pk in current.found.gains]
    earlier = [each for each in paired or mine + others if each.age < current.age]
    if not (last := max(earlier, key=lambda each: each.age, default=None)):
        return None
    pooled = history([*(each for each in earlier if each.version == last.version), current])
    return Versions(previous=pooled[last.version], current=pooled[current.version])
