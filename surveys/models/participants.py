"""People, their responses, and the rows that keep count of them."""

import secrets
from functools import cached_property
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from surveys.definitions.route import Arm, Route
from surveys.definitions.study import FrozenFlow
from surveys.models import prepared
from surveys.models.studies import Condition, Revision, StakeholderGroup, Study, StudyPart, flow_of, route_in
from surveys.models.systems import SystemVersion
from surveys.models.teams import TeamOwned, new_key

if TYPE_CHECKING:
    from surveys.models.trials import Trial


def new_code() -> str:
    """Ten characters that survive being read aloud or opened in a spreadsheet, which turns 12E34 into a number."""
    return "".join("BCDFGHJKLMNPQRST"[nibble] for byte in secrets.token_bytes(5) for nibble in divmod(byte, 16))


class Kind(models.TextChoices):
    REAL = "real"
    PILOT = "pilot"
    SIMULATED = "simulated"
    STAGED = "staged"
    """Part of an import that has not finished. Nothing shows or counts it."""


class Status(models.TextChoices):
    STARTED = "started"
    COMPLETE = "complete"
    SCREENED_OUT = "screened_out", "Screened out"
    STUDY_FULL = "study_full", "Study full"
    FAILED_QUIZ = "failed_quiz", "Failed the quiz"
    TIMED_OUT = "timed_out", "Out of time"
    WITHDRAWN = "withdrawn"


LOOKED_AT = models.Q(flagged=True) | ~models.Q(override="")
"""The few responses that a rule or a researcher has singled out. A filter that repeats this can use its index."""

REPEATED = models.Q(rating__gt=1)
HAS_UNLISTED = ~models.Q(unlisted={})
_RATED = models.Q(system_version__isnull=False)


class Participant(StudyPart):
    study = models.ForeignKey(Study, models.PROTECT, related_name="participants", db_index=False)
    kind = models.CharField(max_length=9, choices=Kind, default=Kind.REAL)
    label = models.CharField("participant", max_length=100, default=new_code)
    """The name that exports use. It says nothing about the person, unless an imported file gave it."""
    key = models.CharField(max_length=22, default=new_key, editable=False)
    """Resumes the study. Whoever knows the platform id can learn it."""
    secret = models.CharField(max_length=22, default=new_key, editable=False)
    """Follows `key` in the personal link, which can also withdraw."""
    platform_id = models.CharField(max_length=100, blank=True)
    group = models.ForeignKey(StakeholderGroup, models.RESTRICT, null=True, related_name="+", db_index=False)
    at_kiosk = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["key"], name="one_participant_per_key"),
            models.UniqueConstraint(fields=["study", "label"], name="one_participant_per_label"),
            models.UniqueConstraint(
                fields=["study", "kind", "platform_id"],
                condition=~models.Q(platform_id=""),
                name="one_entry_per_person",
            ),
        ]

    def __str__(self) -> str:
        return self.label

    @property
    def personal_link(self) -> str:
        return settings.CLARIMETER_URL + reverse("journey", args=[self.key + self.secret])


class SpentSubmission(TeamOwned):
    """A platform's submission that a person came with, and that pays for nothing: it was replaced, or turned away."""

    team_path = "participant__study__team"

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="spent_submissions", db_index=False)
    submission_id = models.CharField(max_length=100)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["participant", "submission_id"], name="one_row_per_submission")]

    def __str__(self) -> str:
        return f"Spent submission of {self.participant}"


