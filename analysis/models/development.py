"""A pool's expert review or derivation: what the researcher asked for, and what a worker made of it."""

from typing import Any

from django.db import models

from analysis.models.reports import StoredReport
from surveys.models import Instrument, Study

__all__ = ["Development"]


class Development(StoredReport):
    """An expert review or a derivation.

    It holds aggregates only. The one scale of its `source` is the pool, as it was worded then.
    """

    class Kind(models.TextChoices):
        REVIEW = "review", "Expert review"
        DERIVATION = "derivation"

    study = models.ForeignKey(Study, models.CASCADE, related_name="developments", db_index=False)
    kind = models.CharField(max_length=10, choices=Kind)
    pool = models.CharField(max_length=100)
    """The instrument's name."""
    settings = models.JSONField(default=dict)
    asked = models.PositiveIntegerField(default=0)
    """Counts the requests. The results answer request number `done`."""
    done = models.PositiveIntegerField(default=0)

    failure = models.TextField(blank=True)
    basis = models.CharField(max_length=100, blank=True)
    """Tells whether the responses have changed since."""
    finished_at = models.DateTimeField(null=True)
    published = models.ForeignKey(Instrument, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "kind", "pool"], name="one_development_per_pool")]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} of {self.pool}"

    @property
    def pending(self) -> bool:
        return self.done < self.asked

    @property
    def ready(self) -> bool:
        return bool(self.source_data) and not self.pending

    @property
    def results(self) -> dict[str, Any]:
        """In the shape of a study's results as JSON."""
        found = self.source.scales[0].results.model_dump(mode="json")
        return {"instruments": {self.pool: found}, "simulated": self.source.cover.simulated}
