"""Studies and instruments."""

from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response as Answer

from surveys.api.bodies import Json, Yaml
from surveys.api.views.base import TeamView
from surveys.definitions.shorthand import SHORT_KEYS
from surveys.definitions.study import StudyDefinition
from surveys.fieldwork.progress import recent_progress
from surveys.instruments import catalogue, schema
from surveys.models import AuditEntry, Instrument, Study
from surveys.records import Definition
from surveys.refusal import Refusal
from surveys.studies import files, library, lifecycle
from surveys.studies.setup import setup_of

STUDY_EXAMPLE = {
    "slug": "loan-assistant",
    "title": "Loan assistant, March release",
    "consent": "We store your answers, and not your name.",
    "questionnaires": ["xeq"],
}
INSTRUMENT_EXAMPLE = {
    "name": "My scale",
    "scale": {"1": "Never", "2": "Rarely", "3": "Sometimes", "4": "Often"},
    "items": [{"id": "a1", "text": "I knew what to do next."}, {"id": "a2", "text": "I felt lost.", "reverse": True}],
}


def _file_of(record: type[Definition], example: dict[str, Any], short: tuple[str, ...] = ()) -> dict[str, Any]:
    """Only the keys: the files allow shorthand, which the records' own schemas would forbid."""
    keys = {
        "type": "object",
        "properties": {name: {} for name in (*record.model_fields, *short)},
        "required": [name for name, field in record.model_fields.items() if field.is_required()],
        "additionalProperties": False,
        "examples": [example],
    }
    return {Json.media_type: keys, Yaml.media_type: keys}


class InstrumentSerializer(serializers.ModelSerializer):
    title = serializers.CharField(source="__str__")
    built_in = serializers.SerializerMethodField()
    commercial_use = serializers.SerializerMethodField(help_text="What its recorded licence means for a company.")

    class Meta:
        model = Instrument
        fields = ["id", "name", "version", "title", "built_in", "commercial_use"]

    def get_built_in(self, instrument: Instrument) -> bool:
        return instrument.team_id is None

    def get_commercial_use(self, instrument: Instrument) -> str:
        return catalogue.commercial_use(instrument.definition)


class InstrumentDetailSerializer(InstrumentSerializer):
    definition = serializers.DictField(source="data", help_text="As in an instrument file.")

    class Meta(InstrumentSerializer.Meta):
        fields = [*InstrumentSerializer.Meta.fields, "definition"]


class StudySerializer(serializers.ModelSerializer):
    link = serializers.CharField(help_text="Where participants enter.")

    class Meta:
        model = Study
        fields = ["slug", "title", "state", "simulated", "link", "created_at"]


class StudyDetailSerializer(StudySerializer):
    instruments = serializers.SerializerMethodField()
    definition = serializers.SerializerMethodField(help_text="As in a study file.")

    class Meta(StudySerializer.Meta):
        fields = [*StudySerializer.Meta.fields, "instruments", "definition"]

    @extend_schema_field(InstrumentSerializer(many=True))
    def get_instruments(self, study: Study) -> Any:
        asked = {
            page.instrument.name: page.instrument for page in setup_of(study).flow.questionnaires if page.instrument
        }
        return InstrumentSerializer([library.holding(study.team, each) for each in asked.values()], many=True).data

    def get_definition(self, study: Study) -> dict[str, Any]:
        return files.study_data(study)


class CountsSerializer(serializers.Serializer):
    """First-wave responses. Each is counted in `started` and in exactly one other field."""

    started = serializers.IntegerField()
    in_progress = serializers.IntegerField()
    screened_out = serializers.IntegerField()
    study_full = serializers.IntegerField()
    failed_quiz = serializers.IntegerField()
    timed_out = serializers.IntegerField()
    dropped_out = serializers.IntegerField()
    withdrawn = serializers.IntegerField()
    excluded = serializers.DictField(child=serializers.IntegerField(), help_text="By reason.")
    analysed = serializers.IntegerField()


class ProgressSerializer(serializers.Serializer):
    total = CountsSerializer()
    conditions = serializers.DictField(child=CountsSerializer())


