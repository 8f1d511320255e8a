from typing import Any

from django.conf import settings
from django.core.management import BaseCommand

from config.broker import QUEUES
from config.operations import health, heartbeats, held_mail, proxy
from surveys.jobs import scheduling
from surveys.refusal import Refusal


class Command(BaseCommand):
    help = "Check that answers can be stored, and that every queue has a worker. For health checks."
    requires_system_checks = []

    def handle(self, **_: Any) -> None:
        # First, since a worker that cannot store its heartbeat looks like none.
        if health.disk_is_full():
            raise Refusal(f"The disk that holds {settings.DATA_DIR} is full. Make room on it.")
        health.try_a_write()
        for warning in filter(None, [held_mail.warning(), proxy.warning()]):
            self.stdout.write(warning)
        for queue in QUEUES:
            latest = heartbeats.latest(queue)
            if not (latest and latest.is_alive):
                raise Refusal(f"The {queue} queue has no worker. Run `clarimeter worker`.")
            if latest.gets_no_messages:
                raise Refusal(f"The {queue} worker gets no messages. Check `clarimeter beat` and the broker.")
        self.stdout.write("Every queue has a worker.")
        for queue, age in sorted(scheduling.waiting().items()):
            self.stdout.write(
                f"The oldest job waiting on the {queue} queue has been due for {age.total_seconds():.0f} s."
            )
