"""Previewing a run and publishing it to viewers and share links."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response as Answer

from analysis.api.results import ResultsView
from analysis.models.publications import Publication
from analysis.publishing import publications
from surveys.api.paging import NewestFirst


class PublicationSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    run_number = serializers.IntegerField(allow_null=True)
    ready = serializers.BooleanField(source="is_drawn", help_text="Whether a worker has drawn it.")
    refusal = serializers.CharField(help_text="Why the run cannot be published, or empty.")
    published_at = serializers.DateTimeField(allow_null=True, help_text="Null for a preview.")
    opened = serializers.BooleanField(help_text="Whether a viewer or a link has shown it.")
    people = serializers.IntegerField(help_text="How many count in the main score.")


class PublicationDetailSerializer(PublicationSerializer):
    results = serializers.SerializerMethodField(help_text="As a run's, without what is hidden. Null until it is ready.")

    def get_results(self, publication: Publication) -> dict[str, Any] | None:
        return publication.results if publication.is_drawn else None


class PublicationView(ResultsView):
    def publication(self) -> Publication:
        return get_object_or_404(publications.readable(self.study), pk=self.kwargs["id"])


@extend_schema(tags=["Results"])
class Preview(ResultsView):
    @extend_schema(
        operation_id="preview_run",
        summary="Preview a run as it would be published",
        request=None,
        responses={202: PublicationSerializer},
    )
    def post(self, request: Request, slug: str, number: int) -> Answer:
        """It replaces any other preview. Poll `Location` until it is `ready` or has a `refusal`."""
        draft = publications.preview(self.study, self.run())
        location = self.address("publication", slug, draft.pk)
        return Answer(PublicationSerializer(draft).data, 202, headers={"Location": location})


@extend_schema(tags=["Results"])
class Publications(ResultsView):
    serializer_class = PublicationSerializer
    pagination_class = NewestFirst

    @extend_schema(
        operation_id="list_publications",
        summary="List the published report and the preview",
        responses=PublicationSerializer(many=True),
    )
    def get(self, request: Request, slug: str) -> Answer:
        return self.page_of(publications.readable(self.study))


@extend_schema(tags=["Results"])
class OnePublication(PublicationView):
    @extend_schema(
        operation_id="read_publication",
        summary="Read the published report or the preview",
        responses=PublicationDetailSerializer,
    )
    def get(self, request: Request, slug: str, id: int) -> Answer:
        """This does not count as opening it."""
        return Answer(PublicationDetailSerializer(self.publication()).data)


@extend_schema(tags=["Results"])
class Publishing(PublicationView):
    @extend_schema(operation_id="publish", summary="Publish a preview", request=None, responses=PublicationSerializer)
    def post(self, request: Request, slug: str, id: int) -> Answer:
        publications.publish(self.publication(), self.actor)
        return Answer(PublicationSerializer(self.publication()).data)

    @extend_schema(operation_id="take_down", summary="Take the published report down", responses={204: None})
    def delete(self, request: Request, slug: str, id: int) -> Answer:
        publications.take_down(self.study, self.publication().pk, self.actor)
        return Answer(status=204)
