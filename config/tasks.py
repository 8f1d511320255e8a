from celery import shared_task
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.utils import timezone

from surveys.jobs import running, scheduling


@shared_task(every=1, queue="heavy")
def do_jobs() -> None:
    scheduling.Timetable().add_due_jobs()
    for lease in running.in_turn():
        running.run(lease)


@shared_task(every=3600, queue="heavy")
def forget_expired() -> None:
    """Old sessions, and rate-limit counts, whose keys hold network addresses. Django keeps both until told."""
    call_command("clearsessions")
    table = connection.ops.quote_name(str(settings.CACHES["default"]["LOCATION"]))
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {table} WHERE expires < %s", [timezone.now()])
