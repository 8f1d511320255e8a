"""A study as the researcher edits it, and the revisions that freeze it.

Fields are named as in the study file. After any edit, call `surveys.studies.lifecycle.revise`.
"""

import uuid
from functools import lru_cache
from pathlib import PurePath

from django.conf import settings
from django.db import models
from django.urls import reverse

from surveys.definitions.study import FrozenFlow
from surveys.models.instruments import Instrument
from surveys.models.jobs import Job
from surveys.models.systems import SystemVersion
from surveys.models.teams import Team, TeamOwned, new_key


class Study(TeamOwned):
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
    consent = models.TextField(blank=True)
    terminology = models.TextField(blank=True)
    debrief = models.TextField(blank=True)
    language = models.CharField(max_length=12, default="en")
    minutes = models.PositiveIntegerField(null=True, blank=True)
    time_limit_minutes = models.PositiveIntegerField(null=True, blank=True)
    quiz_mistakes_allowed = models.PositiveIntegerField(default=0)
    translations = models.JSONField(default=dict, blank=True)

    system_version = models.ForeignKey(SystemVersion, models.PROTECT, null=True, blank=True, related_name="studies")
    excludes = models.ManyToManyField("self", blank=True)
    # Each holds the record of the same name in surveys.definitions.settings.
    allocation = models.JSONField(default=dict, blank=True)
    recruitment = models.JSONField(default=dict, blank=True)
    rules = models.JSONField(default=dict, blank=True)
    retest = models.JSONField(default=dict, blank=True)
    analysis = models.JSONField(default=dict, blank=True)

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
        return self.title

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


class StudyPart(TeamOwned):
    team_path = "study__team"

    class Meta:
        abstract = True


class StakeholderGroup(StudyPart):
    study = models.ForeignKey(Study, models.CASCADE, related_name="groups")
    name = models.CharField(max_length=100)
    description = models.CharField(max_length=1000, blank=True)
    offered = models.BooleanField(default=True)
    cap = models.PositiveIntegerField(null=True, blank=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name


def stimulus_path(_condition: object, filename: str) -> str:
    """The researcher's file name could give the condition away."""
    return f"stimuli/{uuid.uuid4().hex}{PurePath(filename).suffix.lower()}"


class Condition(StudyPart):
    study = models.ForeignKey(Study, models.CASCADE, related_name="conditions")
    name = models.CharField(max_length=100)
    polarity = models.CharField(max_length=8, blank=True, choices=[("positive", "Positive"), ("negative", "Negative")])
    domain = models.CharField(max_length=100, blank=True)
    group = models.ForeignKey(StakeholderGroup, models.RESTRICT, null=True, blank=True, related_name="+")
    offered = models.BooleanField(default=True)
    weight = models.PositiveIntegerField(default=1)
    cap = models.PositiveIntegerField(null=True, blank=True)
    system_version = models.ForeignKey(SystemVersion, models.PROTECT, null=True, blank=True, related_name="conditions")

    text = models.TextField(blank=True)
    image = models.FileField(upload_to=stimulus_path, blank=True)
    image_description = models.CharField(max_length=1000, blank=True)
    video = models.FileField(upload_to=stimulus_path, blank=True)
    captions = models.FileField(upload_to=stimulus_path, blank=True)
    link = models.CharField(max_length=2000, blank=True)
    embed = models.BooleanField(default=False)
    track = models.BooleanField(default=False)
    search_interface = models.CharField(
        max_length=10,
        blank=True,
        choices=[("plain", "Plain"), ("bars", "Query-term bars"), ("confidence", "Relevance and confidence")],
    )
    search_collection = models.CharField(max_length=100, blank=True)
    minimum_seconds = models.PositiveIntegerField(default=0)
    minimum_events = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name


class Questionnaire(StudyPart):
    study = models.ForeignKey(Study, models.CASCADE, related_name="questionnaires")
    position = models.PositiveIntegerField(default=0)
    instrument = models.ForeignKey(Instrument, models.RESTRICT, null=True, blank=True, related_name="questionnaires")
    title = models.CharField(max_length=1000, blank=True)
    order = models.CharField(max_length=6, default="fixed", choices=[("fixed", "Fixed"), ("random", "Random")])
    review = models.BooleanField(default=False)

    class Meta:
        ordering = ["position", "pk"]

    def __str__(self) -> str:
        return self.title or str(self.instrument or "Your own questions")


class Question(StudyPart):
    """A researcher's own question, or an attention check."""

    class Stage(models.TextChoices):
        SCREENING = "screening"
        QUIZ = "quiz"
        QUESTIONNAIRE = "questionnaire"
        CHECK = "check", "Attention check"

    study = models.ForeignKey(Study, models.CASCADE, related_name="questions")
    stage = models.CharField(max_length=13, choices=Stage, default=Stage.QUESTIONNAIRE)
    questionnaire = models.ForeignKey(Questionnaire, models.RESTRICT, null=True, blank=True, related_name="+")
    """Left empty, a check stands in the first questionnaire, and a question on a last page of its own."""
    position = models.PositiveIntegerField(default=0)
    key = models.CharField("id", max_length=100)
    text = models.CharField(max_length=1000)
    kind = models.CharField(
        max_length=8,
        default="single",
        choices=[("single", "Single choice"), ("multiple", "Multiple choice"), ("number", "Number"), ("text", "Text")],
    )
    options = models.JSONField(default=list, blank=True)
    optional = models.BooleanField(default=False)
    accept = models.JSONField(default=list, blank=True)
    minimum = models.FloatField(null=True, blank=True)
    maximum = models.FloatField(null=True, blank=True)
    answer = models.IntegerField(null=True, blank=True)
    group = models.ForeignKey(StakeholderGroup, models.RESTRICT, null=True, blank=True, related_name="+")
    condition = models.ForeignKey(Condition, models.RESTRICT, null=True, blank=True, related_name="+")

    class Meta:
        ordering = ["position", "pk"]

    def __str__(self) -> str:
        return self.text


class Revision(StudyPart):
    """What participants saw. It never changes."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    study = models.ForeignKey(Study, models.CASCADE, related_name="revisions")
    number = models.PositiveIntegerField()
    data = models.JSONField()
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
