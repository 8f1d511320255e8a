"""The Celery app, for use once Django is set up. It has one task, which has a worker do the jobs of its queue."""

import logging
import math
import os
import ssl
import time
from typing import Any

from celery import Celery, beat, signals
from celery.worker import state
from django.conf import settings
from django.db import connection

from config.broker import QUEUES
from surveys.jobs import running, scheduling

TICK_SECONDS = 1
IDLE_CALL_SECONDS = 30
"""A worker without work is called this often, so that its heartbeat shows that messages arrive."""

log = logging.getLogger(__name__)


class Scheduler(beat.Scheduler):
    """Calls the queues that have work. Celery's own schedule would stand still after the clock is set back."""

    def setup_schedule(self) -> None:
        self.timetable = scheduling.Timetable()
        self.called_at: dict[str, float] = {}

    def tick(self, *_: Any, **__: Any) -> float:
        try:
            self._call_workers()
        except Exception:
            log.exception("The scheduler will try again shortly")
            connection.close()
            return 5 * TICK_SECONDS
        return TICK_SECONDS

    def _call_workers(self) -> None:
        self.timetable.add_due_jobs()
        waiting = scheduling.waiting()
        for queue in QUEUES:
            if queue in waiting or time.monotonic() - self.called_at.get(queue, -math.inf) >= IDLE_CALL_SECONDS:
                # The database records what is due, so a call that has waited for long can be dropped.
                do_jobs.apply_async([queue], queue=queue, expires=10)
                self.called_at[queue] = time.monotonic()


os.environ["CELERY_SKIP_CHECKS"] = "1"  # Django's system checks would run again in every process.
app = Celery("clarimeter")
app.conf.update(
    task_default_queue="quick",
    task_ignore_result=True,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    broker_connection_max_retries=None,
    beat_scheduler="config.celery:Scheduler",
)
if settings.REDIS_URL:
    app.conf.broker_url = settings.REDIS_URL
    app.conf.broker_transport_options = {"socket_connect_timeout": 5, "socket_keepalive": True}
    if settings.REDIS_URL.startswith("rediss:"):
        app.conf.broker_use_ssl = {"ssl_cert_reqs": ssl.CERT_REQUIRED}  # Kombu would accept any certificate.
else:
    app.conf.broker_transport = "config.broker:Transport"
    app.conf.broker_url = "memory://localhost"
    app.conf.broker_transport_options = {"folder": str(settings.DATA_DIR / "queues")}


@app.task
def do_jobs(queue: str) -> None:
    """Do one job after another, until the queue has none left or the worker is told to stop."""
    for lease in running.in_turn(queue=queue):
        running.run(lease)
        if state.should_stop is not None:
            return


@signals.setup_logging.connect
def keep_django_logging(**_: Any) -> None:
    """Stop Celery from replacing the log handler, which masks links. Any receiver of this signal does that."""
