from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from config.broker import QUEUES
from config.operations import services


class Command(BaseCommand):
    help = "Run only Celery workers, one process for each queue."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--queue",
            action="append",
            choices=QUEUES,
            help="Work on this queue. Repeat it for more processes. Default: one process for each queue.",
        )

    def handle(self, *, queue: list[str] | None, **_: Any) -> None:
        services.run(services.workers(queue or list(QUEUES)))
