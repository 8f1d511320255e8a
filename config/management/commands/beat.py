from typing import Any

from django.core.management import BaseCommand

from config.operations import services


class Command(BaseCommand):
    help = "Run only the scheduler, which tells the workers to look for due work."
    requires_system_checks = []

    def handle(self, **_: Any) -> None:
        services.run([services.beat()])
