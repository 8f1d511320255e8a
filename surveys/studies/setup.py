"""A study's live settings, read once per edit instead of once per request."""

import uuid
from dataclasses import dataclass
from functools import cached_property, lru_cache

from surveys.definitions.design import Condition, Group
from surveys.definitions.settings import Allocation, Analysis, Recruitment, Retest, Rules
from surveys.definitions.study import FrozenFlow, StudyDefinition
from surveys.models import Brand, Study, prepared
from surveys.models.studies import flow_of


@dataclass(frozen=True)
class Setup:
    """A study's current settings. It is shared between requests, so never change it."""

    study: Study
    flow: FrozenFlow
    primary: str | None
    groups: dict[int, Group]
    conditions: dict[int, Condition]
    own_versions: dict[int | None, int | None]
    """The id of each condition's own system version."""
    excluded_studies: frozenset[int]
    brand: Brand | None
    context: dict[str, tuple[str, ...]]
    rate_again_days: int | None
    panel_origins: tuple[str, ...]
    allocation: Allocation
    recruitment: Recruitment
    rules: Rules
    retest: Retest
    analysis: Analysis

    @cached_property
    def is_capped(self) -> bool:
        caps = [row.cap for row in self.groups.values()] + [row.cap for row in self.conditions.values()]
        return bool(self.allocation.cap) or any(caps)

    def is_open_to(self, condition_id: int, group_id: int | None) -> bool:
        """Whether a newcomer of this group may be given this condition."""
        condition = self.conditions.get(condition_id)
        return bool(
            condition and condition.offered and self.flow.group_ids.get(condition.group or "") in (None, group_id)
        )

    def version_rated_in(self, condition_id: int | None) -> int | None:
        """The id of the system version that someone in this condition rates now."""
        return self.own_versions.get(condition_id) or self.study.system_version_id


def setup_of(study: Study) -> Setup:
    return setup_at(study.pk, study.edition)


@lru_cache(maxsize=256)
def setup_at(study_id: int, edition: uuid.UUID) -> Setup:
    study = Study.objects.get(pk=study_id)
    flow = flow_of(study.revision_id)
    definition = StudyDefinition.parse(study.document | {"slug": study.slug, "title": study.title})
    return Setup(
        study=study,
        flow=flow,
        primary=definition.primary,
        groups={flow.group_ids[group.name]: group for group in definition.groups},
        conditions={flow.condition_ids[condition.name]: condition for condition in definition.conditions},
        own_versions=dict(study.conditions.values_list("pk", "system_version_id")),
        excluded_studies=frozenset(study.excludes.values_list("pk", flat=True)),
        brand=Brand.objects.filter(team=study.team_id).select_related("team").defer("logo").first(),
        context=definition.context,
        rate_again_days=definition.rate_again_days,
        panel_origins=definition.panel_origins,
        allocation=definition.allocation,
        recruitment=definition.recruitment,
        rules=definition.rules,
        retest=definition.retest,
        analysis=definition.analysis,
    )


def renew_editions(pk_set: set[int] | None, **_: object) -> None:
    """Make every process read these studies' settings afresh.

    Exclusion is mutual, so adding or removing one changes the other study's settings too.
    """
    Study.objects.filter(pk__in=pk_set or ()).update(edition=uuid.uuid4())


_EDITION = prepared.Query(lambda: Study.objects.filter(slug="?").order_by().values_list("pk", "edition"))


def setup_by_slug(slug: str) -> Setup | None:
    for study_id, edition in _EDITION.rows(slug):
        return setup_at(study_id, edition)
    study = Study.objects.filter(slug__iexact=slug).only("edition").first()
    return setup_of(study) if study else None
