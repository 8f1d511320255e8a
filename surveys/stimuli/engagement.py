"""What each participant did in their task, for the exports and the report's table of engagement."""

from typing import NamedTuple

from django.db.models import Count, Max, Min, Q

from surveys.models import Study
from surveys.models.interaction import Event
from surveys.studies import revisions


class Task(NamedTuple):
    """What one person did in their task. The fields are the export's columns."""

    task_topic: str
    task_answer: str
    task_seconds: float
    """From reaching the task's page to the last event."""
    task_queries: int
    task_views: int
    """Different documents. A view that names no document counts as a new one."""


def has_task(study: Study) -> bool:
    """Whether any revision could have events. It reads no responses."""
    return any(stimulus.is_task for flow in revisions.flows(study) for stimulus in flow.stimuli)


def by_response(study: Study, response_ids: list[int] | None = None) -> dict[int, Task]:
    """By response id, for the responses that have events: all of the study's, or those named. One query."""
    if not has_task(study):
        return {}
    events = Event.objects.filter(response__study=study)
    if response_ids is not None:
        events = events.filter(response_id__in=response_ids)
    viewed = Q(type=Event.Type.VIEW)
    rows = events.values_list("response_id").annotate(
        # A response has at most one start and one end.
        topic=Max("detail", filter=Q(type=Event.Type.START), default=""),
        answer=Max("detail", filter=Q(type=Event.Type.DONE), default=""),
        first=Min("at"),
        last=Max("at"),
        queries=Count("pk", filter=Q(type=Event.Type.QUERY)),
        views=Count("detail", distinct=True, filter=viewed & ~Q(detail="")) + Count("pk", filter=viewed & Q(detail="")),
    )
    return {
        pk: Task(topic, answer, round((last - first).total_seconds(), 1), queries, views)
        for pk, topic, answer, first, last, queries, views in rows.iterator()
    }
