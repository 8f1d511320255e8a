"""Reading uploaded collections."""

from datetime import timedelta

from celery import shared_task
from django.db.models import F, Q
from django.utils import timezone

from surveys.models.interaction import Collection
from surveys.refusal import Refusal

HOLD = timedelta(minutes=10)
MAX_ATTEMPTS = 3


@shared_task(every=2, queue="heavy")
def read_collections() -> None:
    free = Q(held_until=None) | Q(held_until__lt=timezone.now())
    waiting = Collection.objects.filter(free, state=Collection.State.READING)
    for collection in waiting.order_by("pk"):
        if waiting.filter(pk=collection.pk).update(held_until=timezone.now() + HOLD, attempts=F("attempts") + 1):
            _read(collection)


def _read(collection: Collection) -> None:
    from surveys.stimuli.reading import fill  # Loads pandas, and web processes import this module.

    try:
        if collection.attempts >= MAX_ATTEMPTS:
            raise Refusal("Reading kept stopping, perhaps for lack of memory. Upload fewer documents.")
        fill(collection)
        collection.state = Collection.State.READY
    except Refusal as refusal:
        collection.state, collection.problem = Collection.State.FAILED, str(refusal)
    collection.save(update_fields=["state", "problem", "size", "topics"])
    for part in ("documents", "topics"):
        (collection.folder / part).unlink(missing_ok=True)
