"""Long writes, done so that participants can write in between."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import connection, transaction
from django.db.models import QuerySet

ROWS = 500


@contextmanager
def short_transaction() -> Iterator[None]:
    """One of many short transactions in a row."""
    began = time.monotonic()
    with transaction.atomic():
        yield
    # SQLite has no queue for its write lock. Without a pause, whoever waits for it might never get it.
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        time.sleep(min(time.monotonic() - began, 0.1))


def are_few(rows: QuerySet[Any]) -> bool:
    """Whether one short transaction takes them all, so that a web request need not leave them to a job."""
    return not rows[ROWS:].exists()


def batches(rows: QuerySet[Any], report: Callable[[int], None] = lambda _: None) -> Iterator[QuerySet[Any]]:
    """The rows that there are now, as many at a time as one short transaction takes. `report` gets the percent done."""
    ids = list(rows.order_by("pk").values_list("pk", flat=True))
    for start in range(0, len(ids), ROWS):
        report(100 * start // len(ids))
        yield rows.model.objects.filter(pk__in=ids[start : start + ROWS])


def locked(rows: QuerySet[Any]) -> QuerySet[Any]:
    """The same rows, locked in order of id. A plain update locks them in any order, and so can deadlock."""
    return rows.model.objects.filter(pk__in=list(rows.order_by("pk").select_for_update().values_list("pk", flat=True)))
