"""Each worker's last report of its state. It is stored in the database, so it can be read while the broker is down."""

import socket
import time
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from threading import Thread
from typing import Any

from celery import Task, signals
from django.core.cache import cache
from django.db import DatabaseError, connection
from django.utils import timezone

INTERVAL_SECONDS = 20
LONGEST_SILENCE = timedelta(minutes=1)


@dataclass
class Heartbeat:
    queue: str
    host: str = field(default_factory=socket.gethostname)
    at: datetime = field(default_factory=timezone.now)
    task: str = ""
    """The task that is running, if any."""
    last_message_at: datetime = field(default_factory=timezone.now)
    """When a message from the scheduler last arrived, or else when the worker started."""
    failure: str = ""
    failed_at: datetime | None = None

    @property
    def is_alive(self) -> bool:
        return timezone.now() - self.at < LONGEST_SILENCE

    @property
    def gets_no_messages(self) -> bool:
        return not self.task and self.at - self.last_message_at > LONGEST_SILENCE


def latest(queue: str) -> Heartbeat | None:
    stored = cache.get(f"heartbeat:{queue}")
    return Heartbeat(**stored) if stored else None


def store(heartbeat: Heartbeat) -> None:
    cache.set(f"heartbeat:{heartbeat.queue}", vars(heartbeat).copy(), timeout=None)


def first_heartbeat(queue: str) -> Heartbeat:
    """The heartbeat of a worker that has just started.

    It keeps the time of the last message from before a restart, or a worker that keeps crashing would look healthy.
    """
    with suppress(DatabaseError):
        if (last := latest(queue)) and last.is_alive and not last.task:
            return Heartbeat(queue, last_message_at=last.last_message_at)
    return Heartbeat(queue)


def start(queue: str) -> None:
    """Start storing heartbeats. A thread does it, so that a worker busy with a long task still shows as alive."""
    heartbeat = first_heartbeat(queue)

    def began(task: Task, **_: Any) -> None:
        heartbeat.task, heartbeat.last_message_at = task.name, timezone.now()

    def ended(**_: Any) -> None:
        heartbeat.task, heartbeat.last_message_at = "", timezone.now()

    def failed(sender: Task, exception: Exception, **_: Any) -> None:
        heartbeat.failure, heartbeat.failed_at = f"{type(exception).__name__} in {sender.name}", timezone.now()

    signals.task_prerun.connect(began, weak=False)
    signals.task_postrun.connect(ended, weak=False)
    signals.task_failure.connect(failed, weak=False)
    Thread(target=_report, args=[heartbeat], daemon=True).start()


def renew(heartbeat: Heartbeat) -> None:
    """Workers on one queue share its messages, so one that reached any of them counts for all."""
    heartbeat.at = timezone.now()
    if (last := latest(heartbeat.queue)) and last.is_alive and last.last_message_at <= heartbeat.at:
        heartbeat.last_message_at = max(heartbeat.last_message_at, last.last_message_at)
    store(heartbeat)


def _report(heartbeat: Heartbeat) -> None:
    while True:
        with suppress(DatabaseError):
            renew(heartbeat)
        connection.close()
        time.sleep(INTERVAL_SECONDS)
