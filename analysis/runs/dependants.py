"""A report quotes the previous version and the benchmark, so it falls out of date when they change."""

import json
from typing import Any

from django.db.models import QuerySet
from django.db.models.signals import post_delete, post_save, pre_save
from django.dispatch import receiver

from analysis.models import BenchmarkRelease
from analysis.models.results import Summary
from analysis.runs import changes
from analysis.systems.ratings import studies_of
from surveys.models import Study, System, SystemVersion
from surveys.studies import revisions
from surveys.studies.setup import setup_of


def _outdate(studies: QuerySet[Study]) -> None:
    for study in studies.order_by("pk"):
        changes.note(study)


def _outdate_later_versions(study_id: int, *stored: str) -> None:
    rated = SystemVersion.objects.filter(pk__in={each["version_id"] for text in stored for each in json.loads(text)})
    later = [
        other
        for version in rated
        for other in SystemVersion.objects.filter(system_id=version.system_id).exclude(pk=version.pk)
        if other.release_key > version.release_key or not other.has_known_order(version)
    ]
    _outdate(studies_of(later).exclude(pk=study_id))


@receiver(pre_save, sender=Summary)
def _scores_change(instance: Summary, **_: Any) -> None:
    stored = Summary.objects.filter(study_id=instance.study_id).values_list("versions_data", flat=True).last() or "[]"
    if stored != instance.versions_data:
        _outdate_later_versions(instance.study_id, stored, instance.versions_data)


@receiver(post_delete, sender=Summary)
def _study_goes(instance: Summary, **_: Any) -> None:
    _outdate_later_versions(instance.study_id, instance.versions_data)


@receiver(post_save, sender=System)
@receiver(post_save, sender=SystemVersion)
def _system_changes(instance: System | SystemVersion, created: bool, **_: Any) -> None:
    if not created:
        system = instance if isinstance(instance, System) else instance.system
        _outdate(studies_of(system.versions.all()))
    elif isinstance(instance, SystemVersion):
        # A variable's levels may now all name versions.
        studies = Study.objects.filter(system_version__system_id=instance.system_id).only("edition")
        naming = [
            each.pk for each in studies if any(instance.name in own for own in setup_of(each).flow.levels.values())
        ]
        _outdate(Study.objects.filter(pk__in=naming))


@receiver(post_save, sender=BenchmarkRelease)
def _benchmark_changes(instance: BenchmarkRelease, **_: Any) -> None:
    """The release before it may have covered an instrument that this one does not."""
    covered = {
        name for standards in BenchmarkRelease.objects.values_list("standards", flat=True)[:2] for name in standards
    }
    asking = [
        study.pk
        for study in Study.objects.only("pk")
        if any(covered & flow.instruments.keys() for flow in revisions.flows(study))
    ]
    _outdate(Study.objects.filter(pk__in=asking))
