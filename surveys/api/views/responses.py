"""Reading and erasing responses."""

from datetime import datetime
from functools import lru_cache
from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response as Answer

from surveys.api import submissions
from surveys.api.views.base import Strict, TeamView
from surveys.fieldwork import withdrawal
from surveys.models import AuditEntry, Kind, Participant, Response, Status
from surveys.studies.setup import setup_of

IDENTIFYING = ("platform_id", "submission_id", "pay_status")


class IdsQuery(Strict):
    platform_ids = serializers.BooleanField(default=False, help_text="Add platform ids and pay status.")


class ResponsesQuery(IdsQuery):
    pilots = serializers.BooleanField(default=False, help_text="The pilot responses, in place of the study's own.")
    status = serializers.ChoiceField(Status.values, required=False)
    included = serializers.BooleanField(required=False)
    wave = serializers.IntegerField(min_value=1, max_value=1000, required=False)
    participant = serializers.CharField(max_length=100, required=False)
    platform_id = serializers.CharField(max_length=100, required=False)


class RowSerializer(serializers.Serializer):
    """Who answered, and whether they count."""

    id = serializers.IntegerField()
    participant = serializers.CharField(source="participant.label")
    wave = serializers.IntegerField()
    rating = serializers.IntegerField(help_text="2 and up when the person rated again. A figure counts their latest.")
    version = serializers.CharField(source="system_version.name", allow_null=True, help_text="The one that was rated.")
    context: Any = serializers.DictField(child=serializers.CharField())
    kind = serializers.ChoiceField([Kind.REAL.value, Kind.PILOT.value, Kind.SIMULATED.value])
    group = serializers.SerializerMethodField()
    condition = serializers.SerializerMethodField()
    status = serializers.ChoiceField(Status.values)
    included = serializers.BooleanField(help_text="Complete, and not excluded.")
    platform_id = serializers.CharField(source="participant.platform_id", required=False, help_text="If asked for.")

    def to_representation(self, response: Response) -> dict[str, Any]:
        row = super().to_representation(response)
        return row if self.context["platform_ids"] else {key: row[key] for key in row if key not in IDENTIFYING}

    def get_group(self, response: Response) -> str | None:
        return getattr(self.context["setup"].groups.get(response.group_id), "name", None)

    def get_condition(self, response: Response) -> str | None:
        return getattr(self.context["setup"].conditions.get(response.condition_id), "name", None)


class BlockSerializer(serializers.Serializer):
    position = serializers.IntegerField(help_text="In the order met.")
    levels = serializers.DictField(child=serializers.CharField())
    answers = serializers.JSONField()
    seconds = serializers.FloatField(allow_null=True)


class TrialSerializer(serializers.Serializer):
    case = serializers.CharField()
    levels = serializers.DictField(child=serializers.CharField())
    practice = serializers.BooleanField()
    correct, advice, first, final = (serializers.JSONField(allow_null=True) for _ in range(4))
    confidence = serializers.IntegerField(allow_null=True)
    seconds = serializers.FloatField(allow_null=True)


class ResponseSerializer(RowSerializer):
    exclusion = serializers.CharField(help_text="The rule that excludes it, `override`, or empty.")
    flags = serializers.DictField(child=serializers.CharField(), help_text="Signs of careless answering, by rule.")
    source = serializers.ChoiceField(Response.Source.values)  # type: ignore[assignment]
    language = serializers.CharField()
    unlisted = serializers.DictField(
        child=serializers.CharField(), help_text="A version or context values that the study does not list yet."
    )
    answers = serializers.JSONField(help_text="By item or question id, as given: no item is reversed.")
    blocks = BlockSerializer(source="all_blocks", many=True, help_text="The answers to what was repeated.")
    trials = TrialSerializer(many=True, help_text="The decisions, in the order met.")
    seconds = serializers.FloatField(allow_null=True)
    started_at = serializers.DateTimeField()
    finished_at = serializers.DateTimeField(allow_null=True)
    submission_id = serializers.CharField(required=False, help_text="If asked for.")
    pay_status = serializers.CharField(required=False, help_text="If asked for.")


def _of(people: QuerySet[Participant], rows: QuerySet[Response]) -> QuerySet[Response]:
    """By the responses' own ids, or SQLite walks the whole study to find one person."""
    return rows.filter(pk__in=list(people.values_list("responses", flat=True)))


@lru_cache(maxsize=4096)
def _logged(*reading: int | str | datetime) -> set[str]:
    return set()


class ResponseView(TeamView):
    platform_ids = False

    def get_serializer_context(self) -> dict[str, Any]:
        if getattr(self, "swagger_fake_view", False):
            return {}
        return {"setup": setup_of(self.study), "platform_ids": self.platform_ids}

    def responses(self) -> QuerySet[Response]:
        return self.study.responses.exclude(kind=Kind.STAGED).select_related("participant", "system_version")

    def chosen(self) -> QuerySet[Response]:
        asked = dict(self.query)
        self.platform_ids, kind = asked.pop("platform_ids"), Kind.PILOT if asked.pop("pilots") else self.study.main_kind
        rows = self.responses().filter(kind=kind)
        self.log_reading(self.platform_ids or "platform_id" in asked)
        if label := asked.pop("participant", ""):
            rows = _of(self.study.participants.filter(label=label), rows)
        if platform_id := asked.pop("platform_id", ""):
            rows = _of(submissions.known_as(self.study, platform_id, kind), rows)
        return rows.filter(**asked)

    def log_reading(self, identified: bool) -> None:
        """Once an hour in each process, so that a client which polls does not bury the rest of the log."""
        what = f"Read individual responses{', with platform ids' if identified else ''}."
        logged = _logged(self.request.auth.pk, self.study.pk, timezone.now().replace(minute=0, second=0, microsecond=0))
        if what not in logged:
            AuditEntry.record(self.study, self.actor, what)
            logged.add(what)


@extend_schema(tags=["Responses"])
class OneResponse(ResponseView):
    serializer_class = ResponseSerializer
    filters = IdsQuery

    @extend_schema(operation_id="read_response", summary="Read a response", parameters=[IdsQuery])
    def get(self, request: Request, slug: str, id: int) -> Answer:
        response = get_object_or_404(self.responses(), pk=id)
        self.platform_ids = self.query["platform_ids"]
        self.log_reading(self.platform_ids)
        return Answer(self.get_serializer(response).data)


@extend_schema(tags=["Responses"])
class Erasure(ResponseView):
    serializer_class = ResponseSerializer

    @extend_schema(operation_id="erase_participant", summary="Erase this person's data, in every wave", request=None)
    def post(self, request: Request, slug: str, id: int) -> Answer:
        """Their answers, scores and contact details go for good. The row stays, as `withdrawn`."""
        withdrawal.erase(get_object_or_404(self.responses(), pk=id).participant, self.actor)
        return Answer(self.get_serializer(self.responses().get(pk=id)).data)
