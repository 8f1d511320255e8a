"""Background work that is due. Only `surveys.jobs` writes these rows."""

from django.db import models
from django.utils import timezone


class Job(models.Model):
    """One kind of work on one record. The row goes when the work is done, unless it has `inputs` or a `failure`."""

    kind = models.CharField(max_length=30)
    key = models.CharField(max_length=36, blank=True)
    """The id of the record to work on, if the kind has one."""
    queue = models.CharField(max_length=10)
    team_id = models.BigIntegerField(default=0)
    """Whose turn it takes. The installation's own work counts as team 0."""
    study = models.ForeignKey("Study", models.CASCADE, null=True, related_name="+")
    """Set if the record is a study, so that the row goes with it."""
    inputs = models.JSONField(null=True)
    """What `ask_if_changed` was last given."""

    due_at = models.DateTimeField(null=True)
    """Empty when there is nothing to do."""
    asked_at = models.DateTimeField(null=True)
    """The first request that no worker has started on."""
    urgent = models.BooleanField(default=False)
    requests = models.PositiveBigIntegerField(default=0)
    """Counted, so that one which is made while the job runs is not taken as met."""
    written_at = models.DateTimeField(default=timezone.now, db_index=True)
    """If this is in the future, the clock has been set back."""

    lease = models.UUIDField(null=True)
    leased_until = models.DateTimeField(null=True)
    attempts = models.PositiveIntegerField(default=0)
    step = models.CharField(max_length=200, blank=True)
    percent = models.PositiveSmallIntegerField(default=0)
    failure = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "key"], name="one_job_per_record")]
        indexes = [
            models.Index(
                fields=["queue", "team_id", "due_at"], condition=models.Q(due_at__isnull=False), name="jobs_in_turn"
            )
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.key}".strip()

    @property
    def running(self) -> bool:
        return bool(self.leased_until and self.leased_until > timezone.now())
