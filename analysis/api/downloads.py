"""Reports and data as files."""

import uuid
from typing import Any

from django.http import FileResponse, Http404, HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response as Answer

from analysis.api.results import ResultsView
from analysis.exports import delivery, files
from analysis.exports.dataset import Choices
from analysis.models.downloads import Download
from surveys.api.views.base import TeamView
from surveys.api.views.responses import IdsQuery
from surveys.models import Role

FILE: Any = {(200, "*/*"): OpenApiResponse(OpenApiTypes.BINARY, "The file.")}


class ChoicesQuery(IdsQuery):
    pilots = serializers.BooleanField(default=False, help_text="The pilot responses, in place of the study's own.")
    filter = serializers.CharField(
        default="", help_text="For the report and the data: what follows the `?` in the address of filtered Results."
    )


class OfferSerializer(serializers.Serializer):
    name = serializers.CharField()
    title = serializers.CharField()
    content_type = serializers.CharField()


class PreparedSerializer(serializers.ModelSerializer):
    url = serializers.SerializerMethodField(help_text="Where to ask how far it is.")
    file = serializers.SerializerMethodField(help_text="Where to fetch it, once it is ready.")

    class Meta:
        model = Download
        fields = ["id", "name", "state", "step", "percent", "failure", "size", "expires_at", "url", "file"]

    def get_url(self, download: Download) -> str:
        return self._address("prepared", download)

    def get_file(self, download: Download) -> str | None:
        return self._address("prepared_file", download) if download.state == Download.State.READY else None

    def _address(self, name: str, download: Download) -> str:
        view = self.context["view"]
        return view.address(name, view.study.slug, download.pk)


def _sent(file: delivery.Delivery) -> FileResponse:
    return FileResponse(file.content, as_attachment=True, filename=file.name, content_type=file.content_type)


@extend_schema(tags=["Reports and downloads"])
class Offers(TeamView):
    pagination_class = None

    @extend_schema(operation_id="list_downloads", summary="List a study's files", responses=OfferSerializer(many=True))
    def get(self, request: Request, slug: str) -> Answer:
        return Answer(OfferSerializer(files.offered(self.study, Role.RESEARCHER).values(), many=True).data)


@extend_schema(tags=["Reports and downloads"])
class OneDownload(TeamView):
    serializer_class = PreparedSerializer
    filters = ChoicesQuery
    costly = ("GET", "HEAD")

    @extend_schema(
        operation_id="download",
        summary="Download the report, the data or the supplement",
        parameters=[OpenApiParameter("name", str, "path", enum=list(files.OFFERS)), ChoicesQuery],
        responses={**FILE, 202: PreparedSerializer},
    )
    def get(self, request: Request, slug: str, name: str) -> HttpResponseBase:
        """Always up to date. If that takes time, the answer is 202: poll its `url` until it has a `file`."""
        if name not in (offered := files.offered(self.study, Role.RESEARCHER)):
            raise NotFound(f"This study has no such file. Choose from {', '.join(offered)}.")
        found = delivery.fetch(self.study, name, self.actor, Choices(**self.query))
        if isinstance(found, Download):
            waiting = self.get_serializer(found).data
            return Answer(waiting, 202, headers={"Location": waiting["url"], "Retry-After": "1"})
        return _sent(found)


class PreparedView(TeamView):
    serializer_class = PreparedSerializer

    def prepared(self) -> Download:
        if found := delivery.prepared(self.study, self.actor).filter(pk=self.kwargs["id"]).first():
            return found
        raise NotFound(delivery.GONE)


@extend_schema(tags=["Reports and downloads"])
class Prepared(PreparedView):
    @extend_schema(operation_id="read_prepared", summary="See how far a file is")
    def get(self, request: Request, slug: str, id: uuid.UUID) -> Answer:
        return Answer(self.get_serializer(self.prepared()).data)


@extend_schema(tags=["Reports and downloads"])
class PreparedFile(PreparedView):
    costly = ("GET", "HEAD")

    @extend_schema(operation_id="download_prepared", summary="Download a file that was prepared", responses=FILE)
    def get(self, request: Request, slug: str, id: uuid.UUID) -> FileResponse:
        return _sent(delivery.collect(self.prepared(), self.actor))


@extend_schema(tags=["Reports and downloads"])
class RunFile(ResultsView):
    costly = ("GET", "HEAD")

    @extend_schema(operation_id="download_of_run", summary="Download one run's report, or a chart", responses=FILE)
    def get(self, request: Request, slug: str, number: int, name: str) -> FileResponse:
        """The run lists the names under `files`."""
        if not (file := delivery.of_run(self.run(), name, self.actor)):
            raise Http404
        return _sent(file)
