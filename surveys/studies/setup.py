"""A study's live settings, read once per edit instead of once per request."""

import uuid
from dataclasses import dataclass
from functools import cached_property, lru_cache

from surveys.definitions.settings import Allocation, Analysis, Recruitment, Retest, Rules
from surveys.definitions.study import FrozenFlow
from surveys.models import Condition, StakeholderGroup, Study, prepared
from surveys.models.studies import flow_of


@dataclass(frozen=True)
class Setup:
    """Shared between requests: read it, never change it."""

    study: Study
    flow: FrozenFlow
    groups: dict[int, StakeholderGroup]
    conditions: dict[int, Condition]
    excluded_studies: frozenset[int]
    allocation: Allocation
    recruitment: Recruitment
    rules: Rules
    retest: Retest
    analysis: Analysis

    @cached_property
    def is_capped(self) -> bool:
        caps = [row.cap for row in self.groups.values()] + [row.cap for row in self.conditions.values()]
        return bool(self.allocation.cap) or any(caps)


def setup_of(study: Study) -> Setup:
    return setup_at(study.pk, study.edition)


@lru_cache(maxsize=256)
def setup_at(study_id: int, edition: uuid.UUID) -> Setup:
    study = Study.objects.get(pk=study_id)
    return Setup(
        study=study,
        flow=flow_of(study.revision_id),
        groups=study.groups.in_bulk(),
        conditions=study.conditions.in_bulk(),
        excluded_studies=frozenset(study.excludes.values_list("pk", flat=True)),
        allocation=Allocation.parse(study.allocation),
        recruitment=Recruitment.parse(study.recruitment),
        rules=Rules.parse(study.rules),
        retest=Retest.parse(study.retest),
        analysis=Analysis.parse(study.analysis),
    )


def renew_editions(pk_set: set[int] | None, **_: object) -> None:
    """Exclusion is mutual, so adding or removing one changes the other study's settings too."""
    Study.objects.filter(pk__in=pk_set or ()).update(edition=uuid.uuid4())


_EDITION = prepared.Query(lambda: Study.objects.filter(slug="?").order_by().values_list("pk", "edition"))


def setup_by_slug(slug: str) -> Setup | None:
    for study_id, edition in _EDITION.rows(slug):
        return setup_at(study_id, edition)
    study = Study.objects.filter(slug__iexact=slug).only("edition").first()
    return setup_of(study) if study else None
