"""What one person decided about one case."""

from django.db import models

from surveys.models import prepared
from surveys.models.participants import Response
from surveys.models.teams import TeamOwned


class Trial(TeamOwned):
    """Kept apart from blocks, so that scoring or screening a response reads none of its hundreds of trials.

    A decision is an option as the table writes it, or a number. The case's wording is in the response's revision.
    """

    team_path = "response__study__team"

    response = models.ForeignKey(Response, models.CASCADE, related_name="trials", db_index=False)
    position = models.PositiveSmallIntegerField()
    """In the order met, from 1. Practice has positions too, and a step that was skipped leaves a gap."""
    practice = models.BooleanField(default=False)
    levels = models.JSONField(default=dict)
    """Of the within-person variables."""
    case = models.CharField(max_length=100)
    numeric = models.BooleanField(default=False)
    correct = models.JSONField(null=True)
    advice = models.JSONField(null=True)
    first = models.JSONField(null=True)
    final = models.JSONField(null=True)
    """None if the time ran out, or if the person has got no further than the first decision."""
    confidence = models.PositiveSmallIntegerField(null=True)
    seconds = models.FloatField(null=True)
    """Spent on the decisions: by the browser's clock where it reported, or else by the server's."""
    first_seconds = models.FloatField(null=True)
    """The part of `seconds` that went on the first decision."""
    server_seconds = models.FloatField(null=True)
    """By the server's clock alone, so with the time that the pages took to load."""

    class Meta:
        ordering = ["response_id", "position"]
        constraints = [models.UniqueConstraint(fields=["response", "position"], name="one_trial_per_position")]

    def __str__(self) -> str:
        return f"Trial {self.position} of response {self.response_id}"

    @classmethod
    def at(cls, response: Response, position: int) -> "Trial | None":
        """The one that has just been stored needs no reading."""
        if response.latest_trial and response.latest_trial.position == position:
            return response.latest_trial
        rows = _TRIAL.rows(response.pk, position) if response.pk else ()
        return next((prepared.load(cls, row) for row in rows), None)


_TRIAL = prepared.Query(
    lambda: Trial.objects.filter(response_id=0).filter(position=0).order_by().values_list(*prepared.columns_of(Trial))
)
