import os
from contextlib import suppress

import pytest
from celery import Celery
from django.conf import settings
from kombu.simple import Empty

from config.broker import QUEUES
from surveys.jobs.kinds import KINDS


def drain(app, queue):
    with app.connection() as connection, connection.SimpleQueue(app.amqp.queues[queue]) as inbox, suppress(Empty):
        while True:
            message = inbox.get_nowait()
            message.ack()
            yield message.headers["task"], message.payload[0]


def test_the_folder_keeps_one_of_each_waiting_message_and_then_nothing(tmp_path):
    app = Celery(broker="memory://localhost", set_as_current=False, fixups=[])
    app.conf.update(broker_transport="config.broker:Transport", broker_transport_options={"folder": tmp_path})
    for _ in range(20):
        app.send_task("score", queue="quick")
        app.send_task("export", [1], queue="heavy")
        app.send_task("export", [2], queue="heavy")
    assert list(drain(app, "quick")) == [("score", [])]
    assert sorted(drain(app, "heavy")) == [("export", [1]), ("export", [2])]
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_redis_carries_messages_to_a_worker():
    if not settings.REDIS_URL:
        pytest.skip("needs Redis: set REDIS_URL")
    from config.celery import app

    queue = f"test-{os.getpid()}"
    app.send_task("score", [7], queue=queue)
    assert list(drain(app, queue)) == [("score", [7])]


def test_redis_over_tls_checks_the_certificate(installation):
    code = "from config.celery import app; print(app.connection().ssl['ssl_cert_reqs'].name)"
    assert installation.run("shell", "-v0", "-c", code, REDIS_URL="rediss://localhost/0") == "CERT_REQUIRED\n"


def test_every_kind_of_job_is_on_a_queue_that_has_a_worker():
    assert {kind.queue for kind in KINDS.values()} == set(QUEUES)
