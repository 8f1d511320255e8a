from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psycopg
import pytest
from django.db import IntegrityError, OperationalError, close_old_connections, connection, transaction

from surveys.models import Team, prepared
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


_NAMED = prepared.Query(lambda: Team.objects.filter(name="?").values_list("name"))


def test_a_prepared_statement_belongs_to_the_transaction_around_it(postgresql):
    name = "100% 'Zoë' $1 %s"
    with suppress(ZeroDivisionError), transaction.atomic():
        prepared.insert(Team(name=name))
        assert _NAMED.rows(name) == [[name]]
        raise ZeroDivisionError
    assert _NAMED.rows(name) == []
    with transaction.atomic():
        prepared.insert(Team(name=name))
    connection.close()
    assert Team.objects.get().name == name


def test_a_prepared_statement_fails_as_the_orm_would(postgresql):
    team = Team.objects.create(name="One")
    with pytest.raises(IntegrityError), transaction.atomic():
        prepared.insert(Team(name=None))
    assert _NAMED.rows("One") == [["One"]]
    with psycopg.connect(**connection.get_connection_params()) as other:
        other.execute("SELECT pg_terminate_backend(%s, 5000)", [connection.connection.info.backend_pid])
    for _ in range(2):  # The server's last words, and then its silence. Participants get the retry page for both.
        with pytest.raises(OperationalError):
            prepared.update(team, ("name",))
    close_old_connections()
    assert _NAMED.rows("One") == [["One"]]
