"""A system's scores over its versions. A web process asks for a trend, and a worker draws it."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from hashlib import sha256
from typing import Any

from django.utils import timezone

from analysis.models.benchmark import BenchmarkRelease, Trend
from analysis.reports.document import Document
from analysis.reports.source import Cover
from analysis.systems.benchmark import standing
from analysis.systems.ratings import Rating, ratings, unknown_order
from surveys import jobs
from surveys.instruments.schema import Instrument
from surveys.models import Role, System, SystemVersion
from surveys.models.systems import is_in_known_order

SHORT_FORM = (
    "Some or all of these people answered a short form, of items drawn at random. That form is Clarimeter's own, and "
    "not from the scale's authors."
)


@dataclass(frozen=True)
class Evidence:
    """What one reader may know of a system on one instrument."""

    system: System
    shared: bool
    everything: list[Rating]
    wanted: str = ""
    """The instrument's name. By default, the main one of the newest version."""

    @classmethod
    def of(cls, system: System, role: Role, wanted: str = "") -> "Evidence":
        return cls(system, role < Role.RESEARCHER, ratings(system, role), wanted)

    @cached_property
    def usable(self) -> list[Rating]:
        """The ratings to draw. Simulated studies stand in only while there is no real one."""
        return [rating for rating in self.everything if not rating.study.simulated] or self.everything

    @cached_property
    def instruments(self) -> dict[str, Instrument]:
        """Each in the form that the newest version was rated on."""
        found: dict[str, Instrument] = {}
        for rating in sorted(self.usable, key=lambda rating: (rating.age, rating.study.pk), reverse=True):
            found.setdefault(rating.instrument.name, rating.instrument)
        return found

    @property
    def instrument(self) -> Instrument:
        return self.instruments.get(self.wanted) or next(iter(self.instruments.values()))

    @cached_property
    def comparable(self) -> list[Rating]:
        return [rating for rating in self.usable if rating.is_keyed_as(self.instrument)]

    @cached_property
    def versions(self) -> list[SystemVersion]:
        return list(dict.fromkeys(rating.version for rating in self.comparable))

    @cached_property
    def is_ordered(self) -> bool:
        return is_in_known_order(self.versions)

    @property
    def cover(self) -> Cover:
        counted, items = {rating.study for rating in self.comparable}, set(self.instrument.item_ids)
        rekeyed = {each.study for each in self.usable if items & set(each.instrument.item_ids)} - counted
        titles = ", ".join(sorted(f"‘{study.title}’" for study in rekeyed))
        notices = [f"Left out, because they score these items by another key: {titles}."] if rekeyed else []
        notices += ["Simulated studies are left out."] if len(self.usable) < len(self.everything) else []
        notices += [] if self.is_ordered else [unknown_order(self.versions)]
        notices += [SHORT_FORM] if any(each.found.scores.digests for each in self.comparable) else []
        return Cover(
            title=self.system.name,
            subtitle=str(self.system.team),
            date=timezone.localdate(),
            simulated=self.usable[0].study.simulated,
            notices=tuple(notices),
        )

    @cached_property
    def stamp(self) -> str:
        parts = [self.cover.model_dump_json(exclude={"date"}), self.instrument.model_dump_json()]
        parts += [f"{each.version.name} {each.age} {each.found.model_dump_json()}" for each in self.comparable]
        parts.append(str(BenchmarkRelease.objects.only("number").first()))
        return sha256("\n".join(parts).encode()).hexdigest()

    def pair(self, *ids: str) -> list[SystemVersion]:
        """The two versions with these ids, the earlier first, or else the last two."""
        named = [version for version in self.versions if str(version.pk) in ids]
        return named if len(named) == 2 else self.versions[-2:]


@dataclass(frozen=True)
class Drawing:
    document: Document | None
    figures: dict[str, Any] | None
    waiting: bool
    """A worker has yet to draw it or, if there is a document, to bring that up to date."""


def drawing(evidence: Evidence, pair: list[SystemVersion]) -> Drawing:
    """What is stored for this view, which a worker is asked to redraw if it is behind. `evidence` has ratings."""
    compared = "" if pair == evidence.versions[-2:] else " ".join(str(version.pk) for version in pair)
    trend, _ = Trend.objects.get_or_create(
        system=evidence.system, shared=evidence.shared, instrument=evidence.instrument.name, compared=compared
    )
    if (behind := trend.stamp != evidence.stamp) and not jobs.state_of("trend", trend).due_at:
        jobs.ask("trend", trend)
    document = Document.model_validate_json(trend.document_data) if trend.document_data else None
    return Drawing(document, trend.figures, behind)


def _evidence_for(trend: Trend) -> Evidence:
    return Evidence.of(trend.system, Role.VIEWER if trend.shared else Role.RESEARCHER, trend.instrument)


def _store(trend: Trend, evidence: Evidence, document_data: str = "", figures: dict[str, Any] | None = None) -> None:
    stamp = evidence.stamp if evidence.everything else ""
    Trend.objects.filter(pk=trend.pk).update(stamp=stamp, document_data=document_data, figures=figures)


def _fail(trend: Trend, _why: str) -> None:
    _store(trend, _evidence_for(trend))


@jobs.kind("trend", Trend, queue="quick", time_limit=timedelta(minutes=2), on_failure=_fail)
def _draw(trend: Trend, _lease: jobs.Lease) -> None:
    evidence = _evidence_for(trend)
    _store(trend, evidence, *(_drawn(evidence, trend) if evidence.everything else ()))


def _drawn(evidence: Evidence, trend: Trend) -> tuple[str, dict[str, Any]]:
    # Both load the scientific stack.
    from analysis.reports.build import trend_report
    from analysis.systems.history import as_figures, history

    cover, instrument, pair = evidence.cover, evidence.instrument, evidence.pair(*trend.compared.split())
    pair = pair if len(pair) == 2 and is_in_known_order(pair) else pair[-1:]
    versions = {
        version: each.model_copy(update={"benchmark": standing(instrument, each.scores, version.name)})
        for version, each in history(evidence.comparable).items()
    }
    names = [version.name for version in pair]
    document = trend_report(cover, instrument, list(versions.values()), names, shared=evidence.shared)
    about = {"scale": instrument.name, "simulated": cover.simulated, "notices": list(cover.notices)}
    return document.model_dump_json(), about | as_figures(versions, pair)
