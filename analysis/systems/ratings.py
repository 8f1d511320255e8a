"""What a system's studies found, as stored by the workers. Nothing here loads the scientific stack."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date

from django.db.models import Q, QuerySet

from analysis.models.publications import Publication
from analysis.models.results import Summary, VersionScores
from surveys.instruments.schema import Instrument
from surveys.instruments.scoring import formulas
from surveys.models import Condition, Role, Study, System, SystemVersion
from surveys.studies import revisions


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
    def age(self) -> tuple[date, int]:
        """Sorts the older version first."""
        return self.version.released_on, self.version.pk

    def is_keyed_as(self, instrument: Instrument) -> bool:
        """Whether the same answers would give the same scores. Rewording an item keeps the key."""
        own = self.instrument
        return own.name == instrument.name and own.points == instrument.points and formulas(own) == formulas(instrument)


def studies_of(versions: QuerySet[SystemVersion] | Collection[SystemVersion]) -> QuerySet[Study]:
    by_condition = Condition.objects.filter(system_version__in=versions).values("study_id")
    return Study.objects.filter(Q(system_version__in=versions) | Q(pk__in=by_condition))


def ratings(system: System, role: Role) -> list[Rating]:
    """From the oldest version. A viewer's come from what each study has already released to viewers."""
    versions = list(system.versions.all())
    studies = studies_of(versions).filter(team_id=system.team_id).order_by("pk")
    found = [rating for study in studies for rating in of_study(study, _version_scores(study, role), versions)]
    return sorted(found, key=lambda rating: rating.age)


def _version_scores(study: Study, role: Role) -> list[VersionScores]:
    unread = ("source_data", "document_data")
    summaries = Summary.objects.filter(study=study).defer(*unread)
    snapshot = summaries.first() if role >= Role.RESEARCHER else Publication.open_current(study, unread)
    return snapshot.versions if snapshot else []


def of_study(study: Study, stored: Collection[VersionScores], versions: Collection[SystemVersion]) -> list[Rating]:
    """Scores that were stored under a key which the study has since changed are passed over until they are redone."""
    by_id, instruments = {version.pk: version for version in versions}, revisions.instruments(study)
    return [
        Rating(study, by_id[each.version_id], instrument, each)
        for each in stored
        if each.version_id in by_id
        and (instrument := instruments.get(each.instrument))
        and (set(each.scores.items), set(each.scores.factors)) == (set(instrument.item_ids), set(instrument.factors))
    ]
