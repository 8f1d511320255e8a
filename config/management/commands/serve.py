import os
import shutil
import socket
import time
from argparse import ArgumentParser
from contextlib import suppress
from functools import partial
from typing import Any

import django
from django.conf import settings
from django.core.management import BaseCommand

from config.broker import QUEUES
from config.operations import addresses, services
from config.operations.supervision import START_METHOD, Service, supervise


class Command(BaseCommand):
    help = "Run Clarimeter: the web server, the workers and the scheduler."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        addresses.add_listening_options(parser)
        parser.add_argument("--demo", action="store_true", help="Add example studies with simulated responses.")

    def handle(self, *, host: str, port: int, demo: bool, **_: Any) -> None:
        # The settings depend on the address, so the entry point leaves Django for this command to set up.
        names = addresses.names_of(host)
        os.environ["CLARIMETER_URL"] = os.environ.get("CLARIMETER_URL") or f"http://{names[0]}:{port}"
        os.environ["CLARIMETER_OTHER_HOSTS"] = ",".join([*names, os.environ.get("CLARIMETER_OTHER_HOSTS", "")])
        django.setup()
        with services.sole_use_of_data_folder():
            self._serve(addresses.free_address(host, port), port, demo)

    def _serve(self, host: str, port: int, demo: bool) -> None:
        from config.operations import installation, upgrades

        upgrades.upgrade()
        shutil.rmtree(settings.DATA_DIR / "queues", ignore_errors=True)  # It may hold an earlier version's tasks.
        team, password = installation.set_up_operator()
        self.stdout.write(f"Admin:    {settings.CLARIMETER_URL}/admin/\nAPI:      {settings.CLARIMETER_URL}/api/v1/")
        self.stdout.write(f"Data:     {settings.DATA_DIR}")
        if password:
            self.stdout.write(installation.first_sign_in(password))
        self.stdout.flush()
        if demo:
            supervise([Service("demo", partial(_seed, team.pk), restarts=False)])
        announcer = Service("announcer", partial(_announce, host, port), restarts=False)
        shrinks = START_METHOD == "fork"  # Elsewhere a new process takes seconds to load.
        # A worker that was idle takes seconds over its first summary. The second quick one scores meanwhile.
        workers = services.workers([*QUEUES, "quick"], shrinks=shrinks)
        supervise([services.web(host, port, shrinks=shrinks), *workers, services.beat(), announcer])


def _announce(host: str, port: int) -> None:
    while True:
        with suppress(OSError), socket.create_connection((addresses.WILDCARDS.get(host, host), port)):
            return print("Ready. Press Ctrl-C to stop.", flush=True)
        time.sleep(0.1)


def _seed(team_id: int) -> None:
    """Add the example studies. This runs in a process of its own, so that no other inherits the scientific stack."""
    from analysis.demo import seed
    from surveys.models import Team

    print("Preparing the example studies.", flush=True)
    seed(Team.objects.get(pk=team_id))
