"""The team's systems, and each one's scores over its versions."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response as Answer

from analysis.systems import trends
from surveys.api.refusals import Conflict, Invalid
from surveys.api.views.base import Strict, TeamView
from surveys.models import Role, System, SystemVersion
from surveys.models.systems import in_release_order
from surveys.sentences import listed


class VersionSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    released_on = serializers.DateField()


class SystemSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    versions = serializers.SerializerMethodField(help_text="The earliest first.")

    @extend_schema_field(VersionSerializer(many=True))
    def get_versions(self, system: System) -> Any:
        return VersionSerializer(in_release_order(system.versions.all()), many=True).data


class TrendQuery(Strict):
    scale = serializers.CharField(required=False, help_text="An instrument's name. By default, the latest version's.")
    earlier = serializers.CharField(
        required=False, help_text="A version's name. By default, the last two are compared."
    )
    later = serializers.CharField(required=False, help_text="The other version's name.")
    published = serializers.BooleanField(default=False, help_text="Only what viewers may see, from published reports.")


class RatedVersionSerializer(VersionSerializer):
    scores = serializers.DictField(help_text="`overall`, `factors` and `items`, each with its mean, sd, ci and n.")
    groups = serializers.DictField(help_text="The same, by stakeholder group.")
    benchmark = serializers.DictField(allow_null=True, help_text="Its categories in the newest release.")


class TrendSerializer(serializers.Serializer):
    scale = serializers.CharField()
    scales = serializers.ListField(child=serializers.CharField(), help_text="All that the system has scores on.")
    current = serializers.BooleanField(help_text="Whether every study's latest scores have been taken in.")
    simulated = serializers.BooleanField()
    notices = serializers.ListField(child=serializers.CharField(), help_text="Show these beside the figures.")
    versions = RatedVersionSerializer(many=True, help_text="The earliest first.")
    change = serializers.DictField(allow_null=True, help_text="Later minus earlier. Null without two in a known order.")


@extend_schema(tags=["Results"])
class Systems(TeamView):
    serializer_class = SystemSerializer

    @extend_schema(operation_id="list_systems", summary="List the systems", responses=SystemSerializer(many=True))
    def get(self, request: Request) -> Answer:
        return self.page_of(self.team.systems.prefetch_related("versions"))


@extend_schema(tags=["Results"])
class Trend(TeamView):
    filters = TrendQuery

    @extend_schema(
        operation_id="read_trend",
        summary="Read a system's scores over its versions",
        parameters=[TrendQuery],
        responses=TrendSerializer,
    )
    def get(self, request: Request, id: int) -> Answer:
        """A worker computes it, so the first request is answered with `not_ready`."""
        system, scale = get_object_or_404(self.team.systems, pk=id), self.query.get("scale", "")
        evidence = trends.Evidence.of(system, Role.VIEWER if self.query["published"] else Role.RESEARCHER, scale)
        if not evidence.everything:
            raise Conflict("not_scored", "No version of this system has a score to show yet.")
        if scale and scale not in evidence.instruments:
            raise Invalid({"scale": f"Choose from {listed(list(evidence.instruments), 20)}."})
        drawing = trends.drawing(evidence, self._pair(evidence))
        # Older figures for viewers could come from a report that has since been taken down.
        if drawing.waiting and (evidence.shared or not drawing.figures):
            raise Conflict("not_ready", "A worker is computing this trend. Try again in a few seconds.")
        if not drawing.figures:
            raise Conflict("failed", "The trend could not be computed. The worker's log says why.")
        about = {"scales": list(evidence.instruments), "current": not drawing.waiting}
        return Answer(TrendSerializer(drawing.figures | about).data)

    def _pair(self, evidence: trends.Evidence) -> list[SystemVersion]:
        asked = {end: self.query.get(end) for end in ("earlier", "later")}
        if not any(asked.values()):
            return evidence.pair()
        ids = {version.name: str(version.pk) for version in evidence.versions}
        if unknown := [end for end, name in asked.items() if name not in ids]:
            raise Invalid(dict.fromkeys(unknown, f"Choose from {listed(list(ids), 20)}."))
        pair = evidence.pair(*(ids[str(name)] for name in asked.values()))
        if [version.name for version in pair] != list(asked.values()):
            raise Invalid({"later": "Choose a version that came after the earlier one."})
        return pair
