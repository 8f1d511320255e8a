"""People's own words, copied out of their answers so that they can be searched, tagged and quoted."""

from django.db import models

from surveys.models import Response, Study
from surveys.models.studies import StudyPart

__all__ = ["Comment", "CommentTag"]


class Comment(StudyPart):
    """An answer to a text question, from a finished response that is no pilot.

    It is the only copy beside the response's own: a report joins its comments in when it is drawn.
    """

    study = models.ForeignKey(Study, models.CASCADE, related_name="comments")
    response = models.ForeignKey(Response, models.CASCADE, related_name="comments", db_index=False)
    question = models.CharField(max_length=100)
    block = models.PositiveSmallIntegerField(default=0)
    """The position of the block in which it was written, or 0 for a question that is asked once."""
    written_at = models.DateTimeField(null=True)
    """When its response was finished. It stands here too, so that an index can give the newest first."""
    quoted = models.BooleanField(default=False)
    """Chosen by a researcher, and so allowed in a published report."""
    score = models.FloatField(null=True)
    """The writer's score on the main scale: in the same block if that has one, and otherwise over all."""
    rated_low = models.TextField(blank=True)
    """The items that they rated on the poor side of the middle, worst first.

    Each id stands between line breaks, and an empty line comes before the ids that got a better rating.
    """
    levels = models.JSONField(default=dict)
    """Of its block."""
    searchable = models.TextField()
    """The text as searches compare it. SQLite's own search ignores the case of A to Z only."""
    text = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["response", "block", "question"], name="one_comment_per_answer")]
        indexes = [
            models.Index(fields=["study"], condition=models.Q(quoted=True), name="quotes"),
            models.Index(fields=["study", "written_at", "id"], name="comments_by_date"),
        ]

    def __str__(self) -> str:
        return f"Comment {self.pk}"

    @property
    def low_items(self) -> list[str]:
        return [key for key in self.rated_low.split("\n") if key]

    def rated_as_low_as(self, item_id: str) -> int:
        """How many items the writer rated no better than this one, which must be among their low ones."""
        start = self.rated_low.index(f"\n{item_id}\n")
        rest_of_its_kind = self.rated_low[start:].partition("\n\n")[0]
        return len(list(filter(None, (self.rated_low[:start] + rest_of_its_kind).split("\n"))))

    @property
    def tag_names(self) -> list[str]:
        return [tag.name for tag in self.tags.all()]

    @property
    def circumstances(self) -> list[str]:
        """The writer's group and condition, the version and context that they rated, and the block's levels."""
        response, version = self.response, self.response.system_version
        facts = [response.group, response.condition, version and f"version {version.name}", *self.levels.values()]
        facts += [f"{name} {value}" for name, value in response.context.items()]
        return [str(fact) for fact in (*facts, response.wave > 1 and f"wave {response.wave}") if fact]


class CommentTag(StudyPart):
    study = models.ForeignKey(Study, models.CASCADE, related_name="comment_tags", db_index=False)
    comment = models.ForeignKey(Comment, models.CASCADE, related_name="tags", db_index=False)
    name = models.CharField(max_length=40)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["comment", "name"], name="one_tag_per_name")]
        indexes = [models.Index(fields=["study", "name", "comment"], name="tags_by_study")]

    def __str__(self) -> str:
        return self.name
