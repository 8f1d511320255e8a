"""What the workers computed, and what they have yet to do."""

import json
from functools import cached_property
from typing import Any

from django.db import models
from django.dispatch import receiver
from django.utils import timezone
from django.utils.text import Truncator

from analysis.models.reports import StoredReport
from analysis.psychometrics.results.scores import Gains, ScoreSummary, Weak
from analysis.reports.document import OF_PEOPLE, Record
from surveys import columns
from surveys.definitions.settings import Analysis
from surveys.models import Response, Study
from surveys.models.studies import StudyPart
from surveys.signals import erased

__all__ = ["Run", "Score", "ScoringState", "Snapshot", "Summary", "VersionScores"]


class Score(StudyPart):
    """One response's scores on one instrument. Excluded and pilot responses have them too."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="scores")
    response = models.ForeignKey(Response, models.CASCADE, related_name="scores", db_index=False)
    instrument = models.CharField(max_length=100)
    person = models.FloatField()
    """The person's own score: XEQ's stakeholder score."""
    system = models.FloatField()
    """The score whose mean is the system score, by the study's weights."""
    factors = models.JSONField(default=dict)
    formulas = models.CharField(max_length=16)
    """A digest of the study's formulas, which tells a current score from one that must be rewritten."""

    class Meta:
        constraints = [models.UniqueConstraint(fields=["response", "instrument"], name="one_score_per_instrument")]

    def __str__(self) -> str:
        return f"{self.instrument} score of response {self.response_id}"


class ScoringState(StudyPart):
    """How far scoring has got with a study. Whoever writes its scores or results locks this row."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="+")
    changes = models.PositiveBigIntegerField(default=0)
    """How many changes the study has had."""
    swept_to = models.BigIntegerField(null=True)
    """During a pass over the whole study, the last response that it has reached."""

    def __str__(self) -> str:
        return f"Scoring of study {self.study_id}"


class VersionScores(Record):
    """The people of one study who rated one system version on one instrument, scored without the team's weights."""

    version_id: int
    instrument: str
    scores: ScoreSummary
    groups: dict[str, ScoreSummary] = {}
    """By stakeholder group."""
    gains: dict[int, dict[str, Gains]] = {}
    """Over each other version that these people rated, by its id: for "" everyone, then by stakeholder group."""
    weak: Weak = Weak()
    overlaps: dict[int, dict[str, Gains]] = {}
    """Like `gains`, where only some of these people rated an earlier version too. It is never published."""


class Snapshot(StoredReport):
    """A study's results at one moment. Its source holds aggregates only."""

    study: Any
    study_id: int
    changes = models.PositiveBigIntegerField(default=0)
    """`ScoringState.changes` when the responses were read."""
    fingerprint = models.CharField(max_length=64)
    """Of the responses analysed."""
    people = models.PositiveIntegerField(default=0)
    """How many count in the main score."""
    figures = models.JSONField(default=list)
    """For the home page: `Document.leading_figures`."""
    versions_data = models.TextField(default="[]")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True

    @cached_property
    def versions(self) -> list[VersionScores]:
        return [VersionScores.model_validate(entry) for entry in json.loads(self.versions_data)]

    @property
    def results(self) -> dict[str, Any]:
        """The study's results as JSON."""
        data = json.loads(self.source_data)
        for scores in (scale["results"]["scores"] for scale in data["scales"]):
            # Polarity is what is compared, but people look scores up by the names that they gave.
            if scores.get("group_column") == columns.POLARITY and columns.CONDITION in scores["breakdowns"]:
                scores |= {"group_column": columns.CONDITION, "groups": scores["breakdowns"][columns.CONDITION]}
        return {
            "instruments": {scale["instrument"]["name"]: scale["results"] for scale in data["scales"]},
            **(data.get("experiment") or {}),
            "simulated": data["cover"]["simulated"],
            "flow": data["flow"],
            "run": data["run"],
        }


class Summary(Snapshot):
    """The latest scores, without validation: what the dashboard shows a researcher.

    Its document alone has charts of each person. They go as soon as anyone's answers are erased.
    """

    study = models.OneToOneField(Study, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"Summary of study {self.study_id}"


@receiver(erased)
def _erase_charts_of_people(study: Study, **_: Any) -> None:
    """The next summary draws them again."""
    summaries = Summary.objects.filter(study=study, document_data__contains=f"-{OF_PEOPLE}-")
    if summary := summaries.only("document_data").first():
        summaries.update(document_data=summary.document.without_people().model_dump_json())


class Run(Snapshot):
    """A finished analysis: scores, validation and the whole report. For researchers only."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="runs", db_index=False)
    number = models.PositiveIntegerField()
    settings = models.JSONField(default=dict)
    """The study's `Analysis` settings."""
    seed = models.PositiveBigIntegerField()
    libraries = models.JSONField(default=dict)
    withdrawn = models.PositiveIntegerField(default=0)
    pinned = models.BooleanField(default=False)
    last_response = models.BigIntegerField(null=True)
    """The highest id among the responses analysed. A run that is older than this field has none."""

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="one_run_per_number")]

    def __str__(self) -> str:
        return f"Run {self.number}"

    @property
    def settings_in_words(self) -> list[str]:
        """Those that differ from the defaults. Which questions hold comments changes no figure, and is left out."""
        fields = Analysis.model_fields
        own = {name: self.settings[name] for name in fields if name in self.settings and name != "comments"}
        return [f"{fields[name].title}{_setting(name, value)}" for name, value in own.items()] or ["The defaults"]


def _setting(name: str, value: Any) -> str:
    if value is True:
        return ""
    if isinstance(value, dict):
        return ": " + ", ".join(f"{key} {number:g}" for key, number in value.items())
    if isinstance(value, list):
        return ": " + (" minus " if name == "contrast" and len(value) == 2 else ", ").join(value)
    return ": " + Truncator(str(value).replace("_", " ") if name == "compare" else value).chars(80)
