"""A trial run of a study on simulated people."""

from django.db import models

from surveys.models.studies import Study, StudyPart


class Simulation(StudyPart):
    study = models.OneToOneField(Study, models.CASCADE, related_name="simulation")
    """The simulated copy that holds the responses."""
    original = models.OneToOneField(Study, models.SET_NULL, null=True, related_name="+")
    people = models.PositiveIntegerField()
    abandoning = models.PositiveSmallIntegerField()
    careless = models.PositiveSmallIntegerField()
    """These two are percentages."""
    sent = models.PositiveIntegerField(default=0)
    failure = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"{self.people} simulated people"
