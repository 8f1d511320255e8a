"""The export's own columns: who answered, in what condition, when, and whether the response counts."""

from collections import namedtuple
from collections.abc import Callable, Mapping
from operator import attrgetter
from typing import Any

from django.db.models import TextField
from django.db.models.functions import Cast
from pydantic_core import from_json

from analysis.exports.answers import plain
from analysis.exports.variables import SEPARATOR, Variable
from surveys import columns
from surveys.fieldwork.careless import REASONS
from surveys.models import Response, Revision, Status, Study
from surveys.stimuli import engagement

_PLAIN = (
    *("pk", "participant_id", "participant__label", "wave", "condition_id", "status", "included", "domain", "group_id"),
    *("seconds", "exclusion", "override", "kind", "source", "revision_id", "language"),
    *("consented_at", "started_at", "finished_at"),
)
_JSON = ("answers", "flags", "shown", "page_seconds")
_PLATFORM = ("participant__platform_id", "submission_id", "pay_status")
_FIELDS = [*_JSON, "task", *_PLAIN, *_PLATFORM]
_Stored = namedtuple("_Stored", _FIELDS, defaults=[None] * len(_PLATFORM))  # type: ignore[misc]


def read(study: Study, ids: list[int], platform_ids: bool) -> dict[int, Any]:
    """By id, what the variables read, for the responses that have not been withdrawn since they were listed."""
    responses = Response.objects.filter(pk__in=ids).exclude(status=Status.WITHDRAWN)
    texts = [Cast(name, TextField()) for name in _JSON]
    rows = list(responses.values_list(*texts, *_PLAIN, *(_PLATFORM if platform_ids else ())))
    # One call for the whole batch parses several times faster than one for each cell.
    size, tasks = len(_JSON), engagement.by_response(study, ids)
    parsed = from_json("[" + ",".join([f"[{','.join(row[:size])}]" for row in rows]) + "]")
    cells = {row[size]: (*own, tasks.get(row[size]), *row[size:]) for own, row in zip(parsed, rows, strict=True)}
    return {pk: _Stored(*each) for pk, each in cells.items()}


def leading(study: Study) -> list[Variable]:
    conditions = _by("condition_id", dict(study.conditions.values_list("pk", "name")))
    statuses = ", ".join(status for status in Status.values if status != Status.WITHDRAWN)
    included = "true for a response that is complete and not excluded, else false. Results use the first wave of those."
    return [
        Variable(columns.PARTICIPANT, "Participant", attrgetter("participant__label"), note="The same in every wave."),
        Variable(columns.WAVE, "Wave", attrgetter("wave"), "integer", note="1, then 2 and up for retests."),
        Variable(columns.CONDITION, "Condition", conditions),
        Variable(columns.STATUS, "How far the response got", attrgetter("status"), note=f"One of {statuses}."),
        Variable(columns.INCLUDED, "Counts in the analysis", _included, note=included),
    ]


def design(study: Study) -> list[Variable]:
    conditions = list(study.conditions.select_related("system_version__system"))
    domains = {condition.pk: condition.domain for condition in conditions}
    polarities = {condition.pk: condition.polarity for condition in conditions}
    versions: dict[Any, Any] = {
        condition.pk: condition.system_version or study.system_version for condition in conditions
    }
    named = {pk: str(version) for pk, version in {**versions, None: study.system_version}.items() if version}
    return [
        Variable(columns.GROUP, "Stakeholder group", _by("group_id", dict(study.groups.values_list("pk", "name")))),
        Variable(columns.POLARITY, "The condition's polarity", _by("condition_id", polarities)),
        Variable(columns.DOMAIN, "Application domain", lambda row: row.domain or domains.get(row.condition_id)),
        Variable("system_version", "The system and version rated", _by("condition_id", named)),
    ]


def task() -> list[Variable]:
    def column(name: str, label: str, kind: Any, publishable: bool = True) -> Variable:
        return Variable(name, label, lambda row: getattr(row.task, name, None), kind, publishable=publishable)

    return [
        column("task_topic", "The task's topic", "text"),
        column("task_answer", "The answer given to the task", "text", publishable=False),
        column("task_seconds", "Seconds on the task", "number", publishable=False),
        column("task_queries", "Queries made", "integer"),
        column("task_views", "Different documents viewed", "integer"),
    ]


def screening() -> list[Variable]:
    reasons = "; ".join(f"{rule}: {reason.lower()}" for rule, reason in REASONS.items())
    return [
        Variable("exclusion", "Why the response is excluded", attrgetter("exclusion"), note=f"{reasons}."),
        Variable("flags", "Signs of careless answering", _flags, note="Named as under exclusion."),
        Variable("override", "The researcher's own decision", attrgetter("override"), note="include or exclude."),
    ]


def collection(revisions: list[Revision]) -> list[Variable]:
    numbers = _by("revision_id", {revision.pk: revision.number for revision in revisions})
    times = {"consented_at": "Consent given", "started_at": "Started", "finished_at": "Finished"}
    return [
        Variable("response_kind", "Kind of response", attrgetter("kind"), note="real, pilot or simulated."),
        Variable("response_source", "How the response arrived", attrgetter("source"), note="page, api or import."),
        Variable("revision", "The revision of the study that was answered", numbers, "integer"),
        Variable("page_language", "The language of the pages", attrgetter("language")),
        Variable("item_order", "Items in the order shown", _order),
        Variable(columns.SECONDS, "Seconds taken", _seconds, "number", publishable=False),
        Variable("page_seconds", "Seconds on each page", _page_seconds, publishable=False),
        *(
            Variable(name, f"{label} (UTC)", attrgetter(name), "time", publishable=False)
            for name, label in times.items()
        ),
    ]


def platform() -> list[Variable]:
    names = {"platform_id": "The person's id on the platform", "submission_id": "The platform's submission id"}
    labelled = {**names, "pay_status": "Pay status"}.items()
    return [
        Variable(name, label, attrgetter(stored), publishable=False)
        for (name, label), stored in zip(labelled, _PLATFORM, strict=True)
    ]


def _by(key: str, values: Mapping[Any, Any]) -> Callable[[Any], Any]:
    return lambda row: values.get(getattr(row, key))


def _included(row: Any) -> str:
    return "true" if row.included else "false"


def _flags(row: Any) -> str:
    return SEPARATOR.join(rule for rule in REASONS if rule in row.flags) if row.flags else ""


def _seconds(row: Any) -> float | None:
    return None if row.seconds is None else plain(round(row.seconds, 3))


def _order(row: Any) -> str:
    # A page's name ends in its number, and PostgreSQL does not keep the order of keys.
    pages = sorted(row.shown, key=lambda page: (len(page), page))
    return SEPARATOR.join([key for page in pages for key in row.shown[page]])


def _page_seconds(row: Any) -> str:
    return SEPARATOR.join([f"{page}: {seconds:.1f}" for page, seconds in sorted(row.page_seconds.items())])
