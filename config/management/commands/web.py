from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from config.operations import addresses, services


class Command(BaseCommand):
    help = "Run only the web server."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        addresses.add_listening_options(parser)

    def handle(self, *, host: str, port: int, **_: Any) -> None:
        services.run([services.web(addresses.free_address(host, port), port)])
