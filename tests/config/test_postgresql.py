from concurrent.futures import ThreadPoolExecutor

import psycopg
from django.db import close_old_connections, connection

from surveys.models import Team
from tests.factories import add_responses
from tests.visitor import complete
from tests.worker import do_jobs


def test_the_first_query_succeeds_after_the_server_drops_every_connection(postgresql):
    def linger(_):
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_backend_pid(), pg_sleep(0.2)")
            pid = cursor.fetchone()[0]
        connection.close()
        return pid

    connection.close()
    with ThreadPoolExecutor(3) as threads:
        pooled = set(threads.map(linger, range(3)))
    with psycopg.connect(**connection.get_connection_params()) as other:
        for pid in pooled:
            other.execute("SELECT pg_terminate_backend(%s, 5000)", [pid])
    assert Team.objects.count() == 0


def test_a_web_thread_keeps_its_connection_until_the_server_drops_it(postgresql, monkeypatch):
    def next_request():
        close_old_connections()
        with connection.cursor() as cursor:
            return cursor.execute("SELECT pg_backend_pid()").fetchone()[0]

    monkeypatch.setattr(connection, "keeps_connection", True)
    pid = next_request()
    close_old_connections()
    assert connection.connection and next_request() == pid
    with psycopg.connect(**connection.get_connection_params()) as other:
        other.execute("SELECT pg_terminate_backend(%s, 5000)", [pid])
    assert next_request() != pid


def test_scoring_tells_the_planner_that_a_table_has_grown(postgresql, study):
    add_responses(study, 300)
    do_jobs("scoring")
    with connection.cursor() as cursor:
        cursor.execute("SELECT reltuples FROM pg_class WHERE relname = 'surveys_response'")
        assert cursor.fetchone() == (300,)


def test_a_participants_request_leaves_no_setting_on_its_connection(postgresql, study):
    """Behind PgBouncer, another client would inherit it."""
    connection.close()
    complete(study)
    with connection.cursor() as cursor:
        cursor.execute("SELECT name FROM pg_settings WHERE source = 'session' AND name <> 'TimeZone'")
        assert cursor.fetchall() == []
