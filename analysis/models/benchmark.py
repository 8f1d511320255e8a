"""Systems against their own earlier versions, and against each other."""

from django.db import models

from surveys.models import System, TeamOwned

__all__ = ["BenchmarkEntry", "BenchmarkRelease", "BenchmarkUpload", "Trend"]


class Trend(TeamOwned):
    """One way of looking at a system's versions, drawn by a worker when someone first asks for it."""

    team_path = "system__team"

    system = models.ForeignKey(System, models.CASCADE, related_name="+")
    shared = models.BooleanField()
    """Drawn from what its studies have released to viewers."""
    instrument = models.CharField(max_length=100)
    compared = models.CharField(max_length=50, blank=True)
    """The ids of the earlier and the later version, or empty for the last two."""

    stamp = models.CharField(max_length=64, blank=True)
    """A digest of what the document was drawn from."""
    document_data = models.TextField(blank=True)
    """Empty, beside a stamp, if drawing failed."""
    figures = models.JSONField(null=True)
    """The same as numbers, for the API."""

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["system", "shared", "instrument", "compared"], name="one_trend_per_view")
        ]

    def __str__(self) -> str:
        return f"Trend of system {self.system_id}"


class BenchmarkEntry(TeamOwned):
    """One system's aggregate scores on one built-in instrument, contributed by its team or imported by the operator."""

    team_path = "system__team"

    instrument = models.CharField(max_length=100)
    name = models.CharField(max_length=100)
    """For a contribution, a random code: not even the operator learns whose it is."""
    folded_name = models.TextField()
    contributed = models.BooleanField(default=False)
    system = models.ForeignKey(System, models.SET_NULL, null=True, related_name="benchmark_entries")
    version = models.CharField(max_length=100, blank=True)
    people = models.PositiveIntegerField(null=True)
    overall = models.FloatField(null=True)
    """Empty once withdrawn. The code stays, so that importing an old export cannot bring the scores back."""
    factors = models.JSONField(default=dict)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["instrument", "folded_name"]
        verbose_name_plural = "benchmark entries"
        constraints = [
            models.UniqueConstraint(fields=["instrument", "folded_name"], name="one_entry_per_name"),
            models.UniqueConstraint(fields=["instrument", "system"], name="one_entry_per_system"),
        ]

    def __str__(self) -> str:
        return f"{self.name} ({self.instrument})"


class BenchmarkRelease(models.Model):
    """The benchmark at one moment. It never changes, and holds cut-offs, not systems."""

    number = models.PositiveIntegerField(unique=True)
    standards = models.JSONField()
    """By instrument name: an `analysis.systems.benchmark.Standard`."""
    published_by = models.CharField(max_length=254)
    published_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-number"]

    def __str__(self) -> str:
        return f"Release {self.number}"


class BenchmarkUpload(models.Model):
    """A file of entries that the operator sent, which a worker reads."""

    content = models.BinaryField()
    outcome = models.TextField(blank=True)
    """Empty until it has been read."""
    refused = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.outcome or "Waiting to be read"
