from typing import Any

from django.core.management import BaseCommand

from config.broker import QUEUES
from config.operations import heartbeats
from surveys.jobs import scheduling
from surveys.refusal import Refusal


class Command(BaseCommand):
    help = "Check that every queue has a worker that hears from the scheduler. For health checks."
    requires_system_checks = []

    def handle(self, **_: Any) -> None:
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
