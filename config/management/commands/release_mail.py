from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from config.operations import held_mail
from surveys.sentences import counted


class Command(BaseCommand):
    help = "Send the overdue mail that a restore held back."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--discard", action="store_true", help="Never send it. Later reminders still go out.")

    def handle(self, *, discard: bool, **_: Any) -> None:
        count = held_mail.release(discard=discard)
        self.stdout.write(f"{'Discarded' if discard else 'Released'} {counted(count, 'message')}.")
