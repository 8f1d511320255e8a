from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse


def healthz(request: HttpRequest) -> HttpResponse:
    """Ready means that answers can be stored, which needs the database and nothing else."""
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return HttpResponse("The database is unreachable.\n", content_type="text/plain", status=503)
    return HttpResponse("ok\n", content_type="text/plain")
