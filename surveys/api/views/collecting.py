"""What a team's own product sends: a request for a personal link, or a response that it collected."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import uuid4

from django.utils import timezone
from django.utils.http import urlencode
from drf_spectacular.utils import OpenApiExample, OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response as Answer

from surveys.api import idempotency, submissions
from surveys.api.refusals import Invalid
from surveys.api.views.base import Strict, TeamView
from surveys.api.views.responses import ResponseSerializer, ResponsesQuery, ResponseView
from surveys.definitions.sampling import items_for
from surveys.studies.setup import setup_of

KEY, KEY_PATTERN = "Idempotency-Key", r"^[!-~]{1,255}$"
CLOCK_DRIFT = timedelta(minutes=5)
EXAMPLE = {
    "platform_id": "user-1042",
    "consent": True,
    "seconds": 214,
    "answers": {f"xeq_{number}": int(point) for number, point in enumerate("445344354434524434", 1)},
}


def _key_parameter(*, required: bool) -> OpenApiParameter:
    about = "Your own name for this request, such as a UUID. Sending it again with the same body changes nothing."
    return OpenApiParameter(KEY, str, "header", required, about, pattern=KEY_PATTERN)


@extend_schema_field({"type": ["number", "string", "array"], "items": {"type": ["number", "string"]}})
class AnswerField(serializers.Field):
    def to_internal_value(self, data: Any) -> Any:
        if any(type(value) not in (int, float, str) for value in (data if isinstance(data, list) else [data])):
            raise serializers.ValidationError("An answer is a number, a text, or a list of options.")
        return data


class ZonedTime(serializers.DateTimeField):
    def enforce_timezone(self, value: datetime) -> datetime:
        if timezone.is_naive(value):
            raise serializers.ValidationError("Add the time zone, as in 2027-03-01T14:30:00Z.")
        if not datetime(2000, 1, 1, tzinfo=UTC) <= value <= timezone.now() + CLOCK_DRIFT:
            raise serializers.ValidationError("This must lie between the year 2000 and now.")
        return super().enforce_timezone(value)


def _name(about: str) -> serializers.CharField:
    return serializers.CharField(max_length=100, required=False, help_text=about)


class PersonSerializer(Strict):
    platform_id = _name("Your own id for the person. One id is one participant.")
    group = _name("Their stakeholder group.")
    version = _name("The version of the study's system that they used. By default, the study's own.")
    context = serializers.DictField(  # type: ignore[assignment]
        child=serializers.CharField(max_length=100), required=False, help_text="By the study's context names."
    )


class GivenBlockSerializer(Strict):
    levels = serializers.DictField(child=serializers.CharField(), help_text="By within-person variable, or `occasion`.")
    answers = serializers.DictField(child=AnswerField(allow_null=True))


class GivenTrialSerializer(Strict):
    case = serializers.CharField(max_length=100, help_text="Its id in the study's table.")
    levels = serializers.DictField(child=serializers.CharField(), required=False, help_text="In a repeat.")
    first = AnswerField(required=False, allow_null=True)
    final = AnswerField(allow_null=True, help_text="An option as the table writes it, or a number.")
    confidence = serializers.IntegerField(required=False, allow_null=True)
    seconds = serializers.FloatField(min_value=0, max_value=10**8, required=False, allow_null=True)


class SubmissionSerializer(PersonSerializer):
    participant = _name("In place of `platform_id`: the name that the study gave someone it knows.")
    consent = serializers.BooleanField(help_text="True, to say that the person agreed to the study's consent text.")
    answers = serializers.DictField(child=AnswerField(allow_null=True), help_text="By item or question id.")
    blocks = GivenBlockSerializer(many=True, required=False, help_text="What was repeated, in the order met.")
    trials = GivenTrialSerializer(many=True, required=False, help_text="The decisions, in order and without practice.")
    condition = _name("What they saw. Needed, like `group`, if the study has more than one.")
    wave = serializers.IntegerField(min_value=1, max_value=1000, default=1)
    language = _name("One of the study's languages. By default, its main one.")
    seconds = serializers.FloatField(min_value=0, max_value=10**8, required=False, help_text="The time they took.")
    finished_at = ZonedTime(required=False, help_text="By default, now.")

    def validate_consent(self, consent: bool) -> bool:
        if not consent:
            raise serializers.ValidationError("Answers are stored only with the person's consent.")
        return consent


class LinkSerializer(serializers.Serializer):
    participant = serializers.CharField()
    link = serializers.CharField(help_text="Give it to this person alone. It can withdraw.")


class CollectingView(ResponseView):
    takes_body = True

    def carried(self, asked: dict[str, Any]) -> dict[str, str]:
        return submissions.carried(self.study, asked.get("version", ""), asked.get("context", {}))

    def once(self, asked: dict[str, Any], make: Callable[[], Any]) -> tuple[Any, dict[str, str]]:
        """What the request made, and the headers to answer with."""
        if not re.fullmatch(KEY_PATTERN, key := self.request.headers.get(KEY, "")):
            raise Invalid({KEY: "Send this header with a value of your own, such as a UUID, of up to 255 characters."})
        made, repeated = idempotency.once(self.study, key, asked, make)
        return made, {"Idempotent-Replayed": "true"} if repeated else {}


@extend_schema(tags=["Responses"])
class Responses(CollectingView):
    serializer_class = ResponseSerializer
    filters = ResponsesQuery

    @extend_schema(
        operation_id="list_responses",
        summary="List the responses, oldest first",
        parameters=[ResponsesQuery],
        responses=ResponseSerializer(many=True),
    )
    def get(self, request: Request, slug: str) -> Answer:
        return self.page_of(self.chosen().defer("shown", "page_seconds").prefetch_related("blocks", "trials"))

    @extend_schema(
        operation_id="submit_response",
        summary="Submit a response that you collected",
        parameters=[_key_parameter(required=True)],
        request=SubmissionSerializer,
        responses={201: ResponseSerializer},
        examples=[OpenApiExample("XEQ", EXAMPLE, request_only=True)],
    )
    def post(self, request: Request, slug: str) -> Answer:
        """The study must be open, and the answers are checked as its pages check them.

        Screening questions, the quiz and attention checks may be left out, and are judged if given.
        A version or context value that the study does not list is stored under `unlisted` until it does.
        Where the study lets people rate again, a further response of one person is their next `rating`.
        """
        study, asked = self.study, SubmissionSerializer.read(request.data)
        given = {name: asked[name] for name in asked if name not in ("consent", "version", "context")}

        def make() -> Any:
            return submissions.submit(study, submissions.Submission(**given, carried=self.carried(asked)), self.actor)

        response, headers = self.once(asked, make)
        headers["Location"] = self.address("response", slug, response.pk)
        return Answer(self.get_serializer(response).data, 201, headers=headers)


class SampleSerializer(serializers.Serializer):
    items = serializers.DictField(
        child=serializers.ListField(child=serializers.CharField()), help_text="By instrument, the ids to ask."
    )


@extend_schema(tags=["Responses"])
class Sample(TeamView):
    @extend_schema(operation_id="draw_sample", summary="Draw one person's items", responses=SampleSerializer)
    def get(self, request: Request, slug: str) -> Answer:
        """For a short form that your product shows. Each call is a new random draw, and stores nothing."""
        asked = filter(None, (page.scored for page in setup_of(self.study).flow.questionnaires))
        return Answer({"items": {each.name: items_for(each, uuid4(), 0) for each in asked}})


@extend_schema(tags=["Responses"])
class Links(CollectingView):
    @extend_schema(
        operation_id="create_link",
        summary="Get a personal survey link for one of your users",
        parameters=[_key_parameter(required=False)],
        request=PersonSerializer,
        responses={201: LinkSerializer},
        examples=[OpenApiExample("A user", {"platform_id": "user-1043"}, request_only=True)],
    )
    def post(self, request: Request, slug: str) -> Answer:
        """One `platform_id` always gets the same link, followed by any version and context.

        The person takes no place until they consent.
        """
        study, asked = self.study, PersonSerializer.read(request.data)
        query = urlencode(self.carried(asked))

        def make() -> Any:
            return submissions.personal_link(study, self.actor, asked.get("platform_id", ""), asked.get("group", ""))

        person, headers = self.once(asked, make) if KEY in request.headers else (make(), {})
        link = person.personal_link + (f"?{query}" if query else "")
        return Answer({"participant": person.label, "link": link}, 201, headers=headers)
