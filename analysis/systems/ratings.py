"""What a system's studies found, as stored by the workers. Nothing here loads the scientific stack."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q, QuerySet

from analysis.models.publications import Publication
from analysis.models.results import Summary, VersionScores
from analysis.psychometrics.results.scores import ScoreSummary
from surveys.instruments.schema import Instrument
from surveys.instruments.scoring import formulas
from surveys.models import Condition, Response, Role, Study, System, SystemVersion
from surveys.sentences import listed
from surveys.studies import history


@dataclass(frozen=True)
class Rating:
    """The people of one study who rated one version on one instrument."""

    study: Study
    version: SystemVersion
    instrument: Instrument
    found: VersionScores

    @property
    def people(self) -> int:
        return self.found.scores.overall.n

    @property
    def age(self) -> tuple:
        """Sorts the older version first."""
        return self.version.release_key

    def is_keyed_as(self, instrument: Instrument) -> bool:
        """Whether the same answers would give the same scores. Rewording an item keeps the key."""
        own = self.instrument
        return own.name == instrument.name and own.points == instrument.points and formulas(own) == formulas(instrument)


def unknown_order(versions: Collection[SystemVersion]) -> str:
    """The question to ask about those whose order nothing gives."""
    names = [a.name for a in versions if any(a != b and not a.has_known_order(b) for b in versions)]
    return (
        f"Nothing says which of the versions {listed(names, 5)} came first, so no change between them is given. "
        "A researcher can say so under Systems, on the Versions tab."
    )


def studies_of(versions: QuerySet[SystemVersion] | Collection[SystemVersion]) -> QuerySet[Study]:
    """The studies that rate these versions now, or have responses that did."""
    by_condition = Condition.objects.filter(system_version__in=versions).values("study_id")
    rated = Exists(Response.objects.filter(system_version__in=versions, study=OuterRef("pk")))
    return Study.objects.filter(Q(system_version__in=versions) | Q(pk__in=by_condition) | rated)


def ratings(system: System, role: Role) -> list[Rating]:
    """The system's ratings.

    From the oldest version. A viewer's come from what each study has already released to viewers.
    """
    versions = list(system.versions.all())
    studies = studies_of(versions).filter(team_id=system.team_id).order_by("pk")
    found = [rating for study in studies for rating in _stored_ratings(study, role, versions)]
    return sorted(found, key=lambda rating: rating.age)


def _stored_ratings(study: Study, role: Role, versions: Collection[SystemVersion]) -> list[Rating]:
    """A published report is never redone, so its scores go with the instruments that it names itself."""
    if role >= Role.RESEARCHER:
        summary = Summary.objects.filter(study=study).defer("source_data", "document_data").first()
        return of_study(study, summary.versions, versions) if summary else []
    if not (published := Publication.open_current(study, ("document_data",))):
        return []
    instruments = {scale.instrument.name: scale.instrument for scale in published.source.scales}
    return of_study(study, published.versions, versions, instruments)


def of_study(
    study: Study,
    stored: Collection[VersionScores],
    versions: Collection[SystemVersion],
    instruments: Mapping[str, Instrument] | None = None,
) -> list[Rating]:
    """Scores that were stored under a key which the study has since changed are passed over until they are redone."""
    by_id, instruments = {version.pk: version for version in versions}, instruments or history.instruments(study)
    return [
        Rating(study, by_id[each.version_id], instrument, each)
        for each in stored
        if each.version_id in by_id
        and (instrument := instruments.get(each.instrument))
        and _fits(each.scores, instrument)
    ]


def _fits(scores: ScoreSummary, instrument: Instrument) -> bool:
    """A short form's scores may lack items."""
    items, wanted = set(scores.items), set(instrument.item_ids)
    return set(scores.factors) == set(instrument.factors) and (items <= wanted if scores.digests else items == wanted)