class Response(StudyPart):
    """One participant's answers in one wave, or in one of their ratings."""

    class Source(models.TextChoices):
        PAGE = "page"
        API = "api", "API"
        IMPORT = "import"

    class Override(models.TextChoices):
        INCLUDE = "include"
        EXCLUDE = "exclude"

    class Pay(models.TextChoices):
        UNDECIDED = "", "Undecided"
        APPROVED = "approved"
        PAID = "paid"
        REJECTED = "rejected"
        RETURNED = "returned", "Returned or timed out"

    study = models.ForeignKey(Study, models.PROTECT, related_name="responses", db_index=False)
    participant = models.ForeignKey(Participant, models.PROTECT, related_name="responses", db_index=False)
    wave = models.PositiveSmallIntegerField(default=1)
    rating = models.PositiveSmallIntegerField(default=1)
    """2 and up when the person rates again. All of a person's ratings are in the first wave."""
    kind = models.CharField(max_length=9, choices=Kind, default=Kind.REAL)
    source = models.CharField(max_length=6, choices=Source, default=Source.PAGE)
    batch = models.ForeignKey("ImportBatch", models.PROTECT, null=True, related_name="responses", db_index=False)
    revision = models.ForeignKey(Revision, models.PROTECT, related_name="responses")
    group = models.ForeignKey(StakeholderGroup, models.RESTRICT, null=True, related_name="+", db_index=False)
    condition = models.ForeignKey(Condition, models.RESTRICT, null=True, related_name="+", db_index=False)
    order = models.PositiveSmallIntegerField(default=0)
    """Which order of the within-person levels. With the condition, it makes the arm."""
    turn = models.PositiveIntegerField(null=True)
    """Among the study's responses that were dealt a short form, from 0. It decides which items are asked."""
    system_version = models.ForeignKey(SystemVersion, models.PROTECT, null=True, related_name="+", db_index=False)
    """The one that was rated, whatever the study rates later."""
    context = models.JSONField(default=dict)
    """By name, the study's context values that the link carried."""
    unlisted = models.JSONField(default=dict)
    """By name, a version or context value that the study did not list. It waits here until the study does."""
    domain = models.CharField(max_length=100, blank=True)
    """From an imported file. Other responses have their condition's domain."""
    language = models.CharField(max_length=12, blank=True)

    status = models.CharField(max_length=12, choices=Status, default=Status.STARTED)
    page = models.CharField(max_length=20, blank=True)
    answers = models.JSONField(default=dict)
    """Those given once. By item or question id: a scale point, a number, a text, an option, or a list of options."""
    shown = models.JSONField(default=dict)
    """By page: the ids in the order shown."""
    page_seconds = models.JSONField(default=dict)
    seconds = models.FloatField(null=True)
    consented_at = models.DateTimeField(null=True)
    started_at = models.DateTimeField(default=timezone.now)
    page_started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    holds_place = models.BooleanField(default=False)
    """Counted in the tally: a live reservation, or a usable complete."""
    reserved_until = models.DateTimeField(null=True)
    network = models.PositiveIntegerField(null=True)
    """In a capped study, until the response ends: the same for people behind one address, and too short to give it."""

    flags = models.JSONField(default=dict)
    """By rule: why it was raised, in words."""
    flagged = models.BooleanField(default=False)
    exclusion = models.CharField(max_length=20, blank=True)
    """The first rule that excludes this response, or `override`."""
    override = models.CharField(max_length=7, choices=Override, blank=True)
    override_note = models.TextField(blank=True)
    included = models.BooleanField(default=False)
    """Complete, and not excluded."""

    submission_id = models.CharField(max_length=100, blank=True)
    code = models.CharField(max_length=100, blank=True)
    """The code that the participant was given."""
    pay_status = models.CharField(max_length=8, choices=Pay, blank=True)
    status_before_withdrawal = models.CharField(max_length=12, choices=Status, blank=True)

    latest_trial: "Trial | None" = None
    """One that has been stored through this object."""

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["participant", "wave", "rating"], name="one_response_per_rating")
        ]
        indexes = [
            models.Index(fields=["study", "id"], name="responses_by_study"),
            models.Index(fields=["study", "id"], condition=LOOKED_AT, name="responses_looked_at"),
            models.Index(fields=["study", "wave", "finished_at"], condition=models.Q(source="page"), name="finishers"),
            models.Index(fields=["system_version", "study"], condition=_RATED, name="responses_by_version"),
            models.Index(fields=["study", "participant"], condition=REPEATED, name="repeat_ratings"),
            models.Index(fields=["study", "id"], condition=HAS_UNLISTED, name="responses_with_unlisted"),
            models.Index(fields=["study", "turn"], condition=models.Q(turn__isnull=False), name="responses_by_turn"),
            models.Index(fields=["batch"], condition=models.Q(batch__isnull=False), name="responses_by_batch"),
            models.Index(
                fields=["reserved_until"], condition=models.Q(reserved_until__isnull=False), name="live_reservations"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.participant}, " + (f"rating {self.rating}" if self.rating > 1 else f"wave {self.wave}")

    @property
    def is_first(self) -> bool:
        """Only a person's first response is screened, allocated and counted under a cap."""
        return self.wave == self.rating == 1

    @property
    def flow(self) -> FrozenFlow:
        return flow_of(self.revision_id)

    @property
    def route(self) -> Route:
        """The pages as far as they are known: they depend on the group and the arm."""
        seed = self.participant.key if self.flow.is_shuffled else ""
        return route_in(self.revision_id, self.group_id, Arm(self.condition_id, self.order, seed), not self.is_first)

    @cached_property
    def loaded_blocks(self) -> dict[int, "Block"]:
        """By position. An unsaved response keeps all its blocks here."""
        return {}

    def block_at(self, position: int) -> "Block":
        """It is unsaved if nothing in it has been answered. One page reads one block, however many there are."""
        if position not in self.loaded_blocks:
            stored = (prepared.load(Block, row) for row in (_BLOCK.rows(self.pk, position) if self.pk else ()))
            self.loaded_blocks[position] = next(stored, None) or Block(response_id=self.pk, position=position)
        return self.loaded_blocks[position]

    def answers_in(self, position: int) -> dict[str, Any]:
        """Those of a block or, with 0, those given once."""
        return self.block_at(position).answers if position else self.answers

    def all_blocks(self) -> list["Block"]:
        """Those that have been answered, in order."""
        stored = {block.position: block for block in self.blocks.all()} if self.pk and self.flow.has_blocks else {}
        return [block for _, block in sorted((stored | self.loaded_blocks).items()) if block.levels]


class Block(TeamOwned):
    """What one person answered under one combination of within-person levels."""

    team_path = "response__study__team"

    response = models.ForeignKey(Response, models.CASCADE, related_name="blocks", db_index=False)
    position = models.PositiveSmallIntegerField()
    """In the order met, from 1."""
    levels = models.JSONField(default=dict)
    answers = models.JSONField(default=dict)
    shown = models.JSONField(default=dict)
    """By page: the ids in the order shown."""
    seconds = models.FloatField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["response", "position"], name="one_block_per_position")]

    def __str__(self) -> str:
        return f"Block {self.position} of response {self.response_id}"


_BLOCK = prepared.Query(
    lambda: Block.objects.filter(response_id=0).filter(position=0).values_list(*prepared.columns_of(Block))
)


class Tally(StudyPart):
    """How many first-wave responses hold a place in one stakeholder group and arm."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="tallies")
    kind = models.CharField(max_length=9, choices=Kind)
    group = models.ForeignKey(StakeholderGroup, models.CASCADE, null=True, related_name="+")
    condition = models.ForeignKey(Condition, models.CASCADE, null=True, related_name="+")
    order = models.PositiveSmallIntegerField(default=0)
    taken = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"{self.taken} places taken"


class PendingWork(models.Model):
    """Results are out of date for one response or, without one, for the whole study.

    Written in the same transaction as the change, and deleted by the worker that has acted on it.
    """

    study = models.ForeignKey(Study, models.CASCADE, related_name="+", db_index=False)
    response_id = models.BigIntegerField(null=True)

    def __str__(self) -> str:
        return f"Pending work {self.pk}"
