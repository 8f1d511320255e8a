"""A study, the lasting identities of its groups and conditions, and the revisions that freeze it.

Edit a study only through `surveys.studies.lifecycle`.
"""

import uuid
from functools import lru_cache
from pathlib import PurePath
from typing import Any, ClassVar

from django.conf import settings
from django.db import models
from django.db.models.expressions import RawSQL
from django.urls import reverse

from surveys.definitions.route import Arm, Route, route_of
from surveys.definitions.study import FrozenFlow
from surveys.models.jobs import Job
from surveys.models.systems import SystemVersion
from surveys.models.teams import DELETING, Team, TeamOwned, new_key


class _Studies(models.Manager[Any]):
    def get_queryset(self) -> models.QuerySet[Any]:
        # It is no parameter, since a prepared query is given only those of its own filters.
        studies, deleting = super().get_queryset(), RawSQL(f"'{DELETING}'", [])
        return (studies.filter if self.model is DeletedStudy else studies.exclude)(state=deleting)


class Study(TeamOwned):
    objects: ClassVar[models.Manager["Study"]] = _Studies()
    """It finds no study that is being deleted."""

    class State(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        CLOSED = "closed"

    team = models.ForeignKey(Team, models.PROTECT, related_name="studies")
    slug = models.SlugField(max_length=80, unique=True)
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT, editable=False)
    simulated = models.BooleanField(default=False, editable=False)
    """A demonstration: every response in it is labelled as simulated."""

    title = models.CharField(max_length=200)
    document = models.JSONField(default=dict)
    """The `StudyDefinition`, less the slug, the title, and what points at other records: those are columns."""
    system_version = models.ForeignKey(SystemVersion, models.PROTECT, null=True, blank=True, related_name="studies")
    excludes = models.ManyToManyField("self", blank=True)
    revision = models.ForeignKey("Revision", models.SET_NULL, null=True, editable=False, related_name="+")
    edition = models.UUIDField(default=uuid.uuid4, editable=False)
    """Changes with every edit, so a process can keep what it has read until then."""
    pilot_key = models.CharField(max_length=22, default=new_key, editable=False)
    kiosk_key = models.CharField(max_length=22, default=new_key, editable=False)
    secret = models.CharField(max_length=22, default=new_key, editable=False)
    """Keys the digests that are stored with the study. Unlike the installation's key, it never changes."""
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-created_at"]
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return self.name

    @property
    def name(self) -> str:
        """What the team's own pages call it."""
        return self.document.get("internal_name") or self.title

    @property
    def link(self) -> str:
        return settings.CLARIMETER_URL + reverse("enter", args=[self.slug])

    @property
    def pilot_link(self) -> str:
        return f"{self.link}?pilot={self.pilot_key}"

    @property
    def kiosk_link(self) -> str:
        return f"{self.link}?kiosk={self.kiosk_key}"

    @property
    def is_being_rescreened(self) -> bool:
        return Job.objects.filter(study=self, kind="rescreening").exclude(due_at=None).exists()

    @property
    def main_kind(self) -> str:
        """The kind of response that this study collects and analyses. Pilots are kept apart from it."""
        return "simulated" if self.simulated else "real"


class DeletedStudy(Study):
    """A study whose rows are still being removed."""

    class Meta:
        proxy = True


class StudyPart(TeamOwned):
    team_path = "study__team"

    class Meta:
        abstract = True


class StakeholderGroup(StudyPart):
    """Responses point here, so that they follow a rename. All else about the group is in the study's document."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="groups")
    name = models.CharField(max_length=100)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name


def stimulus_path(_condition: object, filename: str) -> str:
    """A random name for a stimulus file, since the researcher's own could give the condition away."""
    return f"stimuli/{uuid.uuid4().hex}{PurePath(filename).suffix.lower()}"


class Condition(StudyPart):
    """Responses point here, so that they follow a rename. All else about the condition is in the study's document."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="conditions")
    name = models.CharField(max_length=100)
    system_version = models.ForeignKey(SystemVersion, models.PROTECT, null=True, blank=True, related_name="conditions")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name


class Revision(StudyPart):
    """What participants saw. Its `data` never change."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    study = models.ForeignKey(Study, models.CASCADE, related_name="revisions")
    number = models.PositiveIntegerField()
    data = models.JSONField()
    same_meaning = models.BooleanField(default=True)
    """Whether what it rewords means what it did before. If not, the answers to each wording are reported apart."""
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="one_revision_per_number")]

    def __str__(self) -> str:
        return f"Revision {self.number}"

    @property
    def flow(self) -> FrozenFlow:
        return flow_of(self.pk)


@lru_cache(maxsize=256)
def flow_of(revision_id: uuid.UUID) -> FrozenFlow:
    return FrozenFlow.parse(Revision.objects.get(pk=revision_id).data)


@lru_cache(maxsize=1024)
def route_in(revision_id: uuid.UUID, group_id: int | None, arm: Arm, retest: bool) -> Route:
    return route_of(flow_of(revision_id), group_id, arm, retest=retest)
