"""Files that were imported into a study, and the mappings kept for the next file."""

import uuid
from functools import partial
from typing import Any

from django.core.files.storage import default_storage
from django.db import models, transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.utils import timezone

from surveys.models.studies import Study, StudyPart
from surveys.models.teams import Team, TeamOwned

__all__ = ["ImportBatch", "SavedMapping"]

DIGEST_BYTES = 8


def upload_path(_batch: object, _filename: str) -> str:
    return f"imports/{uuid.uuid4().hex}"


class ImportBatch(StudyPart):
    class State(models.TextChoices):
        READING = "reading", "Reading the file"
        READY = "ready", "Waiting for you to confirm"
        QUEUED = "queued", "Waiting to be imported"
        STORING = "storing", "Importing"
        DONE = "done", "Imported"
        UNDOING = "undoing", "Removing its responses"
        UNDONE = "undone"
        FAILED = "failed", "Not imported"

    study = models.ForeignKey(Study, models.CASCADE, related_name="imports")
    state = models.CharField(max_length=7, choices=State, default=State.READING)
    name = models.CharField("file name", max_length=255, default="")
    file = models.FileField(upload_to=upload_path, blank=True)
    """Held only until the import ends, is discarded or is forgotten."""
    who = models.CharField(max_length=254, default="")
    created_at = models.DateTimeField(auto_now_add=True)
    changed_at = models.DateTimeField(default=timezone.now)

    # Each holds the record of the same name in surveys.importing.
    options = models.JSONField(default=dict)
    summary = models.JSONField(default=dict)
    error = models.TextField(blank=True)
    fingerprint = models.CharField(max_length=64, blank=True)
    """Of the table's cells, so a file is known again however it is saved."""
    row_digests = models.BinaryField(default=bytes)
    """Of each row stored without a participant, so that a later export of the same form adds only its new rows."""

    total = models.PositiveIntegerField(default=0)
    stored = models.PositiveIntegerField(default=0)
    added_to_design = models.JSONField(default=dict)
    """The ids of the `groups`, `conditions` and `questions` gained, and any changed keys `before` and `after`."""
    extended = models.JSONField(default=dict)
    """By the id of an earlier import's response: the items that this one answered, and the status it had."""

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["study"], condition=models.Q(state__in=["storing", "undoing"]), name="one_import_at_a_time"
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def is_working(self) -> bool:
        return self.state in (self.State.READING, self.State.QUEUED, self.State.STORING, self.State.UNDOING)


@receiver(post_delete, sender=ImportBatch)
def _delete_upload(instance: ImportBatch, **_: Any) -> None:
    if name := instance.file.name:
        transaction.on_commit(partial(default_storage.delete, name))


class SavedMapping(TeamOwned):
    team = models.ForeignKey(Team, models.CASCADE, related_name="mappings")
    name = models.CharField(max_length=100)
    options = models.JSONField()

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["team", "name"], name="one_mapping_per_name")]

    def __str__(self) -> str:
        return self.name
