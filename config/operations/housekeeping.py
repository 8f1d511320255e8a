"""Deleting what Django keeps until it is told."""

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.utils import timezone

from surveys import jobs


@jobs.kind("expired sessions", every=3600)
def forget_expired() -> None:
    """Delete expired sessions, and expired rate-limit counts, whose keys hold network addresses."""
    call_command("clearsessions")
    table = connection.ops.quote_name(str(settings.CACHES["default"]["LOCATION"]))
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {table} WHERE expires < %s", [timezone.now()])
