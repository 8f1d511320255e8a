"""Importing a file of responses. A worker reads it, with the reader that the admin and the commands use."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response as Answer

from surveys.api.bodies import Upload, read_json
from surveys.api.paging import NewestFirst
from surveys.api.refusals import Conflict, Invalid
from surveys.api.views.base import Strict, TeamView
from surveys.importing import batches
from surveys.importing.options import Options
from surveys.importing.summary import Summary
from surveys.models import AuditEntry
from surveys.models.imports import ImportBatch
from surveys.tables import limits
from surveys.tables.words import quoted

State = ImportBatch.State


class UploadSerializer(Strict):
    file = serializers.FileField(help_text=f"CSV, TSV, XLSX, XLS, ODS or SAV, {limits.STATEMENT}.")
    options = serializers.CharField(required=False, max_length=1_000_000, help_text="`Options`, as JSON.")
    mapping = serializers.CharField(required=False, max_length=100, help_text="Or the name of a saved mapping.")
    confirm = serializers.BooleanField(default=False, help_text="Import at once, unless something needs a decision.")


class ImportSerializer(serializers.ModelSerializer):
    class Meta:
        model = ImportBatch
        fields = ["id", "name", "state", "total", "stored", "error", "created_at"]


class ImportDetailSerializer(ImportSerializer):
    options = serializers.DictField()
    summary = serializers.SerializerMethodField(help_text="How the file was read. `problems` must be settled first.")

    class Meta(ImportSerializer.Meta):
        fields = [*ImportSerializer.Meta.fields, "options", "summary"]

    @extend_schema_field(Summary)  # type: ignore[arg-type]
    def get_summary(self, batch: ImportBatch) -> dict[str, Any]:
        return Summary.model_validate(batch.summary).model_dump(mode="json")


class ImportView(TeamView):
    def batch(self, *states: str) -> ImportBatch:
        batch = get_object_or_404(self.study.imports, pk=self.kwargs["id"])
        if states and batch.state not in states:
            raise Conflict("wrong_state", f"This import is '{batch.state}', and that needs it to be '{states[0]}'.")
        return batch

    def log(self, verb: str, batch: ImportBatch) -> None:
        AuditEntry.record(self.study, self.actor, f"{verb} {quoted(batch.name)}.")

    def accepted(self, batch: ImportBatch) -> Answer:
        location = self.address("import", self.study.slug, batch.pk)
        return Answer(ImportDetailSerializer(batch).data, 202, headers={"Location": location})


@extend_schema(tags=["Imports"])
class Imports(ImportView):
    serializer_class = ImportSerializer
    pagination_class = NewestFirst
    parser_classes = [Upload]
    takes_body = True
    costly = ("POST",)

    @extend_schema(operation_id="list_imports", summary="List the imports", responses=ImportSerializer(many=True))
    def get(self, request: Request, slug: str) -> Answer:
        return self.page_of(self.study.imports.defer("summary", "options", "extended", "row_digests"))

    @extend_schema(
        operation_id="upload_import",
        summary="Upload a file of responses",
        request=UploadSerializer,
        responses={202: ImportDetailSerializer},
    )
    def post(self, request: Request, slug: str) -> Answer:
        """Poll `Location` until the state is `ready` (check the summary, then confirm), `done` or `failed`."""
        study, asked = self.study, UploadSerializer.read(request.data)
        if "mapping" in asked and "options" in asked:
            raise Invalid({"mapping": "Give this or options, not both."})
        if "mapping" in asked:
            options = batches.saved_options(study, asked["mapping"])
        else:
            options = Options.parse(read_json(asked.get("options", "{}")))
        batch = batches.upload(study, asked["file"], self.actor, options, confirmed=asked["confirm"])
        self.log("Uploaded", batch)
        return self.accepted(batch)


@extend_schema(tags=["Imports"])
class OneImport(ImportView):
    serializer_class = ImportDetailSerializer

    @extend_schema(operation_id="read_import", summary="See how a file was read, and how far its import is")
    def get(self, request: Request, slug: str, id: int) -> Answer:
        return Answer(ImportDetailSerializer(self.batch()).data)

    @extend_schema(operation_id="discard_import", summary="Discard a file that has not been imported")
    def delete(self, request: Request, slug: str, id: int) -> Answer:
        batches.discard(batch := self.batch())
        self.log("Discarded", batch)
        return Answer(status=204)


@extend_schema(tags=["Imports"], responses={202: ImportDetailSerializer})
class Correction(ImportView):
    takes_body = True
    costly = ("PUT",)

    @extend_schema(operation_id="correct_import", summary="Read the file again with other options", request=Options)
    def put(self, request: Request, slug: str, id: int) -> Answer:
        batches.correct(batch := self.batch(State.READY), Options.parse(request.data))
        self.log("Changed how to read", batch)
        return self.accepted(batch)


@extend_schema(tags=["Imports"], request=None, responses={202: ImportDetailSerializer})
class Confirmation(ImportView):
    @extend_schema(operation_id="confirm_import", summary="Import the file as it was read")
    def post(self, request: Request, slug: str, id: int) -> Answer:
        batch = self.batch(State.READY, State.QUEUED, State.STORING, State.DONE)
        if batch.state == State.READY:
            batches.confirm(batch)
            self.log("Confirmed the import of", batch)
        return self.accepted(batch)


@extend_schema(tags=["Imports"], request=None, responses={202: ImportDetailSerializer})
class Undoing(ImportView):
    @extend_schema(operation_id="undo_import", summary="Remove the responses that an import added")
    def post(self, request: Request, slug: str, id: int) -> Answer:
        batches.undo(batch := self.batch(State.DONE, State.UNDOING, State.UNDONE), self.actor)
        return self.accepted(batch)
