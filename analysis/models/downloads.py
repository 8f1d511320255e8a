"""Files prepared for download."""

import shutil
import uuid
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import models, transaction
from django.dispatch import receiver

from surveys import jobs
from surveys.models import Job, Study
from surveys.models.studies import StudyPart
from surveys.signals import erased

__all__ = ["Download"]


def downloads_folder(*names: object) -> Path:
    """Holds a folder for each study, and in that one for each attempt to write a file.

    It stands beside the uploaded files, not among them, so that no backup keeps these copies.
    """
    return Path(settings.DATA_DIR, "downloads", *map(str, names))


class Download(StudyPart):
    """A file that one person asked for, and that a worker writes."""

    class State(models.TextChoices):
        DUE = "due", "Being prepared"
        READY = "ready"
        FAILED = "failed"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    study = models.ForeignKey(Study, models.CASCADE, related_name="downloads")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    name = models.CharField(max_length=20)
    """A key of `analysis.exports.files.OFFERS`."""
    pilots = models.BooleanField(default=False)
    platform_ids = models.BooleanField(default=False)
    filter = models.TextField(blank=True)

    state = models.CharField(max_length=6, choices=State, default=State.DUE)
    attempt = models.UUIDField(null=True)
    """Only the worker that holds this may finish the file, and it names the file's folder."""
    failure = models.TextField(blank=True)
    size = models.PositiveBigIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField()

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.name

    @property
    def path(self) -> Path:
        return downloads_folder(self.study_id, self.attempt, self.name)

    @cached_property
    def _job(self) -> Job:
        return jobs.state_of("download", self)

    @property
    def step(self) -> str:
        if self.state != self.State.DUE:
            return ""
        return self._job.step if self._job.running else "Waiting for a worker"

    @property
    def percent(self) -> int:
        if self.state == self.State.READY:
            return 100
        return self._job.percent if self._job.running else 0


@receiver(erased)
def _erase_copies(study: Study, **_: Any) -> None:
    _discard(study.pk)
    # Until the erasure commits, a worker can still read the answers into a new file.
    transaction.on_commit(partial(_discard, study.pk))


def _discard(study_id: int) -> None:
    """Finished files go, and any that is being written starts again."""
    downloads = Download.objects.filter(study_id=study_id)
    downloads.filter(state=Download.State.DUE).update(attempt=None)
    downloads.exclude(state=Download.State.DUE).delete()
    shutil.rmtree(downloads_folder(study_id), ignore_errors=True)
