"""What the workers stored: the latest scores, and the runs."""

from typing import Any

from django.db import transaction
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response as Answer

from analysis.dataset.designs import has_results
from analysis.exports.delivery import RUN_FILES
from analysis.models.results import Run, Snapshot
from analysis.runs import changes, runs
from surveys import jobs
from surveys.api.paging import NewestFirst
from surveys.api.refusals import Conflict
from surveys.api.views.base import TeamView
from surveys.models import AuditEntry, Role


class SnapshotSerializer(serializers.Serializer):
    created_at = serializers.DateTimeField()
    people = serializers.IntegerField(help_text="How many count in the main score.")
    fingerprint = serializers.CharField(help_text="Of the responses analysed.")


class ResultsSerializer(SnapshotSerializer):
    current = serializers.SerializerMethodField(help_text="Whether every change to the study has been taken in.")
    results = serializers.DictField(help_text="As `export_study` writes them to a .json file.")

    def get_current(self, snapshot: Snapshot) -> bool:
        return runs.is_current(snapshot)


class RunSerializer(SnapshotSerializer):
    number = serializers.IntegerField()
    pinned = serializers.BooleanField(help_text="A pinned run is never pruned.")


class RunDetailSerializer(RunSerializer, ResultsSerializer):
    data_changed = serializers.SerializerMethodField(help_text="Whether the responses have changed since.")
    seed = serializers.IntegerField()
    settings = serializers.DictField()
    libraries = serializers.DictField(child=serializers.CharField())
    files = serializers.SerializerMethodField(help_text="The names of its reports and charts.")

    def get_data_changed(self, run: Run) -> bool:
        return runs.data_changed(run)

    def get_files(self, run: Run) -> list[str]:
        return [*RUN_FILES, *(f"{key}.{extension}" for key in run.document.charts for extension in ("svg", "png"))]


class AnalysisSerializer(serializers.Serializer):
    latest_run = serializers.IntegerField(allow_null=True, help_text="Its number.")
    current = serializers.BooleanField(help_text="Whether that run has taken in every change.")
    running = serializers.BooleanField()
    step = serializers.CharField()
    percent = serializers.IntegerField()
    failure = serializers.CharField(help_text="Why the last attempt failed, or empty.")


class ResultsView(TeamView):
    def check_scored(self) -> None:
        if not has_results(self.study):
            raise Conflict("not_scored", "This study asks no scale that is scored, so it has no results.")

    def analysis(self) -> Any:
        job = jobs.state_of(changes.VALIDATION, self.study)
        run: Any = runs.stored(self.study, Role.RESEARCHER, validated=True, lazily=True)
        state = {"latest_run": run and run.number, "current": bool(run and runs.is_current(run))}
        doing = {"step": job.step, "percent": job.percent} if job.running else {"step": "", "percent": 0}
        return AnalysisSerializer(state | doing | {"running": job.running, "failure": job.failure}).data

    def run(self) -> Run:
        return get_object_or_404(Run, study=self.study, number=self.kwargs["number"])


@extend_schema(tags=["Results"])
class Results(ResultsView):
    @extend_schema(operation_id="read_results", summary="Read the latest scores", responses=ResultsSerializer)
    def get(self, request: Request, slug: str) -> Answer:
        """The dashboard's figures, which follow a response within seconds. Validation is in the runs."""
        if not (summary := runs.stored(self.study, Role.RESEARCHER, lazily=True)):
            self.check_scored()
            raise Conflict("not_ready", "No worker has scored this study yet. Try again in a few seconds.")
        return Answer(ResultsSerializer(summary).data)


@extend_schema(tags=["Results"])
class Runs(ResultsView):
    serializer_class = RunSerializer
    pagination_class = NewestFirst

    @extend_schema(operation_id="list_runs", summary="List the runs, newest first", responses=RunSerializer(many=True))
    def get(self, request: Request, slug: str) -> Answer:
        return self.page_of(Run.objects.filter(study=self.study).only(*RunSerializer().fields))

    @extend_schema(
        operation_id="request_run", summary="Ask for a run now", request=None, responses={202: AnalysisSerializer}
    )
    def post(self, request: Request, slug: str) -> Answer:
        """Poll `Location` until `current` is true. If no figure has changed, the latest run stands."""
        self.check_scored()
        with transaction.atomic():
            runs.request_run(self.study)
            AuditEntry.record(self.study, self.actor, "Asked for a run.")
        return Answer(self.analysis(), 202, headers={"Location": self.address("analysis", slug)})


@extend_schema(tags=["Results"])
class Analysis(ResultsView):
    @extend_schema(operation_id="read_analysis", summary="See how far the next run is", responses=AnalysisSerializer)
    def get(self, request: Request, slug: str) -> Answer:
        return Answer(self.analysis())


@extend_schema(tags=["Results"])
class OneRun(ResultsView):
    @extend_schema(operation_id="read_run", summary="Read a run: scores and validation", responses=RunDetailSerializer)
    def get(self, request: Request, slug: str, number: int) -> Answer:
        return Answer(RunDetailSerializer(self.run()).data)


@extend_schema(tags=["Results"])
class Pin(ResultsView):
    @extend_schema(operation_id="pin_run", summary="Pin a run, to keep it", request=None, responses=RunSerializer)
    def post(self, request: Request, slug: str, number: int) -> Answer:
        return self._set(pinned=True)

    @extend_schema(operation_id="unpin_run", summary="Unpin a run", responses={200: RunSerializer})
    def delete(self, request: Request, slug: str, number: int) -> Answer:
        return self._set(pinned=False)

    def _set(self, *, pinned: bool) -> Answer:
        runs.pin(run := self.run(), pinned, self.actor)
        return Answer(RunSerializer(run).data)
