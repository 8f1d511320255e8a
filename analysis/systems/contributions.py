"""A team's part in the benchmark: contributing a system's aggregate scores, and withdrawing them."""

from collections.abc import Sequence
from math import isclose
from statistics import fmean
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.signals import pre_delete
from django.dispatch import receiver
from django.utils import timezone

from analysis.models import BenchmarkEntry
from analysis.reports.subtraction import SMALLEST_GROUP
from analysis.systems.benchmark import entries, equal_weight_scores, placed
from analysis.systems.ratings import Rating, ratings
from surveys.instruments import catalogue
from surveys.models import AuditEntry, Role, System, SystemVersion
from surveys.models.participants import new_code
from surveys.refusal import Refusal

Offers = dict[tuple[SystemVersion, str], list[Rating]]


def offers(found: Sequence[Rating]) -> Offers:
    """By version and instrument, what may be contributed: enough real answers to a built-in instrument."""
    grouped: Offers = {}
    for rating in found:
        name = rating.instrument.name
        if not rating.study.simulated and name in catalogue.names() and rating.is_keyed_as(catalogue.builtin(name)):
            grouped.setdefault((rating.version, name), []).append(rating)
    return {key: own for key, own in grouped.items() if sum(rating.people for rating in own) >= SMALLEST_GROUP}


@transaction.atomic
def contribute(version: SystemVersion, instrument: str, actor: Any) -> BenchmarkEntry:
    """Give the version's scores as they stand. They replace whatever the system gave for this instrument before."""
    system = System.objects.select_for_update(no_key=True).get(pk=version.system_id)
    if not (own := offers(ratings(system, Role.RESEARCHER)).get((version, instrument))):
        raise Refusal(
            f"{version} has no scores to contribute. The benchmark takes real answers to a built-in instrument, "
            f"from at least {SMALLEST_GROUP} people."
        )
    values, code = {"version": version.name, **_figures(own)}, f"contribution-{new_code().lower()}"
    entry, _ = BenchmarkEntry.objects.update_or_create(
        system=system,
        instrument=instrument,
        defaults=values,
        create_defaults=values | {"name": code, "folded_name": code, "contributed": True},
    )
    AuditEntry.record(system.team, actor, f"Contributed the {instrument} scores of {version} to the benchmark.")
    return entry


def _figures(own: Sequence[Rating]) -> dict[str, Any]:
    scores = [equal_weight_scores(rating.instrument, rating.found.scores) for rating in own]
    sizes = [rating.people for rating in own]
    return {
        "people": sum(sizes),
        "overall": fmean([overall for overall, _ in scores], sizes),
        "factors": {name: fmean([factors[name] for _, factors in scores], sizes) for name in scores[0][1]},
    }


def category(own: Sequence[Rating]) -> str:
    """Of one offer, in the newest release. Empty if that gives none."""
    figures = _figures(own)
    found = placed(own[0].instrument, figures["overall"], figures["factors"])
    return f"{found.overall}{' (provisional)' * found.provisional}" if found and found.overall else ""


def is_current(entry: BenchmarkEntry, offered: Offers) -> bool:
    """Whether an entry still matches its studies' scores.

    An entry never follows its studies by itself: the operator could subtract one state of it from the next.
    """
    now = [_figures(own) for (_, instrument), own in offered.items() if instrument == entry.instrument]
    return any(each["people"] == entry.people and isclose(each["overall"], entry.overall or 0) for each in now)


@transaction.atomic
def withdraw(system: System, instrument: str, actor: Any) -> None:
    """Take the system out of later releases. Those already published keep only cut-offs."""
    if remove(entries().filter(system=system, instrument=instrument)):
        AuditEntry.record(system.team, actor, f"Withdrew the {instrument} scores of {system} from the benchmark.")


@transaction.atomic
def remove(chosen: QuerySet[BenchmarkEntry]) -> int:
    """A contribution leaves its code behind, and an imported entry nothing."""
    deleted, _ = chosen.filter(contributed=False).delete()
    return deleted + chosen.update(version="", people=None, overall=None, factors={}, updated_at=timezone.now())


@receiver(pre_delete, sender=System)
def _system_goes(instance: System, **_: Any) -> None:
    remove(entries().filter(system=instance))
