"""What viewers and share links see."""

from collections.abc import Sequence

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from analysis.models.comments import Comment
from analysis.models.results import Snapshot
from surveys.models import Study
from surveys.models.studies import StudyPart
from surveys.models.teams import new_key

__all__ = ["Publication", "ShareLink"]


class Publication(Snapshot):
    """A run as viewers and share links see it. It is a preview until it is published, and never changes once drawn.

    Show it to them through `open_current`, which notes that it was opened.
    """

    study = models.ForeignKey(Study, models.CASCADE, related_name="publications")
    run_number = models.PositiveIntegerField(null=True)
    """None while a preview waits for the study's next run, and for a report from before runs were published."""
    refusal = models.TextField(blank=True)
    """Why the preview could not be made."""
    checked_against = models.JSONField(default=list)
    """The ids of the opened reports beside which it is safe."""
    published_at = models.DateTimeField(null=True)
    current = models.BooleanField(default=False)
    """Whether it is the one that viewers and links get."""
    opened = models.BooleanField(default=False)
    """Later reports must be safe beside one that was opened. One that nobody opened is simply replaced."""
    quotes = models.ManyToManyField(Comment, related_name="publications")
    """The comments that were quoted when it was drawn. It holds none of their words, so an erasure reaches it."""

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study"], condition=models.Q(current=True), name="one_current_publication")
        ]

    def __str__(self) -> str:
        return f"Published report of study {self.study_id}"

    @classmethod
    def open_current(cls, study: Study, deferred: Sequence[str] = ()) -> "Publication | None":
        published = cls.objects.filter(study=study, current=True).defer(*deferred)
        # One that nobody has opened can be replaced meanwhile. Then the update finds no row, and the new one is read.
        while report := published.first():
            if report.opened or published.filter(pk=report.pk).update(opened=True):
                return report
        return None

    @property
    def is_drawn(self) -> bool:
        return bool(self.fingerprint)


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
        return cls.available().filter(revoked_at=None, expires_at__gt=timezone.now())

    @property
    def address(self) -> str:
        return settings.CLARIMETER_URL + reverse("shared_report", args=[self.key])
