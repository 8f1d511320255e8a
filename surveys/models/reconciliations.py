"""One comparison of a study with a platform's export."""

from functools import partial
from typing import Any

from django.core.files.storage import default_storage
from django.db import models, transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver

from surveys.models.imports import upload_path
from surveys.models.studies import Study, StudyPart


class Reconciliation(StudyPart):
    study = models.ForeignKey(Study, models.CASCADE, related_name="reconciliations")
    wave = models.PositiveSmallIntegerField()
    who = models.CharField(max_length=254)
    created_at = models.DateTimeField(auto_now_add=True)
    name = models.CharField("file name", max_length=255)
    file = models.FileField(upload_to=upload_path, blank=True)
    """Held only until the job has ended, since it has people's demographics."""

    agreed = models.PositiveIntegerField(default=0)
    mismatches = models.JSONField(default=list)
    """Each holds a `surveys.fieldwork.reconciliation.Mismatch`."""
    failure = models.TextField(blank=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name


@receiver(post_delete, sender=Reconciliation)
def delete_file(instance: Reconciliation, **_: Any) -> None:
    if name := instance.file.name:
        transaction.on_commit(partial(default_storage.delete, name))
