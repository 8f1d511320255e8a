"""What participants did in a live system or in the search task, and the documents that they searched."""

import uuid
from pathlib import Path

from django.core.files.storage import default_storage
from django.db import models
from django.utils import timezone

from surveys.models.participants import Response
from surveys.models.teams import Team, TeamOwned

__all__ = ["Collection", "Document", "Event"]

BUILT_IN_COLLECTIONS = ("harbour-news", "harbour-news-quiz")


class Event(TeamOwned):
    team_path = "response__study__team"

    class Type(models.TextChoices):
        QUERY = "query"
        VIEW = "view", "Document view"
        CLICK = "click"
        DONE = "done", "Task done"
        START = "start"
        """Written with the first event, and dated when the task's page was reached. Its detail is the topic."""
        DRAFT = "draft"
        """An answer to the search task that was typed but not saved. Only version 0.1.0 wrote these."""

    REPORTED = (Type.QUERY, Type.VIEW, Type.CLICK, Type.DONE)

    response = models.ForeignKey(Response, models.CASCADE, related_name="events")
    type = models.CharField(max_length=5, choices=Type)
    detail = models.TextField(blank=True)
    key = models.CharField(max_length=64, blank=True)
    """The sender's id for the event, by which a repeat is known."""
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.type


class Collection(TeamOwned):
    """A team's documents and topics for the search task. Once ready it never changes, as studies name it."""

    class State(models.TextChoices):
        READING = "reading", "Being read"
        READY = "ready"
        FAILED = "failed"

    team = models.ForeignKey(Team, models.CASCADE, related_name="collections")
    name = models.CharField(max_length=100)
    key = models.UUIDField(default=uuid.uuid4, editable=False)
    state = models.CharField(max_length=7, choices=State, default=State.READING)
    problem = models.TextField(blank=True)
    size = models.PositiveIntegerField("documents", default=0)
    topics = models.JSONField(default=list)
    created_at = models.DateTimeField("uploaded", auto_now_add=True)

    class Meta:
        ordering = ["name"]
        verbose_name = "search collection"
        constraints = [models.UniqueConstraint(fields=["team", "name"], name="one_collection_per_name")]

    def __str__(self) -> str:
        return self.name

    @classmethod
    def names_for(cls, team: Team) -> list[str]:
        """What a stimulus of this team's may give as its `search_collection`."""
        return [*BUILT_IN_COLLECTIONS, *team.collections.filter(state=cls.State.READY).values_list("name", flat=True)]

    @property
    def closed_topics(self) -> int:
        return sum("options" in topic for topic in self.topics)

    @property
    def folder(self) -> Path:
        """Holds the uploaded files until they are read, and then the index."""
        return Path(default_storage.path(f"collections/{self.key.hex}"))


class Document(TeamOwned):
    team_path = "collection__team"

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="documents", db_index=False)
    position = models.PositiveIntegerField()
    """Its place in the file and the index, from 1."""
    title = models.TextField()
    text = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["collection", "position"], name="one_document_per_position")]

    def __str__(self) -> str:
        return self.title
