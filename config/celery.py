"""The Celery app. A task declared with `every=SECONDS` is put on beat's schedule."""

import os
import ssl
import warnings
from datetime import timedelta
from typing import Any

from celery import Celery, beat, signals

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")

from django.conf import settings

# Celery 6 will not route by a task's `queue`. The schedule below reads it, and routes for itself.
warnings.filterwarnings("ignore", r"\s*The 'queue' task attribute is deprecated")


class Scheduler(beat.Scheduler):
    def adjust(self, n: float, drift: float = 0) -> float:
        """Celery's own wakes 10 ms early for each tick and spins until it is due."""
        return n


app = Celery("clarimeter")
app.conf.update(
    task_default_queue="quick",
    task_ignore_result=True,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    broker_connection_max_retries=None,
    # Every task looks for what is due, so there is no schedule worth keeping on disk.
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
app.autodiscover_tasks(["config", "surveys", "surveys.importing", "surveys.accounts", "analysis.exports"])


@app.on_after_finalize.connect
def schedule_recurring_tasks(sender: Celery, **_: Any) -> None:
    sender.loader.import_default_modules()
    for task in list(sender.tasks.values()):
        if seconds := getattr(task, "every", None):
            sender.conf.beat_schedule[task.name] = {
                "task": task.name,
                "schedule": seconds,
                "last_run_at": sender.now() - timedelta(seconds=seconds),
                # The database records what is due, so a tick that waited too long can be dropped.
                # Frequent ticks all wait equally long, or a busy queue would always drop the same ones.
                "options": {"expires": max(seconds, 10), "queue": getattr(task, "queue", "quick")},
            }


@signals.setup_logging.connect
def keep_django_logging(**_: Any) -> None:
    """With a receiver here, Celery leaves the handler that keeps links out of the log."""