@extend_schema(tags=["Studies"])
class Studies(TeamView):
    serializer_class = StudySerializer
    parser_classes = [Json, Yaml]
    takes_body = True

    @extend_schema(operation_id="list_studies", summary="List the studies", responses=StudySerializer(many=True))
    def get(self, request: Request) -> Answer:
        return self.page_of(self.team.studies.all())

    @extend_schema(
        operation_id="create_study",
        summary="Create a draft from a study file",
        request=_file_of(StudyDefinition, STUDY_EXAMPLE, SHORT_KEYS),
        responses={201: StudyDetailSerializer},
    )
    def post(self, request: Request) -> Answer:
        definition = files.parse_study(request.data, self.team)
        try:
            study = lifecycle.create(self.team, definition, self.actor)
        except IntegrityError:
            raise Refusal(f"The slug '{definition.slug}' has just been taken. Choose another.") from None
        return Answer(StudyDetailSerializer(study).data, 201, headers={"Location": self.address("study", study.slug)})


@extend_schema(tags=["Studies"])
class OneStudy(TeamView):
    serializer_class = StudyDetailSerializer

    @extend_schema(operation_id="read_study", summary="Read a study")
    def get(self, request: Request, slug: str) -> Answer:
        return Answer(StudyDetailSerializer(self.study).data)


@extend_schema(tags=["Studies"])
class Opening(TeamView):
    @extend_schema(operation_id="open_study", summary="Open a study", request=None, responses=StudySerializer)
    def post(self, request: Request, slug: str) -> Answer:
        lifecycle.open_study(self.study, self.actor)
        return Answer(StudySerializer(self.study).data)


@extend_schema(tags=["Studies"])
class Closing(TeamView):
    @extend_schema(operation_id="close_study", summary="Close a study", request=None, responses=StudySerializer)
    def post(self, request: Request, slug: str) -> Answer:
        """Nobody new can enter. People who have started can finish."""
        lifecycle.close_study(self.study, self.actor)
        return Answer(StudySerializer(self.study).data)


@extend_schema(tags=["Studies"])
class Progress(TeamView):
    @extend_schema(operation_id="read_progress", summary="Count the participants", responses=ProgressSerializer)
    def get(self, request: Request, slug: str) -> Answer:
        total, conditions = recent_progress(self.study)
        return Answer(ProgressSerializer({"total": total, "conditions": conditions}).data)


class InstrumentView(TeamView):
    def usable(self) -> QuerySet[Instrument]:
        return Instrument.objects.filter(Q(team=self.team) | Q(team=None))


@extend_schema(tags=["Instruments"])
class Instruments(InstrumentView):
    serializer_class = InstrumentSerializer
    parser_classes = [Json, Yaml]
    takes_body = True

    @extend_schema(
        operation_id="list_instruments", summary="List the instruments", responses=InstrumentSerializer(many=True)
    )
    def get(self, request: Request) -> Answer:
        """The built-in ones and the team's own, in every version."""
        return self.page_of(self.usable())

    @extend_schema(
        operation_id="save_instrument",
        summary="Save an instrument file",
        request=_file_of(schema.Instrument, INSTRUMENT_EXAMPLE),
        responses={201: InstrumentDetailSerializer},
    )
    def post(self, request: Request) -> Answer:
        """A changed definition under a known name becomes its next version."""
        with transaction.atomic():
            saved = library.save(self.team, schema.Instrument.parse(request.data))
            AuditEntry.record(self.team, self.actor, f"Saved the instrument '{saved}'.")
        location = self.address("instrument", saved.pk)
        return Answer(InstrumentDetailSerializer(saved).data, 201, headers={"Location": location})


@extend_schema(tags=["Instruments"])
class OneInstrument(InstrumentView):
    serializer_class = InstrumentDetailSerializer

    @extend_schema(operation_id="read_instrument", summary="Read an instrument's items and scoring")
    def get(self, request: Request, id: int) -> Answer:
        return Answer(InstrumentDetailSerializer(get_object_or_404(self.usable(), pk=id)).data)
