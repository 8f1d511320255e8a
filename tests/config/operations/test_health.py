from types import SimpleNamespace

import pytest
from django.core.management import call_command
from django.db import DatabaseError, connection

from config.operations import health
from surveys.refusal import Refusal


def test_a_database_that_reads_but_cannot_store_is_not_healthy(transactional_db, client):
    switch = "PRAGMA query_only = {}" if connection.vendor == "sqlite" else "SET default_transaction_read_only = {}"
    assert client.get("/healthz").status_code == 200
    connection.cursor().execute(switch.format("on"))
    try:
        assert client.get("/healthz").status_code == 503
        with pytest.raises(DatabaseError, match=r"read-?only"):
            call_command("status")
    finally:
        connection.cursor().execute(switch.format("off"))
    assert client.get("/healthz").status_code == 200


def test_status_blames_a_full_disk_and_not_a_worker(db, client, monkeypatch):
    monkeypatch.setattr(health, "disk_usage", lambda _: SimpleNamespace(free=4096))
    with pytest.raises(Refusal, match="is full"):
        call_command("status")
    assert client.get("/healthz").status_code == (503 if connection.vendor == "sqlite" else 200)


def test_status_tells_of_a_proxy_that_does_not_say_who_called(study, client, settings, capsys):
    def status():
        with pytest.raises(Refusal, match="no worker"):
            call_command("status")
        return capsys.readouterr().out

    settings.ALLAUTH_TRUSTED_PROXY_COUNT = 1
    client.get("/healthz")
    client.get(f"/s/{study.slug}/", headers={"X-Forwarded-For": "192.0.2.1"})
    assert status() == ""
    client.get(f"/s/{study.slug}/")
    assert "X-Forwarded-For" in status()
