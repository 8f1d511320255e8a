"""What viewers and share links see."""

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from analysis.models.results import Snapshot
from surveys.models import Study
from surveys.models.studies import StudyPart
from surveys.models.teams import new_key

__all__ = ["ShareLink", "SharedView"]


class SharedView(Snapshot):
    """The report for viewers and share links. Read it through `runs.stored`, which notes that it was seen."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="+")
    seen = models.BooleanField(default=False)
    """Later views must be safe beside one that was seen. One that nobody saw is simply replaced."""
    batches = models.JSONField(default=list)
    """Who has been in this view or an earlier one, as `disclosure.Batch`es. It never leaves the workers."""
    imports = models.JSONField(default=list)
    """The ids of the imports whose responses this view or an earlier one counted."""
    design = models.CharField(max_length=16, blank=True)
    """A digest of the settings that the figures depend on."""

    def __str__(self) -> str:
        return f"Shared view of study {self.study_id}"


class ShareLink(StudyPart):
    study = models.ForeignKey(Study, models.CASCADE, related_name="share_links")
    key = models.CharField(max_length=22, default=new_key, unique=True, editable=False)
    label = models.CharField(max_length=100)
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField()
    revoked_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.label

    @classmethod
    def live(cls) -> models.QuerySet["ShareLink"]:
        return cls.objects.filter(revoked_at=None, expires_at__gt=timezone.now())

    @property
    def address(self) -> str:
        return settings.CLARIMETER_URL + reverse("shared_report", args=[self.key])
