"""Studies of any size, and waiting for the workers. Import this after `Rig.install`."""

import random
from functools import partial

from django.db import connection
from django.utils import timezone

from analysis.models import Score
from benchmarks.rig.servers import wait_until
from surveys.models import Job, PendingWork, Response, Status, Study
from tests.factories import TWO_CONDITIONS, add_responses

_WORDS = ("Erklärung", "объяснение", "说明", "the", "price", "why", "slow", *(f"word{number}" for number in range(200)))


def populate(study: Study, size: int, *, comments: bool = False, **fields: object) -> None:
    """Simulated answers to every item, half in each condition, with `fields` set on every response."""
    own_answers = partial(_comment, random.Random(0)) if comments else dict
    for start in range(0, size, 5000):
        count = min(5000, size - start)
        for half, (condition, level) in enumerate(zip(TWO_CONDITIONS, (0.6, 0.45), strict=True)):
            number, name = (count + half) // 2, condition["name"]
            add_responses(study, number, condition=name, level=level, seed=start + half, own_answers=own_answers)
    if fields:
        study.responses.update(**fields)
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")


def _comment(chance: random.Random) -> dict[str, str]:
    return {"comment": " ".join(chance.choices(_WORDS, k=chance.randint(5, 40)))}


def unscored(study: Study) -> int:
    complete = Response.objects.filter(study=study, status=Status.COMPLETE)
    return complete.count() - Score.objects.filter(study=study).count()


def wait_for_scores(study: Study, seconds: float = 240) -> None:
    wait_until(lambda: not PendingWork.objects.exists() and not unscored(study), "scores", seconds)


def wait_for_analysis() -> None:
    """Until the workers have nothing left to do, validation included."""
    due = Job.objects.filter(kind__in=["scoring", "summary", "validation"], due_at__isnull=False)

    def is_done() -> bool:
        pending = PendingWork.objects.exists()
        for job in due.all():  # Rather than wait for quiet. One by one, since a worker may hold one and want the next.
            due.filter(pk=job.pk).update(due_at=timezone.now())
        return not pending and not due.exists()

    wait_until(is_done, "the workers", 300)
