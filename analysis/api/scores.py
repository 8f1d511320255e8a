"""Each person's scores."""

from typing import Any

from django.db.models import Prefetch
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response as Answer

from analysis.models.results import Score
from surveys.api.views.responses import ResponsesQuery, ResponseView, RowSerializer


class ScoreSerializer(serializers.Serializer):
    person = serializers.FloatField(help_text="The person's own score.")
    system = serializers.FloatField(help_text="By the study's weights. The system score is the mean of these.")
    factors = serializers.DictField(child=serializers.FloatField())


class ScoredSerializer(RowSerializer):
    scores = serializers.SerializerMethodField(help_text="By instrument. A worker writes them within seconds.")

    @extend_schema_field(serializers.DictField(child=ScoreSerializer()))
    def get_scores(self, response: Any) -> dict[str, Any]:
        return {
            score.instrument: {"person": score.person, "system": score.system, "factors": score.factors}
            for score in response.stored_scores
        }


@extend_schema(tags=["Results"])
class Scores(ResponseView):
    serializer_class = ScoredSerializer
    filters = ResponsesQuery

    @extend_schema(
        operation_id="list_scores",
        summary="List each response's scores",
        parameters=[ResponsesQuery],
        responses=ScoredSerializer(many=True),
    )
    def get(self, request: Request, slug: str) -> Answer:
        """The study's results count only first-wave rows that are `included`, and of those each person's latest."""
        scores = Prefetch("scores", Score.objects.order_by("instrument"), to_attr="stored_scores")
        return self.page_of(self.chosen().defer("answers", "shown", "page_seconds").prefetch_related(scores))
