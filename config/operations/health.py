"""Whether answers can be stored."""

from shutil import disk_usage

from django.conf import settings
from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

_FULL_BELOW_BYTES = 1_000_000


def disk_is_full() -> bool:
    return disk_usage(settings.DATA_DIR).free < _FULL_BELOW_BYTES


def try_a_write() -> None:
    """Raises `DatabaseError` if nothing can be stored. A database that is full or read-only still answers a read."""
    table = connection.ops.quote_name(str(settings.CACHES["default"]["LOCATION"]))
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {table} (cache_key, value, expires) VALUES ('health', '', %s) "
            "ON CONFLICT (cache_key) DO UPDATE SET expires = excluded.expires",
            [timezone.now()],
        )


def healthz(request: HttpRequest) -> HttpResponse:
    """Answer 200 while answers can be stored, which needs the database and nothing else."""
    if connection.vendor == "sqlite" and disk_is_full():
        return HttpResponse("The disk is full.\n", content_type="text/plain", status=503)
    try:
        try_a_write()
    except DatabaseError:
        return HttpResponse("The database is unreachable, full or read-only.\n", content_type="text/plain", status=503)
    return HttpResponse("ok\n", content_type="text/plain")
