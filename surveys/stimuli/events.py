"""Storing what a participant does in a task."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import Count, Q
from django.utils import timezone

from surveys.definitions.steps import Stimulus
from surveys.models import Response, Status
from surveys.models.interaction import Event
from surveys.refusal import Refusal

PER_MINUTE = 600
PER_RESPONSE = 10_000


class TaskOver(Refusal):
    def __init__(self) -> None:
        super().__init__("This task is over. Go back to the study to continue.")


class TooMany(Refusal):
    pass


@dataclass(frozen=True)
class Report:
    type: str
    detail: str = ""
    key: str = ""


def storable(text: str) -> str:
    """The text without NUL, which PostgreSQL refuses, and with plain line breaks."""
    return text.replace("\0", "").replace("\r\n", "\n").strip()


def at_task(response_id: int, *, search: bool, lock: bool = False) -> tuple[Response, Stimulus]:
    """The response and its stimulus, while the participant is at a search task, or else at a tracked link."""
    responses = Response.available().select_for_update(of=["self"]) if lock else Response.available()
    response = responses.filter(pk=response_id, status=Status.STARTED).exclude(page="").first()
    stimulus = response and response.route[response.page].show
    if response and stimulus and stimulus.is_task and search == bool(stimulus.search_interface):
        return response, stimulus
    raise TaskOver


@transaction.atomic
def record(response_id: int, reports: Sequence[Report], topic: str = "") -> None:
    """Store all of the reports or none. A repeated key is passed over, and a later answer replaces an earlier one.

    The search task gives its topic; a live system has none.
    """
    # The lock orders this with withdrawal, so no event outlives it.
    response, _ = at_task(response_id, search=bool(topic), lock=True)
    now = timezone.now()
    stored = response.events.aggregate(all=Count("pk"), recent=Count("pk", Q(at__gt=now - timedelta(minutes=1))))
    fresh = _fresh(response, [report for report in reports if report.type != Event.Type.DONE])
    if fresh and stored["all"] + len(fresh) > PER_RESPONSE:
        raise TooMany(f"A participant can have at most {PER_RESPONSE:,} events. Finish the task to go on.")
    if fresh and stored["recent"] + len(fresh) > PER_MINUTE:
        raise TooMany(f"A participant can have at most {PER_MINUTE} events a minute. Wait, then try again.")
    if reports and not stored["all"]:
        response.events.create(type=Event.Type.START, detail=topic, at=response.page_started_at or now)
    Event.objects.bulk_create(Event(response=response, at=now, **vars(report)) for report in fresh)
    if answers := [report.detail for report in reports if report.type == Event.Type.DONE]:
        event, _ = response.events.get_or_create(type=Event.Type.DONE, defaults={"detail": answers[-1], "at": now})
        if event.detail != answers[-1]:
            response.events.filter(pk=event.pk).update(detail=answers[-1], at=now)


def _fresh(response: Response, reports: list[Report]) -> list[Report]:
    seen = set(response.events.filter(key__in={report.key for report in reports} - {""}).values_list("key", flat=True))
    fresh = []
    for report in reports:
        if not report.key or report.key not in seen:
            fresh.append(report)
            seen.add(report.key)
    return fresh
