"""Contact details, which live apart from answers, and the messages sent to them."""

import uuid

from django.db import models
from django.utils import timezone

from surveys.models.participants import Participant
from surveys.models.teams import TeamOwned


class Contact(TeamOwned):
    team_path = "participant__study__team"

    participant = models.OneToOneField(Participant, models.CASCADE, related_name="contact")
    email = models.EmailField()
    time_zone = models.CharField(max_length=64)

    def __str__(self) -> str:
        return f"Contact details of {self.participant}"


class Invitation(TeamOwned):
    team_path = "participant__study__team"

    class Purpose(models.TextChoices):
        INVITATION = "invitation"
        REMINDER = "reminder"

    class State(models.TextChoices):
        WAITING = "waiting"
        SENT = "sent"
        FAILED = "failed"
        CANCELLED = "cancelled"

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="invitations")
    wave = models.PositiveSmallIntegerField()
    purpose = models.CharField(max_length=10, choices=Purpose)
    message_id = models.UUIDField(default=uuid.uuid4, editable=False)
    state = models.CharField(max_length=9, choices=State, default=State.WAITING)
    completed_at = models.DateTimeField(default=timezone.now)
    """When the person finished the first wave, from which the schedule counts."""
    due_at = models.DateTimeField()
    problem = models.CharField(max_length=300, blank=True)
    sent_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["participant", "wave", "purpose"], name="one_row_per_message")]
        indexes = [models.Index(fields=["due_at"], condition=models.Q(state="waiting"), name="waiting_invitations")]

    def __str__(self) -> str:
        return f"Wave {self.wave} {self.purpose} for {self.participant}"
