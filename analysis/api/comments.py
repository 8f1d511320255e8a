"""What people wrote: searching it, tagging it and quoting it."""

from math import isfinite

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response as Answer

from analysis.comments import curating, finding
from analysis.comments.questions import comment_questions
from analysis.filters.filter import Filter
from analysis.models.comments import Comment
from surveys.api.refusals import Invalid
from surveys.api.views.base import Strict
from surveys.api.views.responses import ResponseView


class CommentsQuery(Strict):
    search = serializers.CharField(
        required=False,
        max_length=finding.LONGEST_SEARCH,
        help_text="Words that must all occur, in any letter case. A phrase goes in double quotation marks.",
    )
    min_score = serializers.FloatField(required=False)
    max_score = serializers.FloatField(required=False)
    low = serializers.CharField(required=False, help_text="The id of an item that the writer rated low.")
    question = serializers.CharField(required=False, help_text="The id of a text question.")
    tag = serializers.CharField(required=False)
    show = serializers.ChoiceField(
        ["quoted", "untagged", "excluded"],
        required=False,
        help_text="Without `quoted` or `excluded`, excluded people are left out.",
    )
    filter = serializers.CharField(default="", help_text="What follows the `?` in the address of filtered Results.")


class CommentSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    text = serializers.CharField()
    question = serializers.CharField(help_text="Its id.")
    tags = serializers.ListField(source="tag_names", child=serializers.CharField())
    quoted = serializers.BooleanField(help_text="Whether the next published report shows it.")
    score = serializers.FloatField(
        allow_null=True, help_text="The writer's, on the main scale. On a short form, the mean of their answers."
    )
    rated_low = serializers.ListField(
        source="low_items", child=serializers.CharField(), help_text="The ids of those items, worst first."
    )
    levels = serializers.DictField(child=serializers.CharField(), help_text="Of the block that it was written in.")
    response = serializers.IntegerField(source="response_id", help_text="Its id.")
    participant = serializers.CharField(source="response.participant.label")
    group = serializers.CharField(source="response.group", allow_null=True)
    condition = serializers.CharField(source="response.condition", allow_null=True)
    version = serializers.CharField(source="response.system_version.name", allow_null=True)
    included = serializers.BooleanField(source="response.included")
    finished_at = serializers.DateTimeField(source="written_at", allow_null=True)


class CommentChange(Strict):
    add_tags = serializers.ListField(child=serializers.CharField(), required=False, max_length=20)
    remove_tags = serializers.ListField(child=serializers.CharField(), required=False, max_length=20)
    quoted = serializers.BooleanField(required=False)


class TagCountSerializer(serializers.Serializer):
    name = serializers.CharField()
    comments = serializers.IntegerField()
    score = serializers.FloatField(allow_null=True, help_text="The mean over those comments.")


class SearchView(ResponseView):
    filters = CommentsQuery

    def found(self) -> QuerySet[Comment]:
        asked = dict(self.query)
        chosen = Filter.read(self.study, asked.pop("filter"))
        for name, known in (("question", comment_questions(self.study)), ("low", finding.items_of(self.study))):
            if name in asked and asked[name] not in known:
                raise Invalid({name: f"Choose from {', '.join(known)}." if known else "This study has none."})
        if strange := [name for name in ("min_score", "max_score") if not isfinite(asked.get(name, 0))]:
            raise Invalid(dict.fromkeys(strange, "A valid number is required."))
        return finding.Search(**asked).among(self.study, chosen)


@extend_schema(tags=["Comments"])
class Comments(SearchView):
    serializer_class = CommentSerializer

    @extend_schema(
        operation_id="list_comments",
        summary="List or search the comments",
        parameters=[CommentsQuery],
        responses=CommentSerializer(many=True),
    )
    def get(self, request: Request, slug: str) -> Answer:
        """Those of finished responses, in the order collected. A worker collects one within seconds."""
        found = self.found()
        self.log_reading(identified=False)
        return self.page_of(finding.in_full(found))


@extend_schema(tags=["Comments"])
class CommentTags(SearchView):
    pagination_class = None

    @extend_schema(
        operation_id="count_tags",
        summary="Count the comments by tag",
        parameters=[CommentsQuery],
        responses=TagCountSerializer(many=True),
    )
    def get(self, request: Request, slug: str) -> Answer:
        return Answer(TagCountSerializer(finding.count_tags(self.study, self.found()), many=True).data)


@extend_schema(tags=["Comments"])
class OneComment(ResponseView):
    serializer_class = CommentSerializer
    takes_body = True

    def comment(self) -> Comment:
        return get_object_or_404(finding.comments_of(self.study, included=None), pk=self.kwargs["id"])

    @extend_schema(operation_id="read_comment", summary="Read a comment")
    def get(self, request: Request, slug: str, id: int) -> Answer:
        comment = self.comment()
        self.log_reading(identified=False)
        return Answer(CommentSerializer(comment).data)

    @extend_schema(operation_id="change_comment", summary="Tag or quote a comment", request=CommentChange)
    def patch(self, request: Request, slug: str, id: int) -> Answer:
        """What you leave out stays as it is. Taking back a quote also takes it out of the published report."""
        curating.change(self.comment(), self.actor, **CommentChange.read(request.data))
        return Answer(CommentSerializer(self.comment()).data)
