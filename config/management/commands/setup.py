from typing import Any

from django.core.management import BaseCommand

from config.operations import installation, upgrades


class Command(BaseCommand):
    help = "Create or upgrade the tables, and make the first account."

    def handle(self, **_: Any) -> None:
        upgrades.upgrade()
        password = installation.set_up_operator()[1]
        self.stdout.write(installation.first_sign_in(password) if password else "The database is up to date.")
